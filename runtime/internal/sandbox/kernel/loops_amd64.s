#include "textflag.h"

// The number of bits in each nibble.
DATA nibbleBits<>+0(SB)/8, $0x0302020102010100
DATA nibbleBits<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleBits<>(SB), RODATA|NOPTR, $16

DATA lowNibbles<>+0(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL lowNibbles<>(SB), RODATA|NOPTR, $8

// Copies each of four bytes into four words.
DATA spreadFine<>+0(SB)/8, $0x8000800080008000
DATA spreadFine<>+8(SB)/8, $0x8001800180018001
DATA spreadFine<>+16(SB)/8, $0x8002800280028002
DATA spreadFine<>+24(SB)/8, $0x8003800380038003
GLOBL spreadFine<>(SB), RODATA|NOPTR, $32

// Factors that move each of those words' own two bits to its top.
DATA raiseFine<>+0(SB)/8, $0x0100040010004000
GLOBL raiseFine<>(SB), RODATA|NOPTR, $8

// SUM adds the eight int32 of Y0 into AX.
#define SUM \
	VEXTRACTI128 $1, Y0, X1; \
	VPADDD       X1, X0, X0; \
	VPSHUFD      $0x4e, X0, X1; \
	VPADDD       X1, X0, X0; \
	VPSHUFD      $0xb1, X0, X1; \
	VPADDD       X1, X0, X0; \
	VMOVD        X0, AX; \
	VZEROUPPER

// func dot8AVX2(query, row []byte) int32
TEXT ·dot8AVX2(SB), NOSPLIT, $0-52
	MOVQ  query_base+0(FP), SI
	MOVQ  query_len+8(FP), CX
	MOVQ  row_base+24(FP), DI
	VPXOR Y0, Y0, Y0

sixteen:
	VPMOVSXBW (DI), Y1
	VPMADDWD  (SI), Y1, Y1
	VPADDD    Y1, Y0, Y0
	ADDQ      $16, DI
	ADDQ      $32, SI
	SUBQ      $32, CX
	JNZ       sixteen

	SUM
	MOVL AX, ret+48(FP)
	RET

// func dot10AVX2(query, row []byte) int32
TEXT ·dot10AVX2(SB), NOSPLIT, $0-52
	MOVQ         query_base+0(FP), SI
	MOVQ         query_len+8(FP), CX
	MOVQ         row_base+24(FP), DI
	SHRQ         $1, CX
	LEAQ         (DI)(CX*1), DX      // the lower bits
	VMOVDQU      spreadFine<>(SB), Y3
	VPBROADCASTQ raiseFine<>(SB), Y4
	VPXOR        Y0, Y0, Y0

sixteen:
	VPMOVSXBW    (DI), Y1
	VPSLLW       $2, Y1, Y1
	VPBROADCASTD (DX), Y2
	VPSHUFB      Y3, Y2, Y2
	VPMULLW      Y4, Y2, Y2
	VPSRLW       $14, Y2, Y2
	VPOR         Y2, Y1, Y1
	VPMADDWD     (SI), Y1, Y1
	VPADDD       Y1, Y0, Y0
	ADDQ         $16, DI
	ADDQ         $4, DX
	ADDQ         $32, SI
	SUBQ         $16, CX
	JNZ          sixteen

	SUM
	MOVL AX, ret+48(FP)
	RET

// COUNT adds to the quadwords of sums the bits of the mask (Y3) in which
// sixteen bytes of two rows, one in each half, differ from the query (Y2).
#define COUNT(low, high, sums) \
	VMOVDQU     low, X4; \
	VINSERTI128 $1, high, Y4, Y4; \
	VPXOR       Y2, Y4, Y4; \
	VPAND       Y3, Y4, Y4; \
	VPSRLW      $4, Y4, Y5; \
	VPAND       Y7, Y4, Y4; \
	VPAND       Y7, Y5, Y5; \
	VPSHUFB     Y4, Y6, Y4; \
	VPSHUFB     Y5, Y6, Y5; \
	VPADDB      Y5, Y4, Y4; \
	VPSADBW     Y8, Y4, Y4; \
	VPADDQ      Y4, sums, sums

// func distancesAVX2(distances []uint16, query, mask, rows []byte)
TEXT ·distancesAVX2(SB), NOSPLIT, $0-96
	MOVQ           distances_base+0(FP), DI
	MOVQ           distances_len+8(FP), CX
	MOVQ           query_base+24(FP), R8
	MOVQ           query_len+32(FP), BX   // the size of a row
	MOVQ           mask_base+48(FP), R9
	MOVQ           rows_base+72(FP), SI
	LEAQ           (BX)(BX*2), DX         // of three
	LEAQ           2048(SI), R10          // what to fetch; a prefetch cannot fault
	VBROADCASTI128 nibbleBits<>(SB), Y6
	VPBROADCASTQ   lowNibbles<>(SB), Y7
	VPXOR          Y8, Y8, Y8

four:
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	XORQ  AX, AX

column:
	PREFETCHT0     (R10)
	ADDQ           $64, R10
	VBROADCASTI128 (R8)(AX*1), Y2
	VBROADCASTI128 (R9)(AX*1), Y3
	COUNT((SI), (SI)(BX*2), Y0)
	COUNT((SI)(BX*1), (SI)(DX*1), Y1)
	ADDQ           $16, SI
	ADDQ           $16, AX
	CMPQ           AX, BX
	JB             column

	// Pack the four sums into the words of one quadword.
	VPSLLQ       $16, Y1, Y1
	VPOR         Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPSLLQ       $32, X1, X1
	VPOR         X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDW       X1, X0, X0
	VMOVQ        X0, (DI)
	ADDQ         DX, SI
	ADDQ         $8, DI
	SUBQ         $4, CX
	JNZ          four

	VZEROUPPER
	RET

// COUNT512 adds to the quadwords of sums the bits of the mask (Z5) in which the
// bytes of a row that K1 picks differ from the query (Z4).
#define COUNT512(row, sums) \
	VMOVDQU8.Z row, K1, Z6; \
	VPTERNLOGQ $0x28, Z5, Z4, Z6; \
	VPOPCNTQ   Z6, Z6; \
	VPADDQ     Z6, sums, sums

// func distancesAVX512(distances []uint16, query, mask, rows []byte)
TEXT ·distancesAVX512(SB), NOSPLIT, $0-96
	MOVQ distances_base+0(FP), DI
	MOVQ distances_len+8(FP), R11
	MOVQ query_base+24(FP), R8
	MOVQ query_len+32(FP), BX     // the size of a row
	MOVQ mask_base+48(FP), R9
	MOVQ rows_base+72(FP), SI
	LEAQ (BX)(BX*2), DX           // of three

	// The first column takes what is left over, 16 to 64 bytes: R12 of them.
	MOVQ  BX, CX
	NEGQ  CX
	ANDQ  $63, CX
	MOVQ  $-1, AX
	SHRQ  CX, AX
	KMOVQ AX, K2
	MOVQ  $64, R12
	SUBQ  CX, R12

four:
	VPXOR X0, X0, X0
	VPXOR X1, X1, X1
	VPXOR X2, X2, X2
	VPXOR X3, X3, X3
	XORQ  AX, AX
	KMOVQ K2, K1
	MOVQ  R12, CX

column:
	PREFETCHT0 2048(SI)
	PREFETCHT0 2048(SI)(BX*1)
	PREFETCHT0 2048(SI)(BX*2)
	PREFETCHT0 2048(SI)(DX*1)
	VMOVDQU8.Z (R8)(AX*1), K1, Z4
	VMOVDQU8.Z (R9)(AX*1), K1, Z5
	COUNT512((SI), Z0)
	COUNT512((SI)(BX*1), Z1)
	COUNT512((SI)(BX*2), Z2)
	COUNT512((SI)(DX*1), Z3)
	ADDQ       CX, SI
	ADDQ       CX, AX
	MOVQ       $64, CX
	KXNORQ     K1, K1, K1
	CMPQ       AX, BX
	JB         column

	// Pack the four rows into the words of each quadword, and add those up.
	VPSLLQ        $16, Z1, Z1
	VPSLLQ        $32, Z2, Z2
	VPSLLQ        $48, Z3, Z3
	VPTERNLOGQ    $0xfe, Z2, Z1, Z0
	VPORQ         Z3, Z0, Z0
	VEXTRACTI64X4 $1, Z0, Y1
	VPADDW        Y1, Y0, Y0
	VEXTRACTI128  $1, Y0, X1
	VPADDW        X1, X0, X0
	VPSHUFD       $0x4e, X0, X1
	VPADDW        X1, X0, X0
	VMOVQ         X0, (DI)
	ADDQ          DX, SI
	ADDQ          $8, DI
	SUBQ          $4, R11
	JNZ           four

	VZEROUPPER
	RET

// ATLEAST sets a bit of mask for each of 32 words that is at least Y0.
#define ATLEAST(low, high, mask) \
	VPMINUW   low, Y0, Y1; \
	VPMINUW   high, Y0, Y2; \
	VPCMPEQW  Y0, Y1, Y1; \
	VPCMPEQW  Y0, Y2, Y2; \
	VPACKSSWB Y2, Y1, Y1; \
	VPERMQ    $0xd8, Y1, Y1; \
	VPMOVMSKB Y1, mask

// func below64AVX2(distances *[64]uint16, bound uint16) uint64
TEXT ·below64AVX2(SB), NOSPLIT, $0-24
	MOVQ         distances+0(FP), SI
	MOVWLZX      bound+8(FP), AX
	VMOVD        AX, X0
	VPBROADCASTW X0, Y0
	ATLEAST((SI), 32(SI), AX)
	ATLEAST(64(SI), 96(SI), BX)
	SHLQ         $32, BX
	ORQ          BX, AX
	NOTQ         AX
	MOVQ         AX, ret+16(FP)
	VZEROUPPER
	RET

// func prefetch(row []byte)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ       row_base+0(FP), SI
	MOVQ       row_len+8(FP), CX
	PREFETCHT0 -1(SI)(CX*1)

line:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	SUBQ       $64, CX
	JG         line
	RET

// func sidesAVX2(to, row, limits []byte)
TEXT ·sidesAVX2(SB), NOSPLIT, $0-72
	MOVQ to_base+0(FP), DI
	MOVQ row_base+24(FP), SI
	MOVQ limits_base+48(FP), BX
	MOVQ limits_len+56(FP), CX

sixteen:
	VMOVDQU   (BX), X0
	VPCMPGTB  (SI), X0, X0
	VPMOVMSKB X0, AX
	MOVW      AX, (DI)
	ADDQ      $16, SI
	ADDQ      $16, BX
	ADDQ      $2, DI
	SUBQ      $16, CX
	JNZ       sixteen
	RET
