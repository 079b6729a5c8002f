//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// MATRICES loads dst into R0, R2 and R3, src into R1, R4 and R5, and their columns into R6.
#define MATRICES \
	MOVD dst+0(FP), R0; \
	MOVD src+8(FP), R1; \
	UNPACK(R0, R2, R3); \
	UNPACK(R1, R4, R5); \
	MOVD Matrix_cols(R0), R6

// LINKARGUMENTS loads what the kernels that follow links take.
#define LINKARGUMENTS \
	MATRICES;                    \
	MOVD links_base+16(FP), R11; \
	MOVD links_len+24(FP), R12;  \
	MOVD dstField+40(FP), R13;   \
	MOVD srcField+48(FP), R14;   \
	MOVD Matrix_rows(R0), R0;    \
	MOVD Matrix_rows(R1), R1

// func addRowSumVector(dst, src *Matrix)
TEXT ·addRowSumVector(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R0
	MOVD Matrix_first(R0), R0
	MOVD src+8(FP), R1
	UNPACK(R1, R2, R3)
	MOVD Matrix_cols(R1), R4

column:
	VLD1 (R0), [V0.S4, V1.S4]
	MOVD R2, R5
	MOVD Matrix_rows(R1), R6

row:
	VLD1.P (R5)(R3), [V2.S4, V3.S4]
	FADD(0, 2, 0)
	FADD(1, 3, 1)
	SUBS   $1, R6
	BNE    row
	VST1.P [V0.S4, V1.S4], 32(R0)
	ADD    $32, R2
	SUBS   $8, R4
	BNE    column
	RET

// func dotVector(dst *float32, m *Matrix, vector *float32)
TEXT ·dotVector(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD m+8(FP), R1
	MOVD vector+16(FP), R7
	UNPACK(R1, R2, R3)
	MOVD Matrix_rows(R1), R4

row:
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V1.B16, V1.B16, V1.B16
	MOVD R2, R5
	MOVD R7, R6
	MOVD Matrix_cols(R1), R8

column:
	VLD1.P  32(R5), [V2.S4, V3.S4]
	VLD1.P  32(R6), [V4.S4, V5.S4]
	VFMLA   V2.S4, V4.S4, V0.S4
	VFMLA   V3.S4, V5.S4, V1.S4
	SUBS    $8, R8
	BNE     column
	FADD(0, 1, 0)
	FADDPAIRS(0, 0, 0)
	FADDPAIRS(0, 0, 0)
	FMOVS.P F0, 4(R0)
	ADD     R3, R2
	SUBS    $1, R4
	BNE     row
	RET

// func transposeVector(dst, src *Matrix)
TEXT ·transposeVector(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R0
	UNPACK(R0, R2, R3)
	MOVD src+8(FP), R1
	UNPACK(R1, R4, R5)
	MOVD Matrix_rows(R1), R6

band:
	MOVD R2, R7
	MOVD R4, R8
	MOVD Matrix_cols(R1), R9

	// Four rows of four values become four columns.
block:
	MOVD   R8, R10
	VLD1.P (R10)(R5), [V0.S4]
	VLD1.P (R10)(R5), [V1.S4]
	VLD1.P (R10)(R5), [V2.S4]
	VLD1   (R10), [V3.S4]
	VZIP1  V2.S4, V0.S4, V4.S4
	VZIP2  V2.S4, V0.S4, V5.S4
	VZIP1  V3.S4, V1.S4, V6.S4
	VZIP2  V3.S4, V1.S4, V7.S4
	VZIP1  V6.S4, V4.S4, V0.S4
	VZIP2  V6.S4, V4.S4, V1.S4
	VZIP1  V7.S4, V5.S4, V2.S4
	VZIP2  V7.S4, V5.S4, V3.S4
	VST1.P [V0.S4], (R7)(R3)
	VST1.P [V1.S4], (R7)(R3)
	VST1.P [V2.S4], (R7)(R3)
	VST1.P [V3.S4], (R7)(R3)
	ADD    $16, R8
	SUBS   $4, R9
	BNE    block
	ADD    $16, R2
	ADD    R5<<2, R4
	SUBS   $4, R6
	BNE    band
	RET

// COPYROW copies R6 values from R8 to R7. The last vector may overlap the one before it.
#define COPYROW \
	SUBS    $8, R6, R9;             \
	BGE     vector;                 \
	MOVD    R6, R9;                 \
scalar:                             \
	MOVWU.P 4(R8), R10;             \
	MOVW.P  R10, 4(R7);             \
	SUBS    $1, R9;                 \
	BNE     scalar;                 \
	JMP     copied;                 \
vector:                             \
	BEQ     last;                   \
	VLD1.P  32(R8), [V0.S4, V1.S4]; \
	VST1.P  [V0.S4, V1.S4], 32(R7); \
	SUBS    $8, R9;                 \
	BGE     vector;                 \
	ADD     R9<<2, R8;              \
	ADD     R9<<2, R7;              \
last:                               \
	VLD1    (R8), [V0.S4, V1.S4];   \
	VST1    [V0.S4, V1.S4], (R7);   \
copied:

// FOLLOW points R7 and R8 at the rows that the link at R11 joins, or leaves for the label
// outside if there are none.
#define FOLLOW \
	MOVW (R11)(R13), R7; \
	MOVW (R11)(R14), R8; \
	CMP  R0, R7;         \
	BHS  outside;        \
	CMP  R1, R8;         \
	BHS  outside;        \
	MADD R3, R2, R7, R7; \
	MADD R5, R4, R8, R8

// NEXTLINK goes back to the label link, or leaves in R0 whether all links have been followed.
#define NEXTLINK \
	ADD  $Link__size, R11; \
	SUBS $1, R12;          \
	BNE  link;             \
outside:                   \
	CMP  $0, R12;          \
	CSET EQ, R0

// func gatherVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool
TEXT ·gatherVector(SB), NOSPLIT, $0-57
	LINKARGUMENTS

link:
	FOLLOW
	COPYROW
	NEXTLINK
	MOVB R0, ret+56(FP)
	RET

// func spreadVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool
TEXT ·spreadVector(SB), NOSPLIT, $0-57
	LINKARGUMENTS

link:
	FOLLOW
	ADD   $Link_Weight, R11, R9
	VLD1R (R9), [V4.S4]
	MOVD  R6, R9

vector:
	VLD1.P 32(R8), [V2.S4, V3.S4]
	VLD1   (R7), [V0.S4, V1.S4]
	VFMLA  V2.S4, V4.S4, V0.S4
	VFMLA  V3.S4, V4.S4, V1.S4
	VST1.P [V0.S4, V1.S4], 32(R7)
	SUBS   $8, R9
	BNE    vector
	NEXTLINK
	MOVB   R0, ret+56(FP)
	RET

// func prefetchVector(first unsafe.Pointer, bytes int)
TEXT ·prefetchVector(SB), NOSPLIT, $0-16
	MOVD first+0(FP), R0
	MOVD bytes+8(FP), R1
	ADD  R0, R1
	AND  $-64, R0

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  line
	RET
