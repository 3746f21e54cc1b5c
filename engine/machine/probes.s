# What watches a run for its pages: the record of steps, and the timing of calls.

# While steps are recorded, every opcode leads here first.
.globl STEP
STEP:
    push r12
    mov rdx, rsp
    push rax
    push rcx
    mov rdi, r13
    mov rsi, rbx
    mov ecx, eax
    helper record_step
    pop rcx
    pop rax
    pop r12
    jmp [HANDLERS + 8 * rax]

# The stamp is the last word of the frame.
.macro find_stamp
    mov eax, [r14 + CODE_FRAME_BYTES]
    lea rsi, [rbp - 16]
    sub rsi, rax
.endm

.macro end_timing is_compiled
    find_stamp
    mov rsi, [rsi]
    test rsi, rsi
    jz 9f
    mov rdi, r14
    mov edx, \is_compiled
    helper stop_timing
9:
.endm

probe:
    cmp ecx, OFFSET PROBE_CALL
    je 1f
    ja 3f
    helper start_recording
    next
1:  find_stamp
    mov qword ptr [rsi], 0
    mov eax, [r14 + CODE_TIMER]
    dec dword ptr [rax + TIMER_COUNTDOWN]
    jns 2f
    mov rdi, r14
    helper start_timing
2:  next
3:  end_timing 0
    next

timed_return:
    end_timing 1
    return_compiled
