// Blocks that do not run to their end: one faults, one rewrites itself, and the last kills a forked child.
#include "assembly.inc"

function _start
  mov $11, %edi
  lea action(%rip), %rsi
  xor %edx, %edx
  mov $8, %r10d
  kernel 13               // rt_sigaction
  call faults
  call rewrites
  call forks
  leave_with 7

function faults
  xor %eax, %eax
  nop
  mov (%rax), %eax        // The handler skips it, so it never counts.
  nop
  ret

function handler
  addq $2, 168(%rdx)      // The saved rip.
  ret

function restorer
  kernel 15

function rewrites
  lea _start(%rip), %rdi
  and $-4096, %rdi
  mov $4096, %esi
  mov $7, %edx
  kernel 10               // mprotect
  movw $0x9090, 1f(%rip)
1:jmp 2f                  // Two NOPs by now.
2:ret

function forks
  kernel 57
  test %eax, %eax
  jz 1f
  ret
1:nop
  ud2

.data
action: .quad handler, 0x04000004, restorer, 0
