#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"
#include "copy.h"

TEXT ·sum(SB), NOSPLIT, $0-32
	MOVQ xs_base+0(FP), SI
	MOVQ xs_len+8(FP), CX
	XORL AX, AX
	JCXZQ done
loop:
	ADDQ -8(SI)(CX*8), AX
	LOOP loop
done:
	MOVQ AX, ret+24(FP)
	RET

TEXT ·field(SB), NOSPLIT, $0-24
	MOVQ p+0(FP), AX
	MOVW point_z_1(AX), AX
	MOVW AX, z+8(FP)
	MOVQ $point__size, size+16(FP)
	RET

DATA mask<>+0(SB)/8, $0x0f0f0f0f0f0f0f0f
DATA mask<>+8(SB)/4, $"phi\n"
GLOBL mask<>(SB), RODATA|NOPTR, $16

TEXT ·constants(SB), NOSPLIT, $0-17
	MOVSD $(-1.5), X0
	MULSD $2.25, X0
	MOVSD X0, a+0(FP)
	PCMPEQL X1, X1
	PAND mask<>(SB), X1 // needs the data aligned
	MOVQ X1, b+8(FP)
#ifdef GOARCH_amd64
	MOVB mask<>+9(SB), AX
#else
	UNDEF
#endif
	MOVB AX, c+16(FP)
	RET

TEXT ·rotate(SB), NOSPLIT, $0-190
	COPY(b+24(FP), x+96(FP))
	COPY(c+48(FP), y+120(FP))
	COPY(a+0(FP), z+144(FP))
	MOVOU p+72(FP), X0
	MOVOU X0, q+168(FP)
	MOVL grid+88(FP), AX
	MOVL AX, h+184(FP)
	MOVW last+92(FP), AX
	MOVW AX, l+188(FP)
	RET

TEXT ·throughGo(SB), NOSPLIT, $0-190
	JMP ·inGo(SB)

TEXT ·increment(SB), NOSPLIT, $8-0
	ADDQ $const_step, ·counter(SB)
	MOVQ $-1, BX
	MOVQ BX, BP
	MOVQ BX, R12
	MOVQ BX, R13
	MOVQ BX, R14
	MOVQ BX, X15
	BYTE $0x49; BYTE $0x89; BYTE $0xdf // MOVQ BX, R15
	RET

// Only this frame keeps p alive.
TEXT ·callBack(SB), 0, $24-16
	NO_LOCAL_POINTERS
	MOVQ $-1, R15
	CALL ·collect(SB)
	MOVQ p+0(FP), AX
	MOVQ (7*8)(AX), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·load(SB), NOSPLIT, $16-16
	MOVQ p+0(FP), AX
	CALL loadAX<>(SB)
	MOVQ AX, ret+8(FP)
	RET

TEXT loadAX<>(SB), NOSPLIT, $8-0
	MOVQ $-1, R15
	MOVQ $-1, BP
	MOVQ (AX), AX
	RET

// Returns what it left in DX, and X15.
TEXT ·move(SB), NOSPLIT, $24-40
	MOVQ X15, zero+32(FP)
	MOVQ $77, DX
	COPY(to+0(FP), 0(SP))
	CALL runtime·memmove(SB)
	MOVQ DX, kept+24(FP)
	RET

TEXT ten<>(SB), NOSPLIT, $0
	MOVQ $10, 16(SP)
	RET

TEXT twenty<>(SB), NOSPLIT, $0
	MOVQ $20, 16(SP)
	RET

DATA cases<>+0(SB)/8, $ten<>(SB)
DATA cases<>+8(SB)/8, $twenty<>(SB)
GLOBL cases<>(SB), RODATA, $16

TEXT ·dispatch(SB), NOSPLIT, $0-16
	MOVQ i+0(FP), AX
	LEAQ cases<>(SB), BX
	JMP (BX)(AX*8)

DATA ·primes+0(SB)/4, $(3<<16 | 2)
DATA ·primes+6(SB)/2, $7
GLOBL ·primes(SB), NOPTR, $8

DATA ·text+0(SB)/8, $mask<>+8(SB)
DATA ·text+8(SB)/8, $3
GLOBL ·text(SB), RODATA, $16
