# Calls between the interpreter and native code. A `Convention` says where each word goes, as an
# index into a block of eight integer registers, eight float registers and then words in memory.

.macro floats_to block
    .irp n, 0,1,2,3,4,5,6,7
    movq qword ptr [\block + 64 + 8 * \n], xmm\n
    .endr
.endm

.macro floats_from block
    .irp n, 0,1,2,3,4,5,6,7
    movq xmm\n, qword ptr [\block + 64 + 8 * \n]
    .endr
.endm

.macro preserve
    push rbp
    mov rbp, rsp
    .irp register, rbx,r12,r13,r14,r15
    push \register
    .endr
.endm

.macro restore
    mov rbx, [rbp - 8]
    mov r12, [rbp - 16]
    mov r13, [rbp - 24]
    mov r14, [rbp - 32]
    mov r15, [rbp - 40]
.endm

# Native code leaves anything above a narrow value. This extends rax, as the place at rsi says.
.macro extend
    movzx ecx, word ptr [rsi + PLACE_UNUSED_BITS]
    shl rax, cl
    mov rdx, rax
    shr rax, cl
    sar rdx, cl
    cmp word ptr [rsi + PLACE_IS_SIGNED], 0
    cmovne rax, rdx
.endm

# Where the stack runs out, the call goes through the stub, whose check can change segments.
enter_by_stub:
    mov eax, [rdx + CODE_INTERPRETER]
    mov edx, [rdx + CODE_CONVENTION]

# Calls rax by the convention in rdx. All arguments are on the stack, and the results replace them.
call_native:
    push r13
    push rbp
    mov rbp, rsp
    mov r11, rax
    mov r15, rdx
    mov eax, [r15 + CONVENTION_ALL_BYTES]
    sub rsp, rax
    and rsp, -16
    mov eax, [r15 + CONVENTION_RESULT_BYTES]
    mov r12, rbp
    sub r12, rax
    lea rdx, [r12 + 128]
    mov eax, [r15 + CONVENTION_AREA]
    mov [rsp + 8 * rax], rdx
    lea rsi, [r15 + CONVENTION_SIZE]
    mov ecx, [r15 + CONVENTION_ARGUMENTS]
    jrcxz 2f
1:  mov eax, [rsi + PLACE_INDEX]
    mov rdx, [rbp + 8 + 8 * rcx]
    mov [rsp + 8 * rax], rdx
    add rsi, OFFSET PLACE_SIZE
    dec ecx
    jnz 1b
2:  floats_from rsp
    .irp register, rdi,rsi,rdx,rcx,r8,r9
    pop \register
    .endr
    add rsp, 80
    call r11
    .set at, 0
    .irp register, rax,rcx,rdx,rsi,rdi,r8,r9,r10
    mov [r12 + at], \register
    .set at, at + 8
    .endr
    floats_to r12
    mov eax, [r15 + CONVENTION_ARGUMENTS]
    lea rsi, [r15 + CONVENTION_SIZE + 8 * rax]
    lea rdi, [rbp + 16 + 8 * rax]
    mov rbp, [rbp]
    mov r8d, [r15 + CONVENTION_RESULTS]
    jmp 4f
3:  mov eax, [rsi + PLACE_INDEX]
    mov rax, [r12 + 8 * rax]
    extend
    sub rdi, 8
    mov [rdi], rax
    add rsi, OFFSET PLACE_SIZE
4:  dec r8d
    jns 3b
    mov rsp, rdi
    pop r12
    next

# A stub comes here with its code object in r11. The block of registers lies at rbp - 176, and the
# address of the result area just above it.
.set BLOCK, 176

# The address in rax of the word with the index in eax, where those in memory start at `memory`.
.macro locate memory
    lea rdx, [\memory + 8 * rax - 128]
    cmp eax, 16
    lea rax, [rbp + 8 * rax - BLOCK]
    cmovae rax, rdx
.endm

enter_from_native:
    preserve
    sub rsp, 136
    .set at, 0
    .irp register, rdi,rsi,rdx,rcx,r8,r9
    mov [rsp + at], \register
    .set at, at + 8
    .endr
    floats_to rsp
    mov r14, r11
    mov r15d, [r14 + CODE_CONVENTION]
    lea rdi, [rbp + 16]
    mov eax, [r15 + CONVENTION_AREA]
    locate rdi
    mov rax, [rax]
    mov [rbp - 48], rax
    lea rsi, [r15 + CONVENTION_SIZE]
    mov r8d, [r15 + CONVENTION_ARGUMENTS]
    jmp 2f
1:  mov eax, [rsi + PLACE_INDEX]
    locate rdi
    mov rax, [rax]
    extend
    push rax
    add rsi, OFFSET PLACE_SIZE
2:  dec r8d
    jns 1b
    mov rdx, r14
    mov r13d, OFFSET to_native
    start_frame r13

return_to_native:
    push r12
    mov r15d, [r14 + CODE_CONVENTION]
    mov eax, [r15 + CONVENTION_ARGUMENTS]
    lea rsi, [r15 + CONVENTION_SIZE + 8 * rax]
    mov rdi, [rbp - 48]
    mov ecx, [r15 + CONVENTION_RESULTS]
    jrcxz 2f
1:  mov eax, [rsi + PLACE_INDEX]
    locate rdi
    mov rdx, [rsp + 8 * rcx - 8]
    mov [rax], rdx
    add rsi, OFFSET PLACE_SIZE
    dec ecx
    jnz 1b
2:  mov r11d, [r15 + CONVENTION_POPPED_BYTES]
    lea rsp, [rbp - BLOCK]
    floats_from rsp
    .irp register, rax,rcx,rdx,rsi,rdi,r8,r9,r10
    pop \register
    .endr
    restore
    test r11d, r11d
    jnz 3f
    leave
    ret
# The callee pops its arguments, here by moving the return address over the last of them.
3:  lea r11, [rbp + r11 + 8]
    push qword ptr [rbp + 8]
    pop qword ptr [r11]
    mov rbp, [rbp]
    mov rsp, r11
    ret

function_is_hot:
    mov rdi, r14
    lea rsi, [r14 + CODE_TIER]
    helper is_hot
    test eax, eax
    jnz run_function
    next

# Another thread may discard the code at any time, so its address is read only once.
run_function:
    mov eax, [r14 + CODE_TIER + TIER_ENTRY]
    test eax, eax
    jz 3f
    push r12
    mov edx, [r14 + CODE_CONVENTION]
    mov ecx, [rdx + CONVENTION_ARGUMENTS]
    mov rsi, rbx
    jrcxz 2f
1:  push qword ptr [rsi]
    sub rsi, 8
    dec ecx
    jnz 1b
# The interpreter's frame is now only a shell, and this address hides it from tracebacks.
2:  mov r13d, OFFSET from_compiled
    jmp call_native
3:  next

loop_is_hot:
    mov rdi, r14
    mov rsi, r15
    helper is_hot
    test eax, eax
    jnz run_loop
    next

# A function that keeps coming here had better be compiled whole, so its own count runs out sooner.
# One that has been called only once may never be called again.
run_loop:
    mov eax, [r15 + TIER_ENTRY]
    test eax, eax
    jz 1f
    mov edx, [THRESHOLD]
    sub edx, 2
    cmp [r14 + CODE_TIER + TIER_COUNTDOWN], edx
    jge 2f
    sar dword ptr [r14 + CODE_TIER + TIER_COUNTDOWN], 6
2:  push r12
    push rbx
    mov edx, [r14 + CODE_LOOP_CONVENTION]
    mov r13d, OFFSET from_compiled
    jmp call_native
1:  next

# Compiled code calls this where a guard has failed, with a `Resumption`. It builds the frame that
# the interpreter would have had, and runs the rest of the call there.
resume:
    preserve
    push rdi
    mov r15, rdi
    call guard_failed
    mov r14, [r15 + RESUMPTION_CODE]
    mov eax, [r14 + CODE_PARAMETER_BYTES]
    lea rbx, [rsp - 8]
    sub rsp, rax
    mov r13d, OFFSET to_guard
    link r13
    mov eax, [r14 + CODE_FRAME_BYTES]
    mov rdx, [r15 + RESUMPTION_STACK_DEPTH]
    lea rax, [rax + 8 * rdx + 8]
    sub rsp, rax
    cmp dword ptr [r14 + CODE_TIMER], 0
    je 3f
    find_stamp
    mov qword ptr [rsi], 0
3:  lea rsi, [r15 + RESUMPTION_SIZE]
    mov rcx, [r15 + RESUMPTION_PAIRS]
    jrcxz 2f
1:  mov rax, [rsi]
    mov rdx, [rsi + 8]
    neg rax
    mov [rbx + 8 * rax], rdx
    add rsi, 16
    dec ecx
    jnz 1b
2:  mov r13, [r15 + RESUMPTION_INSTRUCTION]
    pop r12
    next

return_to_guard:
    push r12
    mov eax, [r14 + CODE_CONVENTION]
    mov ecx, [rax + CONVENTION_RESULTS]
    mov rdi, [rbp - 48]
    jrcxz 2f
1:  mov rax, [rsp + 8 * rcx - 8]
    mov [rdi], rax
    add rdi, 8
    dec ecx
    jnz 1b
2:  restore
    leave
    ret

# Bytecode for frames to return to.
to_native: .byte OP_RETURN_TO_NATIVE, 0
to_guard: .byte OP_RETURN_TO_GUARD, 0
from_compiled: .byte OP_RETURN_COMPILED, 0
