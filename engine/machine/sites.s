# The adaptive instructions. A family says how to get a key (in rsi), how to look its answer up
# (into rdx) and how to use that. The site is in r15. A cache only saves the looking up.

.macro find_site
    lea r15, [r13 - SITE_SIZE]
    and r15, -8
.endm

.macro generic family
    find_site
    \family\()_key
    dec dword ptr [r15 + SITE_COUNTDOWN]
    js learn_\family
    \family\()_look_up
    \family\()_use
.endm

.macro cached family, ways
    find_site
    \family\()_key
    .set way, 0
    .rept \ways
    mov rdx, [r15 + SITE_ENTRIES + 8 * way]
    mov eax, edx
    cmp rax, rsi
    .if way + 1 - \ways
    je 8f
    .endif
    .set way, way + 1
    .endr
    jne learn_\family
8:  shr rdx, 32
    \family\()_use
.endm

.macro learner family, head
learn_\family:
    \family\()_look_up
    push rcx
    push rsi
    push rdx
    lea rdi, [r13 - 2 * SITE_UNITS - 2]
    mov ecx, OFFSET \head
    helper learn
    pop rdx
    pop rsi
    pop rcx
    \family\()_use
.endm

# The answer for a call is a code object. What has none is called as native code, and not cached.
.macro code_object
    cmp rax, OFFSET STUBS
    jb call_unknown
    cmp rax, [STUBS_END]
    jae call_unknown
    mov edx, [rax + STUB_CODE_OFFSET]
.endm

.macro method_key
    mov rsi, r12
.endm
.macro method_look_up
    mov rax, [rsi + ITAB_METHODS + 8 * rcx]
    code_object
.endm
.macro method_use
    enter_frame
.endm

.macro value_key
    push r12
    mov rsi, [rsp + 8 * rcx - 8]
    mov rsi, [rsi]
.endm
.macro value_look_up
    mov rax, rsi
    code_object
.endm
.macro value_use
    enter_frame
.endm

call_unknown:
    mov edx, [r15 + SITE_DETAIL]
    jmp call_native

# The descriptor of a type word that is not nil.
.macro dynamic_type register
    jrcxz 7f
    mov \register, [\register + ITAB_TY]
7:
.endm

.macro methods_key
    mov rsi, r12
.endm
.macro methods_look_up
    xor edx, edx
    test rsi, rsi
    jz 6f
    dynamic_type rsi
    mov edi, [r15 + SITE_DETAIL]
    helper [RT_FIND_ITAB]
    mov rdx, rax
    mov rsi, r12
6:
.endm
.macro methods_use
    mov r12, rdx
    next
.endm

# Values of two types differ, and nil equals nil. Of the rest, pointers are compared here, with an
# answer of zero, and others by the runtime, which takes the descriptor.
.macro equal_key
    mov rsi, [rsp]
    cmp rsi, [rsp + 16]
    jne decide_equal
    test rsi, rsi
    jz decide_equal
.endm
.macro equal_look_up
    mov rdx, rsi
    dynamic_type rdx
    movzx eax, byte ptr [rdx + TYPE_FLAGS]
    not eax
    and eax, OFFSET PLAIN_POINTER
    cmovz rdx, rax
.endm
.macro equal_use
    test rdx, rdx
    jnz equal_by_runtime
    cmp r12, [rsp + 8]
    jmp decide_equal
.endm

equal_by_runtime:
    mov rdi, rdx
    mov rsi, [rsp + 8]
    mov rcx, r12
    helper [RT_ANY_EQUAL]
    cmp al, 1
decide_equal:
    sete al
    movzx r12d, al
    add rsp, 24
    next

learner method, OP_CALL_METHOD
learner value, OP_CALL_VALUE
learner methods, OP_FIND_METHODS
learner equal, OP_EQUAL_INTERFACES
