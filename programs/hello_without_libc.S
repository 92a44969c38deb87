// The least that a program can be. Linux jumps to _start with nothing set up but the stack, and there is nobody to
// return to: the program asks for everything, its own end included, with the syscall instruction.
// The call's number goes in rax, and its arguments in rdi, rsi and rdx.
        .text
        .globl  _start
_start: mov     $1, %eax                // write(
        mov     $1, %edi                //   standard output,
        lea     message(%rip), %rsi     //   message,
        mov     $end - message, %edx    //   its length)
        syscall

        mov     $60, %eax               // exit(
        xor     %edi, %edi              //   0)
        syscall

        .section .rodata
message:
        .ascii  "Hello from _start\n"
end:

        .section .note.GNU-stack, "", @progbits  // The stack need not be executable.
