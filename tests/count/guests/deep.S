// Two functions that call each other, 200,000 deep.
#include "assembly.inc"

function _start
  mov $100000, %ecx
  call even
  leave_with 0

function even
  call odd
  ret

function odd
  dec %ecx
  jz 1f
  call even
1:ret
