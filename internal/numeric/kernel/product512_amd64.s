//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "tile_amd64.h"

// In AVX-512, panels have 32 or 16 columns and tiles up to 8 rows, with their sums in Z0 to Z15.
// The terms are added in the same order as in AVX2, so the two agree to the bit.

// TILEnxm applies V(offset, sum) to each vector of a tile, moving DX down its rows.
#define ROW16(V, a) V(0, a); ADDQ SI, DX
#define ROW32(V, a, b) V(0, a); V(64, b); ADDQ SI, DX

#define TILE1x32(V) ROW32(V, Z0, Z1)
#define TILE2x32(V) TILE1x32(V); ROW32(V, Z2, Z3)
#define TILE3x32(V) TILE2x32(V); ROW32(V, Z4, Z5)
#define TILE4x32(V) TILE3x32(V); ROW32(V, Z6, Z7)
#define TILE5x32(V) TILE4x32(V); ROW32(V, Z8, Z9)
#define TILE6x32(V) TILE5x32(V); ROW32(V, Z10, Z11)
#define TILE7x32(V) TILE6x32(V); ROW32(V, Z12, Z13)
#define TILE8x32(V) TILE7x32(V); ROW32(V, Z14, Z15)
#define TILE1x16(V) ROW16(V, Z0)
#define TILE2x16(V) TILE1x16(V); ROW16(V, Z1)
#define TILE3x16(V) TILE2x16(V); ROW16(V, Z2)
#define TILE4x16(V) TILE3x16(V); ROW16(V, Z3)
#define TILE5x16(V) TILE4x16(V); ROW16(V, Z4)
#define TILE6x16(V) TILE5x16(V); ROW16(V, Z5)
#define TILE7x16(V) TILE6x16(V); ROW16(V, Z6)
#define TILE8x16(V) TILE7x16(V); ROW16(V, Z7)

// What happens to one vector. Z29 is zero, Z30 is one, and Z31 clears a sign.
#define ZERO(at, sum) VXORPS sum, sum, sum
#define LOAD(at, sum) VMOVUPS at(DX), sum
#define STORE(at, sum) VMOVUPS sum, at(DX)
#define RELU(at, sum) VMAXPS sum, Z29, sum
#define SOFTSIGN(at, sum) VANDPS sum, Z31, Z16; VADDPS Z16, Z30, Z16; VDIVPS Z16, sum, sum
#define RELUSLOPE(at, sum) VCMPPS $1, at(DX), Z29, K1; VMOVAPS.Z sum, K1, sum
#define SOFTSIGNSLOPE(at, sum) VANDPS at(DX), Z31, Z16; VSUBPS Z16, Z30, Z16; VMULPS Z16, Z16, Z16; VMULPS Z16, sum, sum

#define ZEROCONSTANT VXORPS Z29, Z29, Z29
#define SOFTSIGNCONSTANTS VPTERNLOGD $0xFF, Z29, Z29, Z31; VPSRLD $25, Z31, Z30; VPSLLD $23, Z30, Z30; VPSRLD $1, Z31, Z31

// R14 has the bytes to a's third next row.
#define LOWERROWS LEAQ (AX)(R11*4), SI; LEAQ (R11)(R11*2), R14
#define A0 (AX)
#define A1 (AX)(R11*1)
#define A2 (AX)(R11*2)
#define A3 (AX)(R14*1)
#define A4 (SI)
#define A5 (SI)(R11*1)
#define A6 (SI)(R11*2)
#define A7 (SI)(R14*1)

// TERMnxm adds one term to each sum of a tile.
#define FMA32(from, a, b) VBROADCASTSS from, Z18; VFMADD231PS Z16, Z18, a; VFMADD231PS Z17, Z18, b
#define FMA16(from, a) VFMADD231PS.BCST from, Z16, a

#define TERM1x32 VMOVUPS (BX), Z16; VMOVUPS 64(BX), Z17; FMA32(A0, Z0, Z1)
#define TERM2x32 TERM1x32; FMA32(A1, Z2, Z3)
#define TERM3x32 TERM2x32; FMA32(A2, Z4, Z5)
#define TERM4x32 TERM3x32; FMA32(A3, Z6, Z7)
#define TERM5x32 TERM4x32; FMA32(A4, Z8, Z9)
#define TERM6x32 TERM5x32; FMA32(A5, Z10, Z11)
#define TERM7x32 TERM6x32; FMA32(A6, Z12, Z13)
#define TERM8x32 TERM7x32; FMA32(A7, Z14, Z15)
#define TERM1x16 VMOVUPS (BX), Z16; FMA16(A0, Z0)
#define TERM2x16 TERM1x16; FMA16(A1, Z1)
#define TERM3x16 TERM2x16; FMA16(A2, Z2)
#define TERM4x16 TERM3x16; FMA16(A3, Z3)
#define TERM5x16 TERM4x16; FMA16(A4, Z4)
#define TERM6x16 TERM5x16; FMA16(A5, Z5)
#define TERM7x16 TERM6x16; FMA16(A6, Z6)
#define TERM8x16 TERM7x16; FMA16(A7, Z7)

// TALL is a term of a tile that has rows at SI.
#define TALL(TERM) TERM; ADDQ R12, SI

// The gradient of a weight has a's rows side by side. Fixed offsets are quicker than an index there.
#define NEIGHBOURS8x16 \
	VMOVUPS (BX), Z16; \
	FMA16(0(AX), Z0); FMA16(4(AX), Z1); FMA16(8(AX), Z2); FMA16(12(AX), Z3); \
	FMA16(16(AX), Z4); FMA16(20(AX), Z5); FMA16(24(AX), Z6); FMA16(28(AX), Z7)

TEXT neighbours8x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(8, TILE8x16, NEIGHBOURS8x16)

TEXT wide8x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(8, TILE8x32, TALL(TERM8x32))

TEXT wide7x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(7, TILE7x32, TALL(TERM7x32))

TEXT wide6x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(6, TILE6x32, TALL(TERM6x32))

TEXT wide5x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(5, TILE5x32, TALL(TERM5x32))

TEXT wide4x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(4, TILE4x32, TERM4x32)

TEXT wide3x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(3, TILE3x32, TERM3x32)

TEXT wide2x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(2, TILE2x32, TERM2x32)

TEXT wide1x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(1, TILE1x32, TERM1x32)

TEXT wide8x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(8, TILE8x16, TALL(TERM8x16))

TEXT wide7x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(7, TILE7x16, TALL(TERM7x16))

TEXT wide6x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(6, TILE6x16, TALL(TERM6x16))

TEXT wide5x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(5, TILE5x16, TALL(TERM5x16))

TEXT wide4x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(4, TILE4x16, TERM4x16)

TEXT wide3x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(3, TILE3x16, TERM3x16)

TEXT wide2x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(2, TILE2x16, TERM2x16)

TEXT wide1x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(1, TILE1x16, TERM1x16)

// LAST computes the rows that are left in a panel, if there are so many.
#define LAST(height, tile, otherwise, done) \
	CMPQ R10, $height; \
	JNE  otherwise;    \
	CALL tile(SB);     \
	JMP  done;         \
otherwise:

// func productAVX512(p *product, a []Matrix)
TEXT ·productAVX512(SB), NOSPLIT, $0-32
	BEGIN

panel:
	PANEL
	CMPQ AX, $64
	JGT  wide
	JEQ  narrow
	VZEROUPPER
	RET

wide:
	CMPQ R10, $8
	JLT  wideRest
	CALL wide8x32<>(SB)
	JMP  wide

wideRest:
	LAST(1, wide1x32<>, wideNot1, wideDone)
	LAST(2, wide2x32<>, wideNot2, wideDone)
	LAST(3, wide3x32<>, wideNot3, wideDone)
	LAST(4, wide4x32<>, wideNot4, wideDone)
	LAST(5, wide5x32<>, wideNot5, wideDone)
	LAST(6, wide6x32<>, wideNot6, wideDone)
	LAST(7, wide7x32<>, wideNot7, wideDone)

wideDone:
	ADDQ $128, R9
	JMP  panel

narrow:
	CMPQ R10, $8
	JLT  narrowRest
	CMPQ R12, $4
	JGT  neighbours
	CALL wide8x16<>(SB)
	JMP  narrow

neighbours:
	CALL neighbours8x16<>(SB)
	JMP  narrow

narrowRest:
	LAST(1, wide1x16<>, narrowNot1, narrowDone)
	LAST(2, wide2x16<>, narrowNot2, narrowDone)
	LAST(3, wide3x16<>, narrowNot3, narrowDone)
	LAST(4, wide4x16<>, narrowNot4, narrowDone)
	LAST(5, wide5x16<>, narrowNot5, narrowDone)
	LAST(6, wide6x16<>, narrowNot6, narrowDone)
	LAST(7, wide7x16<>, narrowNot7, narrowDone)

narrowDone:
	ADDQ $64, R9
	JMP  panel
