//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "tile_amd64.h"

// In AVX2, panels have 32, 16 or 8 columns, and a tile's sums are in Y0 to Y11.

// TILEnxm applies V(offset, sum) to each vector of a tile, moving DX down its rows.
#define ROW8(V, a) V(0, a); ADDQ SI, DX
#define ROW16(V, a, b) V(0, a); V(32, b); ADDQ SI, DX
#define ROW32(V, a, b, c, d) V(0, a); V(32, b); V(64, c); V(96, d); ADDQ SI, DX

#define TILE1x32(V) ROW32(V, Y0, Y1, Y2, Y3)
#define TILE2x32(V) TILE1x32(V); ROW32(V, Y4, Y5, Y6, Y7)
#define TILE3x32(V) TILE2x32(V); ROW32(V, Y8, Y9, Y10, Y11)
#define TILE1x16(V) ROW16(V, Y0, Y1)
#define TILE2x16(V) TILE1x16(V); ROW16(V, Y2, Y3)
#define TILE3x16(V) TILE2x16(V); ROW16(V, Y4, Y5)
#define TILE4x16(V) TILE3x16(V); ROW16(V, Y6, Y7)
#define TILE6x16(V) TILE4x16(V); ROW16(V, Y8, Y9); ROW16(V, Y10, Y11)
#define TILE1x8(V) ROW8(V, Y0)
#define TILE3x8(V) TILE1x8(V); ROW8(V, Y1); ROW8(V, Y2)
#define TILE6x8(V) TILE3x8(V); ROW8(V, Y3); ROW8(V, Y4); ROW8(V, Y5)

// What happens to one vector. Y13 is zero, Y14 is one, and Y15 clears a sign.
#define ZERO(at, sum) VXORPS sum, sum, sum
#define LOAD(at, sum) VMOVUPS at(DX), sum
#define STORE(at, sum) VMOVUPS sum, at(DX)
#define RELU(at, sum) VMAXPS sum, Y13, sum
#define SOFTSIGN(at, sum) VANDPS sum, Y15, Y12; VADDPS Y12, Y14, Y12; VDIVPS Y12, sum, sum
#define RELUSLOPE(at, sum) VCMPPS $1, at(DX), Y13, Y12; VANDPS Y12, sum, sum
#define SOFTSIGNSLOPE(at, sum) VANDPS at(DX), Y15, Y12; VSUBPS Y12, Y14, Y12; VMULPS Y12, Y12, Y12; VMULPS Y12, sum, sum

// TERMnxm adds one term to each sum of a tile.
#define A0 (AX)
#define A1 (AX)(R11*1)
#define A2 (AX)(R11*2)
#define A3 (SI)
#define A4 (SI)(R11*1)
#define A5 (SI)(R11*2)

#define COLUMN1(at, a) VFMADD231PS at(BX), Y12, a
#define COLUMN2(at, a, b) VMOVUPS at(BX), Y15; VFMADD231PS Y15, Y12, a; VFMADD231PS Y15, Y13, b
#define COLUMN3(at, a, b, c) COLUMN2(at, a, b); VFMADD231PS Y15, Y14, c
#define TERM1x32 VBROADCASTSS A0, Y12; COLUMN1(0, Y0); COLUMN1(32, Y1); COLUMN1(64, Y2); COLUMN1(96, Y3)
#define TERM2x32 \
	VBROADCASTSS A0, Y12; VBROADCASTSS A1, Y13; \
	COLUMN2(0, Y0, Y4); COLUMN2(32, Y1, Y5); COLUMN2(64, Y2, Y6); COLUMN2(96, Y3, Y7)
#define TERM3x32 \
	VBROADCASTSS A0, Y12; VBROADCASTSS A1, Y13; VBROADCASTSS A2, Y14; \
	COLUMN3(0, Y0, Y4, Y8); COLUMN3(32, Y1, Y5, Y9); COLUMN3(64, Y2, Y6, Y10); COLUMN3(96, Y3, Y7, Y11)

#define FMA16(from, a, b) VBROADCASTSS from, Y12; VFMADD231PS Y14, Y12, a; VFMADD231PS Y15, Y12, b
#define TERM1x16 VMOVUPS (BX), Y14; VMOVUPS 32(BX), Y15; FMA16(A0, Y0, Y1)
#define TERM2x16 TERM1x16; FMA16(A1, Y2, Y3)
#define TERM3x16 TERM2x16; FMA16(A2, Y4, Y5)
#define TERM4x16 TERM3x16; FMA16(A3, Y6, Y7); ADDQ R12, SI
#define TERM6x16 TERM3x16; FMA16(A3, Y6, Y7); FMA16(A4, Y8, Y9); FMA16(A5, Y10, Y11); ADDQ R12, SI

#define FMA8(from, a) VBROADCASTSS from, Y12; VFMADD231PS Y14, Y12, a
#define TERM1x8 VMOVUPS (BX), Y14; FMA8(A0, Y0)
#define TERM3x8 TERM1x8; FMA8(A1, Y1); FMA8(A2, Y2)
#define TERM6x8 TERM3x8; FMA8(A3, Y3); FMA8(A4, Y4); FMA8(A5, Y5); ADDQ R12, SI

#define LOWERROWS LEAQ (AX)(R11*2), SI; ADDQ R11, SI
#define ZEROCONSTANT VXORPS Y13, Y13, Y13
#define SOFTSIGNCONSTANTS VPCMPEQD Y15, Y15, Y15; VPSRLD $25, Y15, Y14; VPSLLD $23, Y14, Y14; VPSRLD $1, Y15, Y15

TEXT tile3x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(3, TILE3x32, TERM3x32)

TEXT tile2x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(2, TILE2x32, TERM2x32)

TEXT tile1x32<>(SB), NOSPLIT|NOFRAME, $0
	TILE(1, TILE1x32, TERM1x32)

TEXT tile6x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(6, TILE6x16, TERM6x16)

TEXT tile4x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(4, TILE4x16, TERM4x16)

TEXT tile3x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(3, TILE3x16, TERM3x16)

TEXT tile2x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(2, TILE2x16, TERM2x16)

TEXT tile1x16<>(SB), NOSPLIT|NOFRAME, $0
	TILE(1, TILE1x16, TERM1x16)

TEXT tile6x8<>(SB), NOSPLIT|NOFRAME, $0
	TILE(6, TILE6x8, TERM6x8)

TEXT tile3x8<>(SB), NOSPLIT|NOFRAME, $0
	TILE(3, TILE3x8, TERM3x8)

TEXT tile1x8<>(SB), NOSPLIT|NOFRAME, $0
	TILE(1, TILE1x8, TERM1x8)

// func productAVX2(p *product, a []Matrix)
TEXT ·productAVX2(SB), NOSPLIT, $0-32
	BEGIN

panel:
	PANEL
	CMPQ AX, $128
	JGE  wide
	CMPQ AX, $64
	JGE  medium
	CMPQ AX, $32
	JGE  narrow
	VZEROUPPER
	RET

	// A tile with fewer than eight sums waits on latency, so the last rows are
	// split evenly: 4 as 2+2 here, 7 and 8 as 4+3 and 4+4 below.
wide:
	CMPQ R10, $4
	JEQ  wide2
	CMPQ R10, $2
	JEQ  wide2
	JLT  wide1
	CALL tile3x32<>(SB)
	JMP  wide

wide2:
	CALL tile2x32<>(SB)
	JMP  wide

wide1:
	TESTQ R10, R10
	JEQ   wideDone
	CALL  tile1x32<>(SB)

wideDone:
	ADDQ $128, R9
	JMP  panel

medium:
	CMPQ R10, $6
	JEQ  medium6
	CMPQ R10, $8
	JLE  medium4

medium6:
	CALL tile6x16<>(SB)
	JMP  medium

medium4:
	CMPQ R10, $3
	JLT  medium2
	JEQ  medium3
	CALL tile4x16<>(SB)
	JMP  medium4

medium3:
	CALL tile3x16<>(SB)
	JMP  mediumDone

medium2:
	CMPQ R10, $1
	JLT  mediumDone
	JEQ  medium1
	CALL tile2x16<>(SB)
	JMP  mediumDone

medium1:
	CALL tile1x16<>(SB)

mediumDone:
	ADDQ $64, R9
	JMP  panel

narrow:
	CMPQ R10, $6
	JLT  narrow3
	CALL tile6x8<>(SB)
	JMP  narrow

narrow3:
	CMPQ R10, $3
	JLT  narrow1
	CALL tile3x8<>(SB)

narrow1:
	TESTQ R10, R10
	JEQ   narrowDone
	CALL  tile1x8<>(SB)
	JMP   narrow1

narrowDone:
	ADDQ $32, R9
	JMP  panel
