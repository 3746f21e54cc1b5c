# The rare paths of instructions.

# A check of the kind in ecx has failed, with the operands rax and rdx.
fail:
    mov edi, ecx
    mov rsi, rax
    helper [RT_PANIC_CHECK]

grow:
    mov rdi, [r14 + CONSTANTS + 8 * rcx]
    mov rsi, [rsp + 16]
    mov rdx, [rsp + 8]
    mov rcx, [rsp]
    mov r8, r12
    helper [RT_GROW_SLICE]
    add rsp, 8
    add [rsp], r12
    mov [rsp + 8], rax
    mov r12, rdx
    next

decode:
    pop rsi
    mov rdi, [rsp]
    mov rdx, r12
    helper [RT_DECODE_RUNE]
    mov [rsp], rax
    mov r12, rdx
    next

# The routine returns a second time after a recovery, when the operand stack has long been
# overwritten. So the record that tracebacks follow lies in the two locals after the link.
enter_defers:
    mov [rbp - 24], r13
    mov [rbp - 32], rbp
    sub rbp, 32
    mov rdi, r12
    mov r15, rsp
    and rsp, -16
    call [RT_DEFER_ENTER]
    mov rsp, r15
    add rbp, 32
    mov r12, rax
    next

# The stack holds the address, the expected value and the operand.
.macro update word, old, new, operand
    mov \old, [rdi]
1:  mov \new, \operand
    cmp ecx, 2
    jb 3f
    ja 2f
    add \new, \old
    jmp 3f
2:  or \new, \old
    cmp ecx, 3
    ja 3f
    mov \new, \operand
    and \new, \old
3:  cmp ecx, 1
    cmove \old, \word
    lock cmpxchg [rdi], \new
    je 4f
    cmp ecx, 1
    jne 1b
4:  mov r12, rax
    next
.endm

atomic:
    pop rsi
    pop rdi
    test rdi, rdi
    jz 6f
    shr ecx
    jc 5f
    update rsi, rax, rdx, r12
5:  update esi, eax, edx, r12d
6:  mov ecx, OFFSET CHECK_NIL
    jmp fail

# Converts rax into xmm0. A number with no sign may be too large, so half of it is converted, with
# its lowest bit kept for the rounding.
round_integer:
    test ecx, 1
    jz 1f
    test rax, rax
    jns 1f
    mov edx, eax
    and edx, 1
    shr rax
    or rax, rdx
    or ecx, 4
1:  test ecx, 2
    jnz 3f
    cvtsi2sd xmm0, rax
    test ecx, 4
    jz 2f
    addsd xmm0, xmm0
2:  ret
3:  cvtsi2ss xmm0, rax
    test ecx, 4
    jz 2b
    addss xmm0, xmm0
    ret

# Converts xmm0 into rax, as `ir::eval` does.
truncate_float:
    cvttsd2si eax, xmm0
    dec ecx
    jz 1f
    cvttsd2si rax, xmm0
    mov rdx, 0x43e0000000000000
    movq xmm1, rdx
    ucomisd xmm1, xmm0
    ja 1f
    subsd xmm0, xmm1
    cvttsd2si rax, xmm0
    bts rax, 63
1:  ret
