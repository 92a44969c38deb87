// Every shape of memory access, without a C library, for comparison with Lackey. Valgrind drops a load whose value is
// never used, so all of them reach rbx or the flags.
        .globl  _start
_start: lea     first(%rip), %rsi
        mov     (%rsi), %rbx
        addb    $1, counter(%rip)
        add     counter(%rip), %ebx
        push    %rbx
        pushq   8(%rsi)
        call    leaf
        pop     %rax
        add     %rax, %rbx
        popq    counter(%rip)
        nopl    0(%rax)
        lock addl $2, counter(%rip)
        xchg    %ebx, counter(%rip)
        movups  (%rsi), %xmm0
        movups  %xmm0, second(%rip)
        lea     second(%rip), %rdi
        mov     $3, %ecx
        rep movsw
        rep stosb
        mov     $4, %ecx
        repe cmpsb
        mov     $2, %ecx
        std
        rep stosq
        cld
        mov     $3, %ecx
again:  incl    counter(%rip)
        loop    again
        mov     $60, %eax
        xor     %edi, %edi
        syscall

leaf:   ret

        .data
first:  .ascii  "abcdefghijklmnop"
counter:
        .quad   0x1234
second: .fill   32
        .section .note.GNU-stack, "", @progbits
