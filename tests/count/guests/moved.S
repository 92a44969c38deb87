// Moves its stack in the middle of two calls, as Go does when one grows.
#include "assembly.inc"

function _start
  call outer
  nop
  leave_with 0

function outer
  call inner
  ret

function inner
  pop %rax
  pop %rcx
  sub $4096, %rsp
  push %rcx
  push %rax
  ret
