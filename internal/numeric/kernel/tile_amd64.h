// A product is cut into panels of columns, and
// each panel into tiles of a few rows whose sums stay in registers from start to finish.
//
//	DI        the product
//	R8, R9    the tile's first row, and the panel's offset in bytes
//	R10       rows left in the panel
//	R11, R12  bytes to a's next row, and to its next term
//	R13       bytes to b's next row
//	R15       the part of a
//	AX, SI    a's first row of the tile, and the lower one that LOWERROWS chooses
//	BX        b's row
//	CX        terms left
//	DX, SI    outside the loop over terms: a row of a tile, and bytes to the next

// BEGIN takes the arguments of a product.
#define BEGIN \
	MOVQ   p+0(FP), DI;              \
	MOVQ   a_base+8(FP), AX;         \
	MOVQ   AX, product_parts(DI);    \
	MOVQ   a_len+16(FP), BX;         \
	IMUL3Q $Matrix__size, BX, BX;    \
	ADDQ   BX, AX;                   \
	MOVQ   AX, product_partsEnd(DI); \
	MOVQ   product_aStep(DI), R12;   \
	MOVQ   product_bStride(DI), R13; \
	SHLQ   $2, R12;                  \
	SHLQ   $2, R13;                  \
	XORQ   R9, R9

// PANEL begins a panel, and leaves in AX the bytes of a row from there on.
#define PANEL \
	XORQ R8, R8;           \
	MOVQ DSTROWS(DI), R10; \
	MOVQ DSTCOLS(DI), AX;  \
	SHLQ $2, AX;           \
	SUBQ R9, AX

// LOCATE points DX and SI at this tile in the matrix that two fields describe.
#define LOCATE(first, stride) \
	MOVQ  stride(DI), SI; \
	SHLQ  $2, SI;         \
	MOVQ  SI, DX;         \
	IMULQ R8, DX;         \
	ADDQ  R9, DX;         \
	ADDQ  first(DI), DX

// TILE is the body of a routine that computes one tile and moves down the panel.
#define TILE(height, EACH, TERM) \
	CMPQ  product_start(DI), $0;                 \
	JEQ   zero;                                  \
	LOCATE(product_start, product_startStride);  \
	EACH(LOAD);                                  \
	JMP   multiply;                              \
zero:                                            \
	EACH(ZERO);                                  \
multiply:                                        \
	MOVQ  product_b(DI), BX;                     \
	ADDQ  R9, BX;                                \
	MOVQ  product_parts(DI), R15;                \
part:                                            \
	MOVQ  Matrix_cols(R15), CX;                  \
	TESTQ CX, CX;                                \
	JEQ   nextPart;                              \
	MOVQ  Matrix_stride(R15), R11;               \
	SHLQ  $2, R11;                               \
	MOVQ  R8, AX;                                \
	IMULQ R11, AX;                               \
	ADDQ  Matrix_first(R15), AX;                 \
	LOWERROWS;                                   \
	PCALIGN $32;                                 \
term:                                            \
	TERM;                                        \
	ADDQ  R12, AX;                               \
	ADDQ  R13, BX;                               \
	DECQ  CX;                                    \
	JNE   term;                                  \
nextPart:                                        \
	ADDQ  $Matrix__size, R15;                    \
	CMPQ  R15, product_partsEnd(DI);             \
	JCS   part;                                  \
	MOVQ  product_finish(DI), CX;                \
	ZEROCONSTANT;                                \
	CMPQ  CX, $const_ReLU;                       \
	JLT   store;                                 \
	JGT   softsign;                              \
	EACH(RELU);                                  \
store:                                           \
	LOCATE(DSTFIRST, DSTSTRIDE);                 \
	EACH(STORE);                                 \
	ADDQ  $height, R8;                           \
	SUBQ  $height, R10;                          \
	RET;                                         \
softsign:                                        \
	CMPQ  CX, $const_Softsign;                   \
	JNE   slope;                                 \
	SOFTSIGNCONSTANTS;                           \
	EACH(SOFTSIGN);                              \
	JMP   store;                                 \
slope:                                           \
	LOCATE(product_output, product_outStride);   \
	CMPQ  CX, $const_reluSlope;                  \
	JNE   softsignSlope;                         \
	EACH(RELUSLOPE);                             \
	JMP   store;                                 \
softsignSlope:                                   \
	SOFTSIGNCONSTANTS;                           \
	EACH(SOFTSIGNSLOPE);                         \
	JMP   store

#define DSTFIRST (product_dst+Matrix_first)
#define DSTROWS (product_dst+Matrix_rows)
#define DSTCOLS (product_dst+Matrix_cols)
#define DSTSTRIDE (product_dst+Matrix_stride)
