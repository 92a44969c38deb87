// Each function shows how one kind of instruction counts. All of them end with a RET: one load and one branch.
#include "assembly.inc"

function _start
  call loop
  call memory
  call strings
  call vectors
  call long_string
  leave_with 0

function loop
  mov $100000, %ecx
again:
  nop
  dec %ecx
  jnz again
  ret

function memory
  mov data(%rip), %rax    // A load.
  mov %rax, data(%rip)    // A store.
  addq $1, data(%rip)     // Both.
  push data(%rip)         // Both.
  pop %rax                // A load.
  lea data(%rip), %rax    // Neither, like the next two.
  nopl (%rax)
  prefetcht0 (%rax)
  mov (%eax), %ecx        // A load, through a short address.
  ret

function strings
  lea data(%rip), %rsi
  lea data+4096(%rip), %rdi
  mov $100, %ecx
  rep movsb               // 100 elements.
  rep stosq               // None.
  movsq                   // Not repeated.
  mov $1, %al
  lea data(%rip), %rdi
  mov $50, %ecx
  repne scasb             // The first element matches.
  ret

function vectors
  lea data(%rip), %rax
  vpxor %ymm1, %ymm1, %ymm1
  vpcmpeqd %xmm2, %xmm2, %xmm2
  vpgatherdd %ymm2, (%rax,%ymm1,4), %ymm0  // Four of its eight lanes are chosen.
  ret

// Long enough for the emulator to pause within it.
function long_string
  lea data+8192(%rip), %rdi
  mov $100000, %ecx
  mov $1, %al
  repne scasb
  ret

.bss
data: .zero 200000
