// A name that would be markup, or two names, if it were not escaped.
#include "assembly.inc"

function _start
  call 1f
  leave_with 0

.type "<script>&;", @function
"<script>&;":
1:ret
