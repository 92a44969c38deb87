// Checks a hand-made ELF file with no sections and one writable, executable segment: entry state, zeroed bss tail, and
// syscall register rules.
#define BASE 0x10000
#define CHECK(text) call verdict; .asciz text
        .globl _start
        .text
file:   .byte 0x7f, 'E', 'L', 'F', 2, 1, 1, 0
        .quad 0
        .short 2, 62
        .long 1
        .quad BASE + _start - file, phdr - file, 0
        .long 0
        .short 64, 56, 1, 0, 0, 0
phdr:   .long 1, 7
        .quad 0, BASE, BASE, tail - file, 0x3000, 0x1000

// Prints the text after the call, then "yes" if ZF was set and "no" if not.
verdict:
        lea no(%rip), %rbx
        jnz 1f
        lea yes(%rip), %rbx
1:      pop %rsi
        call print
        push %rsi
        mov %rbx, %rsi
print:  xor %edx, %edx
2:      inc %edx
        cmpb $0, (%rsi,%rdx)
        jne 2b
        mov $1, %eax
        mov %eax, %edi
        syscall
        lea 1(%rsi,%rdx), %rsi
        ret
yes:    .asciz ": yes\n"
no:     .asciz ": no\n"

_start:
        .irp r, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        or %\r, %rax
        .endr
        CHECK("general registers start at zero")
        test $15, %spl
        CHECK("stack is 16-byte aligned")
        cmpq $1, (%rsp)
        CHECK("argc is 1")
        stmxcsr -8(%rsp)
        cmpl $0x1f80, -8(%rsp)
        CHECK("mxcsr is 0x1f80")
        fnstcw -8(%rsp)
        cmpw $0x37f, -8(%rsp)
        CHECK("x87 control word is 0x37f")
        lea tail(%rip), %rdi
        mov $0x3000 - (tail - file), %ecx
        xor %eax, %eax
        repe scasb
        CHECK("bss is zero although the file has more bytes")
        movb $9, 3f+1(%rip)
3:      mov $1, %al
        cmp $9, %al
        CHECK("the segment is writable and executable")
        mov $9999, %eax
        syscall
4:      lea 4b(%rip), %r12
        sub %rcx, %r12
        cmp $-38, %rax
        CHECK("unknown syscall returns -ENOSYS")
        test %r12, %r12
        CHECK("syscall leaves the return address in rcx")
        mov $60, %eax
        mov $0x12a, %edi
        syscall
tail:   .fill 64, 1, 0xee
