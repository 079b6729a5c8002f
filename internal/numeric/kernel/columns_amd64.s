//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These kernels fuse no product with a sum, so that they round as their twins do.

// FIRSTCOLUMN sets the column BX to 0, R8 to the columns of the Cycle at R9, DX to its step,
// and R9 to its values.
#define FIRSTCOLUMN \
	XORQ BX, BX;                \
	MOVQ Cycle_columns(R9), R8; \
	MOVQ Cycle_step(R9), DX;    \
	MOVQ Cycle_values(R9), R9

// NEXTCOLUMN moves BX on by one vector.
#define NEXTCOLUMN \
	ADDQ    DX, BX; \
	MOVQ    BX, AX; \
	SUBQ    R8, AX; \
	CMOVQGE AX, BX

// func log1pAVX2(values []float32, scales *Cycle, terms *logTerms)
TEXT ·log1pAVX2(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	MOVQ         scales+24(FP), R9
	MOVQ         terms+32(FP), AX
	VXORPS       Y7, Y7, Y7
	VBROADCASTSS logTerms_one(AX), Y8
	VBROADCASTSS logTerms_rootHalf(AX), Y9
	VBROADCASTSS logTerms_c1(AX), Y10
	VBROADCASTSS logTerms_c3(AX), Y11
	VBROADCASTSS logTerms_c5(AX), Y12
	VBROADCASTSS logTerms_c7(AX), Y13
	VBROADCASTSS logTerms_ln2High(AX), Y14
	VBROADCASTSS logTerms_ln2Low(AX), Y15
	FIRSTCOLUMN

vector:
	VMOVUPS   (SI), Y0
	VMOVUPS   (R9)(BX*4), Y1
	VCMPPS    $1, Y1, Y7, Y6 // the scale is positive
	VMULPS    Y0, Y1, Y1
	VADDPS    Y8, Y1, Y1
	VPSUBD    Y9, Y1, Y2
	VPSRAD    $23, Y2, Y2    // exponent
	VPSLLD    $23, Y2, Y3
	VPSUBD    Y3, Y1, Y1     // m
	VADDPS    Y8, Y1, Y3
	VSUBPS    Y8, Y1, Y1
	VDIVPS    Y3, Y1, Y1     // s
	VMULPS    Y1, Y1, Y3
	VMULPS    Y13, Y3, Y4
	VADDPS    Y12, Y4, Y4
	VMULPS    Y3, Y4, Y4
	VADDPS    Y11, Y4, Y4
	VMULPS    Y3, Y4, Y4
	VADDPS    Y10, Y4, Y4
	VMULPS    Y1, Y4, Y4     // log m
	VCVTDQ2PS Y2, Y2
	VMULPS    Y15, Y2, Y3
	VADDPS    Y3, Y4, Y4
	VMULPS    Y14, Y2, Y3
	VADDPS    Y3, Y4, Y4
	VBLENDVPS Y6, Y4, Y0, Y0
	VMOVUPS   Y0, (SI)
	NEXTCOLUMN
	ADDQ      $32, SI
	SUBQ      $8, CX
	JNE       vector
	VZEROUPPER
	RET

// func standardizeAVX2(dst *float32, src []float32, means, factors *Cycle, limit float32)
TEXT ·standardizeAVX2(SB), NOSPLIT, $0-52
	MOVQ         dst+0(FP), DI
	MOVQ         src_base+8(FP), SI
	MOVQ         src_len+16(FP), CX
	MOVQ         means+32(FP), R9
	MOVQ         factors+40(FP), R10
	MOVQ         Cycle_values(R10), R10
	VBROADCASTSS limit+48(FP), Y1
	VXORPS       Y2, Y2, Y2
	VSUBPS       Y1, Y2, Y2
	FIRSTCOLUMN

vector:
	VMOVUPS (SI), Y0
	VSUBPS  (R9)(BX*4), Y0, Y0
	VMULPS  (R10)(BX*4), Y0, Y0
	VMINPS  Y0, Y1, Y0
	VMAXPS  Y0, Y2, Y0
	VMOVUPS Y0, (DI)
	NEXTCOLUMN
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $8, CX
	JNE     vector
	VZEROUPPER
	RET

// func addVector(dst *float32, src []float32)
TEXT ·addVector(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src_base+8(FP), SI
	MOVQ src_len+16(FP), CX
	XORQ AX, AX

vector:
	VMOVUPS (DI)(AX*4), Y0
	VADDPS  (SI)(AX*4), Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     vector
	VZEROUPPER
	RET

// func rectifyVector(values []float32)
TEXT ·rectifyVector(SB), NOSPLIT, $0-24
	MOVQ   values_base+0(FP), DI
	MOVQ   values_len+8(FP), CX
	VXORPS Y1, Y1, Y1
	TESTQ  $8, CX
	JEQ    pair
	VMAXPS  (DI), Y1, Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $8, CX
	JEQ     done

pair:
	VMAXPS  (DI), Y1, Y0
	VMAXPS  32(DI), Y1, Y2
	VMOVUPS Y0, (DI)
	VMOVUPS Y2, 32(DI)
	ADDQ    $64, DI
	SUBQ    $16, CX
	JNE     pair

done:
	VZEROUPPER
	RET
