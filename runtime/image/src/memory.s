# memmove and memset.
#
# Short lengths take two overlapping accesses from the two ends, with no loop. Every load of such
# a case comes before its first store, so the source may overlap the destination.

.pushsection .text.frameless, "ax"

# Copies rdx > 4 * width bytes, four vectors at a time. The vectors at both ends are loaded first
# and stored last, which lets the loop align its stores and stop early.
.macro copy_long move, v, width
    mov rcx, rdi
    sub rcx, rsi
    cmp rcx, rdx
    jb 3f
    \move \v\()4, [rsi]
    \move \v\()5, [rsi + rdx - \width]
    \move \v\()6, [rsi + rdx - 2 * \width]
    \move \v\()7, [rsi + rdx - 3 * \width]
    \move \v\()8, [rsi + rdx - 4 * \width]
    lea rdx, [rdi + rdx - 4 * \width]
    or rdi, \width - 1
    inc rdi
    neg rcx
    jmp 6f
    .p2align 4
2:  \move \v\()0, [rdi + rcx]
    \move \v\()1, [rdi + rcx + \width]
    \move \v\()2, [rdi + rcx + 2 * \width]
    \move \v\()3, [rdi + rcx + 3 * \width]
    \move [rdi], \v\()0
    \move [rdi + \width], \v\()1
    \move [rdi + 2 * \width], \v\()2
    \move [rdi + 3 * \width], \v\()3
    add rdi, 4 * \width
6:  cmp rdi, rdx
    jb 2b
    \move [rdx + 3 * \width], \v\()5
    \move [rdx + 2 * \width], \v\()6
    \move [rdx + \width], \v\()7
    \move [rdx], \v\()8
    \move [rax], \v\()4
    jmp 5f
    # The destination starts inside the source: go backwards.
3:  \move \v\()4, [rsi + rdx - \width]
    \move \v\()5, [rsi]
    \move \v\()6, [rsi + \width]
    \move \v\()7, [rsi + 2 * \width]
    \move \v\()8, [rsi + 3 * \width]
    lea rdi, [rdi + rdx - 4 * \width - 1]
    and rdi, -\width
    neg rcx
    jmp 7f
    .p2align 4
4:  \move \v\()0, [rdi + rcx + 3 * \width]
    \move \v\()1, [rdi + rcx + 2 * \width]
    \move \v\()2, [rdi + rcx + \width]
    \move \v\()3, [rdi + rcx]
    \move [rdi + 3 * \width], \v\()0
    \move [rdi + 2 * \width], \v\()1
    \move [rdi + \width], \v\()2
    \move [rdi], \v\()3
    sub rdi, 4 * \width
7:  cmp rdi, rax
    ja 4b
    \move [rax], \v\()5
    \move [rax + \width], \v\()6
    \move [rax + 2 * \width], \v\()7
    \move [rax + 3 * \width], \v\()8
    \move [rax + rdx - \width], \v\()4
5:
.endm

.p2align 6
.globl memcpy, memmove
.type memmove, @function
memcpy:
memmove:
    mov rax, rdi
    cmp rdx, 16
    ja .Lcopy_over_16
    cmp edx, 8
    jae .Lcopy_8_to_16
    cmp edx, 4
    jae .Lcopy_4_to_7
    test edx, edx
    jz .Lcopy_done
    movzx ecx, byte ptr [rsi]
    movzx r8d, byte ptr [rsi + rdx - 1]
    mov r9d, edx
    shr r9d, 1
    movzx esi, byte ptr [rsi + r9]
    mov [rdi], cl
    mov [rdi + r9], sil
    mov [rdi + rdx - 1], r8b
.Lcopy_done:
    ret
.Lcopy_4_to_7:
    mov ecx, [rsi]
    mov esi, [rsi + rdx - 4]
    mov [rdi], ecx
    mov [rdi + rdx - 4], esi
    ret
.Lcopy_8_to_16:
    mov rcx, [rsi]
    mov rsi, [rsi + rdx - 8]
    mov [rdi], rcx
    mov [rdi + rdx - 8], rsi
    ret
.Lcopy_over_16:
    movups xmm0, [rsi]
    movups xmm1, [rsi + rdx - 16]
    cmp rdx, 32
    jbe .Lstore_ends_16
    movups xmm2, [rsi + 16]
    movups xmm3, [rsi + rdx - 32]
    cmp rdx, 64
    jbe .Lstore_ends_32
    cmp rdx, 128
    ja .Lcopy_long
    movups xmm4, [rsi + 32]
    movups xmm5, [rsi + 48]
    movups xmm6, [rsi + rdx - 48]
    movups xmm7, [rsi + rdx - 64]
    movups [rdi + 32], xmm4
    movups [rdi + 48], xmm5
    movups [rdi + rdx - 48], xmm6
    movups [rdi + rdx - 64], xmm7
.Lstore_ends_32:
    movups [rdi + 16], xmm2
    movups [rdi + rdx - 32], xmm3
.Lstore_ends_16:
    movups [rdi], xmm0
    movups [rdi + rdx - 16], xmm1
    ret
.Lcopy_long:
    cmp byte ptr [rip + {has_avx2}], 0
    je .Lcopy_sse2
    cmp rdx, 4096
    jb .Lcopy_avx2
    # The string instruction is fastest for long blocks that do not overlap.
    lea rcx, [rdi + rdx]
    sub rcx, rsi
    lea r8, [rdx + rdx]
    cmp rcx, r8
    jb .Lcopy_avx2
    mov rcx, rdx
    rep movsb
    ret
.Lcopy_avx2:
    copy_long vmovups, ymm, 32
    vzeroupper
    ret
.Lcopy_sse2:
    copy_long movups, xmm, 16
    ret
.size memmove, . - memmove

.p2align 6
.globl memset, memclr
.type memclr, @function
memclr:
    mov rdx, rsi
    xor esi, esi
memset:
    mov rax, rdi
    movzx esi, sil
    movabs rcx, 0x0101010101010101
    imul rsi, rcx
    cmp rdx, 16
    ja .Lfill_over_16
    cmp edx, 8
    jae .Lfill_8_to_16
    cmp edx, 4
    jae .Lfill_4_to_7
    test edx, edx
    jz .Lfill_done
    mov [rdi], sil
    mov [rdi + rdx - 1], sil
    shr edx, 1
    mov [rdi + rdx], sil
.Lfill_done:
    ret
.Lfill_4_to_7:
    mov [rdi], esi
    mov [rdi + rdx - 4], esi
    ret
.Lfill_8_to_16:
    mov [rdi], rsi
    mov [rdi + rdx - 8], rsi
    ret
.Lfill_over_16:
    movq xmm0, rsi
    punpcklqdq xmm0, xmm0
    cmp rdx, 128
    ja .Lfill_long
    movups [rdi], xmm0
    movups [rdi + rdx - 16], xmm0
    cmp edx, 32
    jbe .Lfill_done
    movups [rdi + 16], xmm0
    movups [rdi + rdx - 32], xmm0
    cmp edx, 64
    jbe .Lfill_done
    movups [rdi + 32], xmm0
    movups [rdi + 48], xmm0
    movups [rdi + rdx - 64], xmm0
    movups [rdi + rdx - 48], xmm0
    ret
.Lfill_long:
    cmp rdx, 2048
    jae .Lfill_string
    cmp byte ptr [rip + {has_avx2}], 0
    je .Lfill_string
    vpbroadcastq ymm0, xmm0
    lea rdx, [rdi + rdx - 128]
    vmovups [rdi], ymm0
    or rdi, 31
    inc rdi
    jmp 3f
    .p2align 4
2:  vmovups [rdi], ymm0
    vmovups [rdi + 32], ymm0
    vmovups [rdi + 64], ymm0
    vmovups [rdi + 96], ymm0
    sub rdi, -128
3:  cmp rdi, rdx
    jb 2b
    vmovups [rdx], ymm0
    vmovups [rdx + 32], ymm0
    vmovups [rdx + 64], ymm0
    vmovups [rdx + 96], ymm0
    vzeroupper
    ret
.Lfill_string:
    mov rcx, rdx
    xchg rax, rsi
    rep stosb
    mov rax, rsi
    ret
.size memclr, . - memclr

.popsection
