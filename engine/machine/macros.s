# What the table's rows share.
#
# r13 is the instruction, r12 the top of the operand stack, rbx the address of local 0, and r14 the
# code object. Native code preserves them all. A frame grows down from its arguments:
#
#   arguments | return address | rbp | rbx | r14 | locals | variables | operand stack
#
# The return address of an interpreted caller lies in its bytecode, for which the runtime has lines.
# So tracebacks, `recover` and the collector walk these frames as they do any others. A signal may
# suspend the machine at any instruction, so nothing that is needed ever lies below rsp.

.section .text.entries, "ax"
.globl ENTRIES
ENTRIES: .long start, enter_from_native, resume, tick, HANDLERS

.text

.macro next bytes=0
    movzx eax, byte ptr [r13 + \bytes]
    movzx ecx, byte ptr [r13 + \bytes + 1]
    .if \bytes
    add r13, \bytes
    .endif
    jmp [DISPATCH + 8 * rax]
.endm

# Around a call of native code, which then seems to come from the bytecode.
.macro leave_machine
    push r13
    push rbp
    mov rbp, rsp
    and rsp, -16
.endm

.macro reenter_machine
    leave
    add rsp, 8
.endm

.macro helper function
    leave_machine
    call \function
    reenter_machine
.endm

# The processor faults where the least integer is divided by -1, and Go wraps.
.macro divide a, b
    mov rax, \a
    cmp \b, -1
    je 1f
    cqo
    idiv \b
    jmp 2f
1:  neg rax
    xor edx, edx
2:
.endm

.macro floats operation, a, b
    movq xmm0, \a
    movq xmm1, \b
    \operation xmm0, xmm1
    movq \a, xmm0
.endm

# Equal floats may be zeros of two signs, which their bits tell apart.
.macro extreme operation, tie, a, b
    movq xmm0, \a
    movq xmm1, \b
    ucomisd xmm0, xmm1
    jp 1f
    je 2f
    \operation xmm0, xmm1
    jmp 3f
1:  addsd xmm0, xmm1
    jmp 3f
2:  \tie xmm0, xmm1
3:  movq \a, xmm0
.endm

# These leave in eax the bit of the order that holds.
.macro order less, greater
    mov eax, 2
    mov edx, 1
    cmov\less eax, edx
    mov edx, 4
    cmov\greater eax, edx
.endm

.macro compare a, b, less, greater
    cmp \a, \b
    order \less, \greater
.endm

.macro compare_floats a, b
    movq xmm0, \a
    movq xmm1, \b
    ucomisd xmm0, xmm1
    order b, a
    mov edx, 8
    cmovp eax, edx
.endm

.macro holds result
    test eax, ecx
    setnz al
    movzx \result, al
.endm

.macro link return
    push \return
    push rbp
    mov rbp, rsp
    push rbx
    push r14
.endm

.macro unlink
    mov r13, [rbp + 8]
    mov rbx, [rbp - 8]
    mov r14, [rbp - 16]
    mov rbp, [rbp]
.endm

# Makes a frame for the code object in rdx, below its arguments, and starts it.
.macro start_frame return
    mov eax, [rdx + CODE_PARAMETER_BYTES]
    lea rax, [rsp + rax - 8]
    link \return
    mov rbx, rax
    mov r14, rdx
    mov eax, [rdx + CODE_FRAME_BYTES]
    sub rsp, rax
    mov r13d, [rdx + CODE_START]
    xor r12d, r12d
    next
.endm

.macro enter_frame
    mov eax, [rdx + CODE_NEEDED_BYTES]
    add rax, qword ptr gs:[LOCAL_STACK_LIMIT]
    cmp rsp, rax
    jbe enter_by_stub
    start_frame r13
.endm

# Moves rcx results to where the arguments were.
.macro return_words
    push r12
    mov rdi, rbx
    unlink
    jrcxz 2f
1:  mov rax, [rsp + 8 * rcx - 8]
    mov [rdi], rax
    sub rdi, 8
    dec ecx
    jnz 1b
2:  lea rsp, [rdi + 8]
    pop r12
    next
.endm

.macro return_compiled
    mov eax, [r14 + CODE_CONVENTION]
    mov ecx, [rax + CONVENTION_RESULTS]
    return_words
.endm

# The constant is the routine's address, and then the numbers of its arguments and results.
.macro call_runtime
    lea r15, [r14 + CONSTANTS + 8 * rcx]
    push r12
    movzx eax, byte ptr [r15 + 4]
    lea r12, [rsp + 8 * rax]
    leave_machine
    mov rdi, [r12 - 8]
    mov rsi, [r12 - 16]
    mov rdx, [r12 - 24]
    mov rcx, [r12 - 32]
    mov r8, [r12 - 40]
    mov r9, [r12 - 48]
    mov eax, [r15]
    call rax
    mov rbp, [rbp]
    mov rsp, r12
    mov r12, rax
    cmp byte ptr [r15 + 5], 1
    jne 1f
    next
1:  jb 2f
    push rax
    mov r12, rdx
    next
2:  pop r12
    next
.endm

.macro count_call
    cmp dword ptr [r14 + CODE_TIER + TIER_ENTRY], 0
    jne run_function
    dec dword ptr [r14 + CODE_TIER + TIER_COUNTDOWN]
    js function_is_hot
    next
.endm

.macro count_loop
    lea r15, [r13 - TIER_SIZE]
    and r15, -8
    cmp dword ptr [r15 + TIER_ENTRY], 0
    jne run_loop
    dec dword ptr [r15 + TIER_COUNTDOWN]
    js loop_is_hot
    next
.endm
