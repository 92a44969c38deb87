// Typical loops, which the tests compile and never run. Each lies between its name and a UD2.
  .intel_syntax noprefix
  .globl _start
_start:

  .ascii "<integers>"
  push rbp
  push rbx
  sub rsp, 24
  mov rbx, [rdi + 8]
  xor ebp, ebp
1:
  movzx eax, byte ptr [rsi + rbp]
  imul edx, edx, 31
  add edx, eax
  mov ecx, edx
  shr ecx, 7
  and ecx, 0x3ff
  lea r8, [rbx + rcx * 8]
  cmp al, ' '
  cmove edx, ebp
  mov r9, [r8]
  test r9, r9
  je 2f
  add dword ptr [r9 + 16], 1
  mov [rsp + 8], r9
  inc rbp
  cmp rbp, [rdi]
  jb 1b
2:
  call [rdi + 16]
  add rsp, 24
  pop rbx
  pop rbp
  ret
  ud2

  .ascii "<vectors>"
  vmovd xmm0, esi
  vpbroadcastb ymm0, xmm0
1:
  vmovdqu ymm1, [rdi]
  vpcmpeqb ymm2, ymm1, ymm0
  vpmovmskb eax, ymm2
  test eax, eax
  jnz 2f
  movdqu xmm3, [rdx]
  pshufd xmm4, xmm3, 0x4e
  paddd xmm3, xmm4
  punpcklwd xmm3, xmm5
  psrld xmm3, 3
  movups [rdx], xmm3
  add rdi, 32
  jmp 1b
2:
  ud2

  .ascii "<floats>"
1:
  movsd xmm0, [rdi]
  subsd xmm0, [rsi]
  movapd xmm1, xmm0
  mulsd xmm1, xmm0
  addsd xmm1, xmm2
  sqrtsd xmm3, xmm1
  divsd xmm0, xmm3
  vfmadd231sd xmm4, xmm0, xmm5
  mulps xmm6, [rdx]
  add rdi, 8
  comisd xmm4, xmm1
  ja 1b
  ud2
