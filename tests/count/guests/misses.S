// Walks through 64 KiB twice: too much for the first-level cache, but not for the last.
#include "assembly.inc"

function _start
  call first
  call second
  leave_with 0

.macro walk
  lea data(%rip), %rax
  mov $1024, %ecx
1:mov (%rax), %rdx
  add $64, %rax
  dec %ecx
  jnz 1b
  ret
.endm

.balign 64
function first
  walk

.balign 64
function second
  walk

.bss
.balign 4096
data: .zero 65536
