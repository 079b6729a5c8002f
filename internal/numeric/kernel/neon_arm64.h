// Go's assembler lacks most of NEON's floating-point instructions, so these are their encodings
// for four lanes of float32. Operands are register numbers, with the result last: FSUB(a, b, d)
// is d = a - b.
#define THREE(code, a, b, d) WORD $((code) | ((b)<<16) | ((a)<<5) | (d))
#define FADD(a, b, d) THREE(0x4E20D400, a, b, d)
#define FSUB(a, b, d) THREE(0x4EA0D400, a, b, d)
#define FMUL(a, b, d) THREE(0x6E20DC00, a, b, d)
#define FDIV(a, b, d) THREE(0x6E20FC00, a, b, d)
#define FMAX(a, b, d) THREE(0x4E20F400, a, b, d)
#define FMIN(a, b, d) THREE(0x4EA0F400, a, b, d)
#define FADDPAIRS(a, b, d) THREE(0x6E20D400, a, b, d)
#define FABS(a, d) THREE(0x4EA0F800, a, 0, d)
#define FNEG(a, d) THREE(0x6EA0F800, a, 0, d)
#define ISPOSITIVE(a, d) THREE(0x4EA0C800, a, 0, d)
#define TOFLOAT(a, d) THREE(0x4E21D800, a, 0, d)
#define SIGNEDSHIFTRIGHT(a, bits, d) THREE(0x4F000400, a, 64-(bits), d)

// UNPACK loads the address of a matrix and its stride in bytes.
#define UNPACK(matrix, address, bytes) \
	MOVD Matrix_stride(matrix), bytes; \
	LSL  $2, bytes;                    \
	MOVD Matrix_first(matrix), address
