//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Y10-Y14 hold the roundingTerms at AX, and Y15 every bit but the sign.
#define LOAD_TERMS \
	VBROADCASTSS roundingTerms_perByte(AX), Y14   \
	VBROADCASTSS roundingTerms_perLength(AX), Y13 \
	VBROADCASTSS roundingTerms_tiny(AX), Y12      \
	VBROADCASTSS roundingTerms_one(AX), Y11       \
	VBROADCASTSS roundingTerms_rounder(AX), Y10   \
	VPCMPEQD     Y15, Y15, Y15                    \
	VPSRLD       $1, Y15, Y15

// SCALE leaves in low the least scale that keeps both halves' lengths, and the
// largest magnitude, within their bounds.
#define SCALE(low, high, largest) \
	VMAXPS  high, low, low        \
	VSQRTPS low, low              \
	VMULPS  Y13, low, low         \
	VMULPS  Y14, largest, largest \
	VMAXPS  Y12, largest, largest \
	VMAXPS  low, largest, low

#define MEASURE(row, squares, largest) \
	VANDPS      row, Y15, Y6    \
	VFMADD231PS Y6, Y6, squares \
	VMAXPS      Y6, largest, largest

#define MEASURE_STEP(at, low, high, largest) \
	MEASURE(at(DX), low, largest)        \
	MEASURE(at(DX)(BX*2), high, largest) \
	MEASURE(at(DX)(BX*1), low, largest)  \
	MEASURE(at(DX)(CX*1), high, largest)

// ROUND leaves a row's bytes at the low end of its lanes. The next byte is zero,
// and the rest are the rounder's.
#define ROUND(row, inverse, result) \
	VMOVAPS     Y10, result \
	VFMADD231PS row, inverse, result

#define PACK_STEP(at, inverse) \
	ROUND(at(SI), inverse, Y4)       \
	ROUND(at(SI)(BX*1), inverse, Y5) \
	ROUND(at(SI)(BX*2), inverse, Y6) \
	ROUND(at(SI)(CX*1), inverse, Y7) \
	VPSLLD   $8, Y5, Y5              \
	VPSLLD   $16, Y6, Y6             \
	VPSLLD   $24, Y7, Y7             \
	VPOR     Y5, Y4, Y4              \
	VPOR     Y7, Y6, Y6              \
	VPBLENDW $0xaa, Y6, Y4, Y4       \
	VMOVDQU  Y4, at(DI)

// func quantiseLanes(s *strip, blocks *inputBlock, terms *roundingTerms)
TEXT ·quantiseLanes(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), R8
	MOVQ terms+16(FP), AX
	LOAD_TERMS
	MOVQ strip_strideBytes(R8), BX
	LEAQ (BX)(BX*2), CX

	// All the scales come first, so that no block waits for its square root.
	MOVQ blocks+8(FP), DI
	MOVQ strip_data(R8), DX
	MOVQ strip_rows(R8), R9

measureBlock:
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	MOVQ   $const_blockSteps, R10

measureStep:
	MEASURE_STEP(0, Y0, Y1, Y2)
	MEASURE_STEP(32, Y3, Y4, Y5)
	LEAQ (DX)(BX*4), DX
	DECQ R10
	JNZ  measureStep

	SCALE(Y0, Y1, Y2)
	SCALE(Y3, Y4, Y5)
	VMOVUPS Y0, inputBlock_scales(DI)
	VMOVUPS Y3, (inputBlock_scales+32)(DI)
	ADDQ    $inputBlock__size, DI
	SUBQ    $const_blockFeatures, R9
	JNZ     measureBlock

	MOVQ blocks+8(FP), DI
	MOVQ strip_data(R8), SI
	MOVQ strip_rows(R8), R9

packBlock:
	VDIVPS inputBlock_scales(DI), Y11, Y0
	VDIVPS (inputBlock_scales+32)(DI), Y11, Y1
	MOVQ   $const_blockSteps, R10

packStep:
	PACK_STEP(0, Y0)
	PACK_STEP(32, Y1)
	LEAQ (SI)(BX*4), SI
	ADDQ $64, DI
	DECQ R10
	JNZ  packStep

	ADDQ $(inputBlock__size-inputBlock_scales), DI
	SUBQ $const_blockFeatures, R9
	JNZ  packBlock
	VZEROUPPER
	RET

// WEIGH takes eight weights into the squares in Y4, and them and the sums of
// their pairs into the largest magnitudes in Y5.
#define WEIGH(at, weights) \
	VMOVUPS   at(SI), weights    \
	MEASURE(weights, Y4, Y5)     \
	VPERMILPS $0xb1, weights, Y6 \
	VADDPS    weights, Y6, Y6    \
	VANDPS    Y15, Y6, Y6        \
	VMAXPS    Y6, Y5, Y5

// BY_HALVES leaves in each lane the outcome of an operation over its half.
#define BY_HALVES(op, x) \
	VPERM2F128 $1, x, x, Y6 \
	op         Y6, x, x     \
	VPERMILPS  $0xb1, x, Y6 \
	op         Y6, x, x

#define WHOLE(weights) \
	VMULPS    Y4, weights, weights \
	VCVTPS2DQ weights, weights

#define SCATTER(x, step) \
	VMOVD   x, (weightBlock_values+24*step)(DI)         \
	VPEXTRD $1, x, (weightBlock_values+24*(step+2))(DI) \
	VPEXTRD $2, x, (weightBlock_values+24*(step+4))(DI) \
	VPEXTRD $3, x, (weightBlock_values+24*(step+6))(DI)

// func quantiseWeights(weights *float32, count int, blocks *weightBlock, row int, terms *roundingTerms)
TEXT ·quantiseWeights(SB), NOSPLIT, $0-40
	MOVQ weights+0(FP), SI
	MOVQ count+8(FP), CX
	MOVQ blocks+16(FP), DI
	MOVQ row+24(FP), DX
	LEAQ (DI)(DX*4), DI
	MOVQ terms+32(FP), AX
	LOAD_TERMS

block:
	VXORPS    Y4, Y4, Y4
	VXORPS    Y5, Y5, Y5
	WEIGH(0, Y0)
	WEIGH(32, Y1)
	WEIGH(64, Y2)
	WEIGH(96, Y3)
	BY_HALVES(VADDPS, Y4)
	BY_HALVES(VMAXPS, Y5)
	VPERMILPS $0x4e, Y5, Y6
	VMAXPS    Y6, Y5, Y5
	VPERMILPS $0x4e, Y4, Y6
	SCALE(Y4, Y6, Y5)
	VMOVSS    X4, weightBlock_scales(DI)
	VDIVPS    Y4, Y11, Y4
	WHOLE(Y0)
	WHOLE(Y1)
	WHOLE(Y2)
	WHOLE(Y3)

	VPADDD  Y1, Y0, Y4
	VPADDD  Y3, Y2, Y5
	VPADDD  Y5, Y4, Y4
	BY_HALVES(VPADDD, Y4)
	VMOVD   X4, AX
	VPEXTRD $2, X4, DX
	IMUL3L  $-const_inputZero, AX, AX
	IMUL3L  $-const_inputZero, DX, DX
	MOVW    AX, weightBlock_start(DI)
	MOVW    DX, (weightBlock_start+2)(DI)

	VPACKSSDW    Y1, Y0, Y0
	VPACKSSDW    Y3, Y2, Y2
	VPACKSSWB    Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	SCATTER(X0, 0)
	SCATTER(X1, 1)
	ADDQ         $(4*const_blockFeatures), SI
	ADDQ         $weightBlock__size, DI
	SUBQ         $const_blockFeatures, CX
	JNZ          block
	VZEROUPPER
	RET

// A tile is six rows of 16 lanes, with its sums in Y0-Y11.
//
//	DI, DX  rows 0 and 3 of the result   BX  their stride
//	AX      the block of weights         SI  the block of inputs
//	R8      the product                  R9  the tile's head
//	R10     tiles left                   CX  outliers or blocks left
#define EACH_ROW(do, at) \
	do((at+0), Y0, Y1)  \
	do((at+4), Y2, Y3)  \
	do((at+8), Y4, Y5)  \
	do((at+12), Y6, Y7) \
	do((at+16), Y8, Y9) \
	do((at+20), Y10, Y11)

#define EACH_RESULT(do) \
	do(0, (DI), 32(DI), Y0, Y1)              \
	do(4, (DI)(BX*1), 32(DI)(BX*1), Y2, Y3)  \
	do(8, (DI)(BX*2), 32(DI)(BX*2), Y4, Y5)  \
	do(12, (DX), 32(DX), Y6, Y7)             \
	do(16, (DX)(BX*1), 32(DX)(BX*1), Y8, Y9) \
	do(20, (DX)(BX*2), 32(DX)(BX*2), Y10, Y11)

#define BIAS(at, left, right) \
	VBROADCASTSS at(R9), left \
	VMOVAPS      left, right

#define ADD_OUTLIER(at, left, right) \
	VBROADCASTSS at(R9), Y14    \
	VFMADD231PS  Y12, Y14, left \
	VFMADD231PS  Y13, Y14, right

#define STORE(at, toLeft, toRight, left, right) \
	VMOVUPS left, toLeft \
	VMOVUPS right, toRight

#define START(at, left, right) \
	VBROADCASTSS at(AX), left \
	VMOVDQA      left, right

#define ADD_BYTES(at, left, right) \
	VBROADCASTSS at(AX), Y14     \
	VPMADDUBSW   Y14, Y12, Y15   \
	VPMADDUBSW   Y14, Y13, Y14   \
	VPADDW       Y15, left, left \
	VPADDW       Y14, right, right

#define STEP(n) \
	VMOVDQU (64*n)(SI), Y12    \
	VMOVDQU (64*n+32)(SI), Y13 \
	EACH_ROW(ADD_BYTES, weightBlock_values+24*n)

// WIDEN adds a row's two halves, scales them, and adds them to the result.
#define WIDEN(at, toLeft, toRight, left, right) \
	VBROADCASTSS (weightBlock_scales+at)(AX), Y14 \
	VPMADDWD     Y15, left, left                  \
	VPMADDWD     Y15, right, right                \
	VCVTDQ2PS    left, left                       \
	VCVTDQ2PS    right, right                     \
	VMULPS       Y12, left, left                  \
	VMULPS       Y13, right, right                \
	VFMADD213PS  toLeft, Y14, left                \
	VFMADD213PS  toRight, Y14, right              \
	STORE(at, toLeft, toRight, left, right)

DATA  ones<>+0(SB)/4, $0x00010001
GLOBL ones<>(SB), RODATA|NOPTR, $4

// func quantisedTiles(p *quantisedProduct)
TEXT ·quantisedTiles(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), R8
	MOVQ quantisedProduct_dst(R8), DI
	MOVQ quantisedProduct_dstBytes(R8), BX
	MOVQ quantisedProduct_weights(R8), AX
	MOVQ quantisedProduct_heads(R8), R9
	MOVQ quantisedProduct_tiles(R8), R10

tile:
	LEAQ (DI)(BX*2), DX
	ADDQ BX, DX
	EACH_ROW(BIAS, tileHead_bias)
	ADDQ $tileHead_weights, R9
	MOVQ quantisedProduct_outliers(R8), SI
	MOVQ $const_outliers, CX

outlier:
	VMOVUPS (SI), Y12
	VMOVUPS 32(SI), Y13
	EACH_ROW(ADD_OUTLIER, 0)
	ADDQ    $64, SI
	ADDQ    $24, R9
	DECQ    CX
	JNZ     outlier

	EACH_RESULT(STORE)
	MOVQ quantisedProduct_inputs(R8), SI
	MOVQ quantisedProduct_blocks(R8), CX

block:
	EACH_ROW(START, weightBlock_start)
	STEP(0)
	STEP(1)
	STEP(2)
	STEP(3)
	STEP(4)
	STEP(5)
	STEP(6)
	STEP(7)
	VMOVUPS      inputBlock_scales(SI), Y12
	VMOVUPS      (inputBlock_scales+32)(SI), Y13
	VBROADCASTSS ones<>(SB), Y15
	EACH_RESULT(WIDEN)
	ADDQ         $weightBlock__size, AX
	ADDQ         $inputBlock__size, SI
	DECQ         CX
	JNZ          block

	LEAQ (DX)(BX*2), DI
	ADDQ BX, DI
	DECQ R10
	JNZ  tile
	VZEROUPPER
	RET
