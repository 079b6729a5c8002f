//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// These kernels fuse no product with a sum, so that they round as their twins do.

// FIRSTCOLUMN sets the column R3 to 0, R4 to the columns of the Cycle at R2, R5 to its step,
// and R2 to its values.
#define FIRSTCOLUMN \
	MOVD ZR, R3;                \
	MOVD Cycle_columns(R2), R4; \
	MOVD Cycle_step(R2), R5;    \
	MOVD Cycle_values(R2), R2

// NEXTCOLUMN moves R3 on by eight values.
#define NEXTCOLUMN \
	ADD  R5, R3;     \
	SUBS R4, R3, R6; \
	CSEL GE, R6, R3, R3

#define CONSTANT(field, to) MOVWU field(R6), R7; VDUP R7, to.S4

// LOG1P takes values in a register, given by name and number, and their scales in another.
#define LOG1P(values, valuesNumber, scalesNumber) \
	ISPOSITIVE(scalesNumber, 8);         \
	FMUL(valuesNumber, scalesNumber, 4); \
	FADD(4, 16, 4);                      \
	VSUB V17.S4, V4.S4, V5.S4;           \
	SIGNEDSHIFTRIGHT(5, 23, 5);          /* exponent */ \
	VSHL $23, V5.S4, V6.S4;              \
	VSUB V6.S4, V4.S4, V4.S4;            /* m */ \
	FADD(4, 16, 6);                      \
	FSUB(4, 16, 4);                      \
	FDIV(4, 6, 4);                       /* s */ \
	FMUL(4, 4, 6);                       \
	FMUL(6, 21, 7);                      \
	FADD(7, 20, 7);                      \
	FMUL(7, 6, 7);                       \
	FADD(7, 19, 7);                      \
	FMUL(7, 6, 7);                       \
	FADD(7, 18, 7);                      \
	FMUL(7, 4, 7);                       /* log m */ \
	TOFLOAT(5, 5);                       \
	FMUL(5, 23, 6);                      \
	FADD(7, 6, 7);                       \
	FMUL(5, 22, 6);                      \
	FADD(7, 6, 7);                       \
	VBIT V8.B16, V7.B16, values.B16

// func log1pNEON(values []float32, scales *Cycle, terms *logTerms)
TEXT ·log1pNEON(SB), NOSPLIT, $0-40
	MOVD values_base+0(FP), R0
	MOVD values_len+8(FP), R1
	MOVD scales+24(FP), R2
	MOVD terms+32(FP), R6
	CONSTANT(logTerms_one, V16)
	CONSTANT(logTerms_rootHalf, V17)
	CONSTANT(logTerms_c1, V18)
	CONSTANT(logTerms_c3, V19)
	CONSTANT(logTerms_c5, V20)
	CONSTANT(logTerms_c7, V21)
	CONSTANT(logTerms_ln2High, V22)
	CONSTANT(logTerms_ln2Low, V23)
	FIRSTCOLUMN

vector:
	VLD1   (R0), [V0.S4, V1.S4]
	ADD    R3<<2, R2, R6
	VLD1   (R6), [V2.S4, V3.S4]
	LOG1P(V0, 0, 2)
	LOG1P(V1, 1, 3)
	VST1.P [V0.S4, V1.S4], 32(R0)
	NEXTCOLUMN
	SUBS   $8, R1
	BNE    vector
	RET

#define STANDARDIZE(values, means, factors) \
	FSUB(values, means, values); FMUL(values, factors, values); FMIN(values, 16, values); FMAX(values, 17, values)

// func standardizeNEON(dst *float32, src []float32, means, factors *Cycle, limit float32)
TEXT ·standardizeNEON(SB), NOSPLIT, $0-52
	MOVD  dst+0(FP), R8
	MOVD  src_base+8(FP), R0
	MOVD  src_len+16(FP), R1
	MOVD  means+32(FP), R2
	MOVD  factors+40(FP), R9
	MOVD  Cycle_values(R9), R9
	MOVWU limit+48(FP), R7
	VDUP  R7, V16.S4
	FNEG(16, 17)
	FIRSTCOLUMN

vector:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	ADD    R3<<2, R2, R6
	VLD1   (R6), [V2.S4, V3.S4]
	ADD    R3<<2, R9, R6
	VLD1   (R6), [V4.S4, V5.S4]
	STANDARDIZE(0, 2, 4)
	STANDARDIZE(1, 3, 5)
	VST1.P [V0.S4, V1.S4], 32(R8)
	NEXTCOLUMN
	SUBS   $8, R1
	BNE    vector
	RET

// func addVector(dst *float32, src []float32)
TEXT ·addVector(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src_base+8(FP), R1
	MOVD src_len+16(FP), R2

vector:
	VLD1   (R0), [V0.S4, V1.S4]
	VLD1.P 32(R1), [V2.S4, V3.S4]
	FADD(0, 2, 0)
	FADD(1, 3, 1)
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUBS   $8, R2
	BNE    vector
	RET

// func rectifyVector(values []float32)
TEXT ·rectifyVector(SB), NOSPLIT, $0-24
	MOVD values_base+0(FP), R0
	MOVD values_len+8(FP), R1
	VEOR V2.B16, V2.B16, V2.B16

vector:
	VLD1   (R0), [V0.S4, V1.S4]
	FMAX(0, 2, 0)
	FMAX(1, 2, 1)
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUBS   $8, R1
	BNE    vector
	RET
