//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// UNPACK loads the address of a matrix and its stride in bytes.
#define UNPACK(matrix, address, bytes) \
	MOVQ Matrix_stride(matrix), bytes; \
	SHLQ $2, bytes;                    \
	MOVQ Matrix_first(matrix), address

// LINKARGUMENTS loads what the kernels that follow links take.
#define LINKARGUMENTS \
	MOVQ dst+0(FP), R8;         \
	MOVQ src+8(FP), R9;         \
	MOVQ links_base+16(FP), BX; \
	MOVQ links_len+24(FP), CX;  \
	MOVQ dstField+40(FP), R12;  \
	MOVQ srcField+48(FP), R13;  \
	UNPACK(R8, DI, R10);        \
	UNPACK(R9, SI, R11);        \
	MOVQ Matrix_cols(R8), DX

// func addRowSumVector(dst, src *Matrix)
TEXT ·addRowSumVector(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ Matrix_first(DI), DI
	MOVQ src+8(FP), DX
	UNPACK(DX, SI, R8)
	LEAQ (R8)(R8*2), R9
	MOVQ Matrix_cols(DX), R10

column:
	VMOVUPS (DI), Y0
	VXORPS  Y1, Y1, Y1
	VXORPS  Y2, Y2, Y2
	VXORPS  Y3, Y3, Y3
	MOVQ    SI, AX
	MOVQ    Matrix_rows(DX), CX

four:
	CMPQ   CX, $4
	JLT    one
	VADDPS (AX), Y0, Y0
	VADDPS (AX)(R8*1), Y1, Y1
	VADDPS (AX)(R8*2), Y2, Y2
	VADDPS (AX)(R9*1), Y3, Y3
	LEAQ   (AX)(R8*4), AX
	SUBQ   $4, CX
	JMP    four

one:
	DECQ   CX
	JLT    store
	VADDPS (AX), Y0, Y0
	ADDQ   R8, AX
	JMP    one

store:
	VADDPS  Y1, Y0, Y0
	VADDPS  Y3, Y2, Y2
	VADDPS  Y2, Y0, Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI
	ADDQ    $32, SI
	SUBQ    $8, R10
	JNE     column
	VZEROUPPER
	RET

// func dotAVX2(dst *float32, m *Matrix, vector *float32)
TEXT ·dotAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ m+8(FP), DX
	MOVQ vector+16(FP), BX
	UNPACK(DX, SI, R8)
	MOVQ Matrix_rows(DX), CX
	MOVQ Matrix_cols(DX), DX

row:
	VXORPS Y0, Y0, Y0
	XORQ   AX, AX

column:
	VMOVUPS      (SI)(AX*4), Y1
	VFMADD231PS  (BX)(AX*4), Y1, Y0
	ADDQ         $8, AX
	CMPQ         AX, DX
	JLT          column
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0
	VMOVSS       X0, (DI)
	ADDQ         $4, DI
	ADDQ         R8, SI
	DECQ         CX
	JNE          row
	VZEROUPPER
	RET

// PAIR loads four values of a row, and of the row four below it.
#define PAIR(low, both) VMOVUPS (AX), low; VINSERTF128 $1, (AX)(R8*4), both, both; ADDQ R8, AX

// EMIT stores one row of the result.
#define EMIT(order, a, b) VSHUFPS order, b, a, Y0; VMOVUPS Y0, (BX); ADDQ R9, BX

// func transposeVector(dst, src *Matrix)
TEXT ·transposeVector(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DX
	UNPACK(DX, DI, R9)
	MOVQ src+8(FP), DX
	UNPACK(DX, SI, R8)
	MOVQ Matrix_rows(DX), R10

band:
	XORQ CX, CX
	MOVQ DI, BX

	// Eight rows of four values become four rows of eight.
block:
	LEAQ      (SI)(CX*4), AX
	PAIR(X0, Y0)
	PAIR(X1, Y1)
	PAIR(X2, Y2)
	PAIR(X3, Y3)
	VUNPCKLPS Y1, Y0, Y4
	VUNPCKLPS Y3, Y2, Y5
	VUNPCKHPS Y1, Y0, Y6
	VUNPCKHPS Y3, Y2, Y7
	EMIT($0x44, Y4, Y5)
	EMIT($0xEE, Y4, Y5)
	EMIT($0x44, Y6, Y7)
	EMIT($0xEE, Y6, Y7)
	ADDQ      $4, CX
	CMPQ      CX, Matrix_cols(DX)
	JLT       block
	LEAQ      (SI)(R8*8), SI
	ADDQ      $32, DI
	SUBQ      $8, R10
	JNE       band
	VZEROUPPER
	RET

// FOLLOW points DI and SI at the rows that the link at BX joins, or leaves for
// the label outside if there are none.
#define FOLLOW \
	MOVLQSX (BX)(R12*1), DI;    \
	MOVLQSX (BX)(R13*1), SI;    \
	CMPQ  DI, Matrix_rows(R8);  \
	JCC   outside;              \
	CMPQ  SI, Matrix_rows(R9);  \
	JCC   outside;              \
	IMULQ R10, DI;              \
	IMULQ R11, SI;              \
	ADDQ  Matrix_first(R8), DI; \
	ADDQ  Matrix_first(R9), SI

// COPYROW copies DX values from SI to DI. It starts at the end, and the row's
// first vector may overlap its second.
#define COPYROW \
	MOVQ    DX, AX;            \
	CMPQ    AX, $8;            \
	JGE     vector;            \
scalar:                        \
	VMOVSS  -4(SI)(AX*4), X0;  \
	VMOVSS  X0, -4(DI)(AX*4);  \
	DECQ    AX;                \
	JNE     scalar;            \
	JMP     copied;            \
vector:                        \
	VMOVUPS -32(SI)(AX*4), Y0; \
	VMOVUPS Y0, -32(DI)(AX*4); \
	SUBQ    $8, AX;            \
	CMPQ    AX, $8;            \
	JGT     vector;            \
	VMOVUPS (SI), Y0;          \
	VMOVUPS Y0, (DI);          \
copied:

// func gatherVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool
TEXT ·gatherVector(SB), NOSPLIT, $0-57
	LINKARGUMENTS

link:
	FOLLOW
	COPYROW
	ADDQ $Link__size, BX
	DECQ CX
	JNE  link

outside:
	TESTQ CX, CX
	SETEQ ret+56(FP)
	VZEROUPPER
	RET

#define ADDSCALED(at) VMULPS at(SI)(AX*4), Y0, Y1; VADDPS at(DI)(AX*4), Y1, Y1; VMOVUPS Y1, at(DI)(AX*4)

// func spreadAVX2(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool
TEXT ·spreadAVX2(SB), NOSPLIT, $0-57
	LINKARGUMENTS

link:
	FOLLOW
	VBROADCASTSS Link_Weight(BX), Y0
	MOVQ         DX, AX
	TESTQ        $8, AX
	JNE          odd

pair:
	ADDSCALED(-64)
	ADDSCALED(-32)
	SUBQ $16, AX
	JNE  pair

next:
	ADDQ $Link__size, BX
	DECQ CX
	JNE  link

outside:
	TESTQ CX, CX
	SETEQ ret+56(FP)
	VZEROUPPER
	RET

odd:
	ADDSCALED(-32)
	SUBQ $8, AX
	JNE  pair
	JMP  next

// func prefetchVector(first unsafe.Pointer, bytes int)
TEXT ·prefetchVector(SB), NOSPLIT, $0-16
	MOVQ first+0(FP), SI
	MOVQ bytes+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI

line:
	PREFETCHT1 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JCS        line
	RET
