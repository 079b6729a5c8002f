//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// The product is cut into panels of 16 or 8 columns, and each panel into tiles of a few rows
// whose sums stay in V0 to V15.
//
//	R0          the product
//	R1, R2      the panel's offset in bytes, and its bytes left
//	R3          rows left in the panel
//	R4, R5      the tile in dst, and bytes to the next row
//	R6, R7      the same for start; R6 is 0 if there is none
//	R8, R9      the same for a
//	R10         bytes to a's next term
//	R11, R12    b's row, and bytes to the next
//	R13         terms left
//	R14, R15    a, and b's first row
//	R19 to R22  a's term in each row of the tile

#define LOAD16(from, a, b, c, d) VLD1.P (R6)(R7), [a.S4, b.S4, c.S4, d.S4]
#define STORE16(from, a, b, c, d) VST1.P [a.S4, b.S4, c.S4, d.S4], (R4)(R5)
#define ZERO16(from, a, b, c, d) ZERO8(from, a, b, c, d); ZERO8(from, c, d, a, b)
#define FMA16(from, a, b, c, d) FMA8(from, a, b, c, d); VFMLA V18.S4, V20.S4, c.S4; VFMLA V19.S4, V20.S4, d.S4
#define ROWB16 VLD1.P (R11)(R12), [V16.S4, V17.S4, V18.S4, V19.S4]

#define LOAD8(from, a, b, c, d) VLD1.P (R6)(R7), [a.S4, b.S4]
#define STORE8(from, a, b, c, d) VST1.P [a.S4, b.S4], (R4)(R5)
#define ZERO8(from, a, b, c, d) VEOR a.B16, a.B16, a.B16; VEOR b.B16, b.B16, b.B16
#define FMA8(from, a, b, c, d) VLD1R.P (from)(R10), [V20.S4]; VFMLA V16.S4, V20.S4, a.S4; VFMLA V17.S4, V20.S4, b.S4
#define ROWB8 VLD1.P (R11)(R12), [V16.S4, V17.S4]

#define POINT(from, a, b, c, d) MOVD R8, from; ADD R9, R8

// ROWSn applies a macro to each row of a tile: to its pointer into a, and its sums.
#define ROWS1(R) R(R19, V0, V1, V2, V3)
#define ROWS2(R) ROWS1(R); R(R20, V4, V5, V6, V7)
#define ROWS4(R) ROWS2(R); R(R21, V8, V9, V10, V11); R(R22, V12, V13, V14, V15)

// TILES computes tiles of one height for as long as so many rows are left. The last arguments
// name its labels.
#define TILES(height, ROWS, ZERO, LOAD, NEXTB, FMA, STORE, tile, zero, multiply, term, store, done) \
tile:                           \
	CMP  $height, R3;           \
	BLT  done;                  \
	CBZ  R6, zero;              \
	ROWS(LOAD);                 \
	JMP  multiply;              \
zero:                           \
	ROWS(ZERO);                 \
multiply:                       \
	ROWS(POINT);                \
	MOVD Matrix_cols(R14), R13; \
	CBZ  R13, store;            \
	ADD  R1, R15, R11;          \
term:                           \
	NEXTB;                      \
	ROWS(FMA);                  \
	SUBS $1, R13;               \
	BNE  term;                  \
store:                          \
	ROWS(STORE);                \
	SUB  $height, R3;           \
	JMP  tile;                  \
done:

#define BYTES(field, to) MOVD field(R0), to; LSL $2, to

// func sumNEON(p *product, a *Matrix, b *float32)
TEXT ·sumNEON(SB), NOSPLIT, $0-24
	MOVD p+0(FP), R0
	MOVD a+8(FP), R14
	MOVD b+16(FP), R15
	UNPACK(R14, R8, R9)
	MOVD ZR, R1
	BYTES((product_dst+Matrix_cols), R2)
	BYTES((product_dst+Matrix_stride), R5)
	BYTES(product_startStride, R7)
	BYTES(product_aStep, R10)
	BYTES(product_bStride, R12)

panel:
	MOVD (product_dst+Matrix_rows)(R0), R3
	MOVD (product_dst+Matrix_first)(R0), R4
	ADD  R1, R4
	MOVD Matrix_first(R14), R8
	MOVD product_start(R0), R6
	CBZ  R6, width
	ADD  R1, R6

width:
	CMP $64, R2
	BLT narrow
	TILES(4, ROWS4, ZERO16, LOAD16, ROWB16, FMA16, STORE16, tile4, zero4, multiply4, term4, store4, done4)
	TILES(2, ROWS2, ZERO16, LOAD16, ROWB16, FMA16, STORE16, tile2, zero2, multiply2, term2, store2, done2)
	TILES(1, ROWS1, ZERO16, LOAD16, ROWB16, FMA16, STORE16, tile1, zero1, multiply1, term1, store1, done1)
	ADD  $64, R1
	SUBS $64, R2
	BNE  panel
	RET

narrow:
	TILES(4, ROWS4, ZERO8, LOAD8, ROWB8, FMA8, STORE8, tile4x8, zero4x8, multiply4x8, term4x8, store4x8, done4x8)
	TILES(1, ROWS1, ZERO8, LOAD8, ROWB8, FMA8, STORE8, tile1x8, zero1x8, multiply1x8, term1x8, store1x8, done1x8)
	RET

// What happens to eight values in V0 and V1, beside the activation's outputs in V2 and V3.
// V30 is zero and V31 is one.
#define RELU FMAX(0, 30, 0); FMAX(1, 30, 1)
#define SOFTSIGN FABS(0, 2); FABS(1, 3); FADD(2, 31, 2); FADD(3, 31, 3); FDIV(0, 2, 0); FDIV(1, 3, 1)
#define OUTPUTS VLD1.P 32(R9), [V2.S4, V3.S4]
#define RELUSLOPE OUTPUTS; ISPOSITIVE(2, 2); ISPOSITIVE(3, 3); VAND V2.B16, V0.B16, V0.B16; VAND V3.B16, V1.B16, V1.B16
#define SOFTSIGNSLOPE \
	OUTPUTS; FABS(2, 2); FABS(3, 3); FSUB(31, 2, 2); FSUB(31, 3, 3); \
	FMUL(2, 2, 2); FMUL(3, 3, 3); FMUL(0, 2, 0); FMUL(1, 3, 1)

// FINISH applies one of those to all of dst, and returns. R6 and R7 follow the outputs.
#define FINISH(APPLY, row, vector) \
row:                               \
	MOVD   R4, R8;                 \
	MOVD   R6, R9;                 \
	MOVD   R2, R10;                \
vector:                            \
	VLD1   (R8), [V0.S4, V1.S4];   \
	APPLY;                         \
	VST1.P [V0.S4, V1.S4], 32(R8); \
	SUBS   $8, R10;                \
	BNE    vector;                 \
	ADD    R5, R4;                 \
	ADD    R7, R6;                 \
	SUBS   $1, R3;                 \
	BNE    row;                    \
	RET

// func finishNEON(p *product)
TEXT ·finishNEON(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	MOVD (product_dst+Matrix_cols)(R0), R2
	MOVD (product_dst+Matrix_rows)(R0), R3
	MOVD (product_dst+Matrix_first)(R0), R4
	BYTES((product_dst+Matrix_stride), R5)
	MOVD product_output(R0), R6
	BYTES(product_outStride, R7)
	VEOR V30.B16, V30.B16, V30.B16
	MOVW $0x3F800000, R1
	VDUP R1, V31.S4
	MOVD product_finish(R0), R1
	CMP  $const_Softsign, R1
	BEQ  softsign
	CMP  $const_reluSlope, R1
	BEQ  reluSlope
	BGT  softsignSlope
	FINISH(RELU, relu, reluVector)
	FINISH(SOFTSIGN, softsign, softsignVector)
	FINISH(RELUSLOPE, reluSlope, reluSlopeVector)
	FINISH(SOFTSIGNSLOPE, softsignSlope, softsignSlopeVector)
