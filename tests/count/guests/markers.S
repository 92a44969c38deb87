// Only the calls of `wanted` lie between markers.
#include "assembly.inc"

.macro marker last
  .byte 0x0f, 0x1f, 0x80, 0x72, 0x36, 0x34, \last
.endm

function _start
  call unwanted
  marker 0x5b
  call wanted
  marker 0x5d
  call unwanted
  marker 0x5b
  marker 0x5b
  marker 0x5d
  call wanted
  marker 0x5d
  leave_with 0

function wanted
  nop
  ret

function unwanted
  ret
