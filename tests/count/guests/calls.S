// Enters and leaves functions in every way there is.
#include "assembly.inc"

function _start
  call outer
  call leaf
  mov $3, %edi
  call recursive
  mov $1000, %ecx
  call ping
  call catcher
  call falls
  leave_with 0

function leaf
  ret

function outer
  call leaf
  call leaf
  jmp tail

function tail
  nop
  ret

function recursive
  dec %edi
  jz 1f
  call recursive
1:ret

function ping
  dec %ecx
  jnz pong
  ret

function pong
  jmp ping

// As setjmp and longjmp do.
function catcher
  mov %rsp, %rbx
  call middle
landing:
  nop
  ret

function middle
  call thrower

function thrower
  mov %rbx, %rsp
  jmp landing

function falls
  nop

function fallen_into
  ret
