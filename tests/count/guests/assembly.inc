// What the assembly programs share.
.macro function name
  .globl \name
  .type \name, @function
\name:
.endm

// Two instructions, with a syscall.
.macro kernel number
  mov $\number, %eax
  syscall
.endm

// Three instructions, with a syscall.
.macro leave_with status
  mov $\status, %edi
  kernel 231
.endm

.section .note.GNU-stack, "", @progbits
.text
