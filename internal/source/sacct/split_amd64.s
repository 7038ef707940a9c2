#include "textflag.h"

// func positionsInBlock(wanted byte, block string) uint64
TEXT ·positionsInBlock(SB), NOSPLIT, $0-32
	MOVBLZX wanted+0(FP), AX
	IMUL3L  $0x01010101, AX, AX
	MOVD    AX, X0
	PSHUFL  $0, X0, X0
	MOVQ    block_base+8(FP), SI
	XORL    AX, AX

#define MARK(at) \
	MOVOU    at(SI), X1 \
	PCMPEQB  X0, X1     \
	PMOVMSKB X1, BX     \
	SHLQ     $at, BX    \
	ORQ      BX, AX

	MARK(0)
	MARK(16)
	MARK(32)
	MARK(48)
	MOVQ AX, ret+24(FP)
	RET
