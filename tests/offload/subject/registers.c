// Calls a function that uses only rax, rdi and rsi, with a value in every other register, and
// prints what they hold afterwards. It is linked with no library of its own.
#include <stdio.h>

struct machine {
  unsigned long general[12];
  unsigned char vectors[32][64];
};

// The vectors are of 64 bytes if `wide`, and else of 32.
void call_with(struct machine* machine, long* values, long wide);

__asm__(
    "  .text\n"
    "  .type add_one, @function\n"
    "add_one:\n"
    "  xor %eax, %eax\n"
    "1:addq $1, (%rdi,%rax,8)\n"
    "  add $1, %rax\n"
    "  cmp %rsi, %rax\n"
    "  jne 1b\n"
    "  ret\n"
    "  .size add_one, . - add_one\n"

    "  .macro move_all loads\n"
    "  .set at, 0\n"
    "  .irp name, rbx, rcx, rdx, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "  .if \\loads; mov at(%rax), %\\name; .else; mov %\\name, at(%rax); .endif\n"
    "  .set at, at + 8\n"
    "  .endr\n"
    "  cmpq $0, (%rsp)\n"
    "  je 2f\n"
    "  .irp n, "
    "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    "  .if \\loads; vmovups at+64*\\n(%rax), %zmm\\n; .else; vmovups %zmm\\n, at+64*\\n(%rax); "
    ".endif\n"
    "  .endr\n"
    "  jmp 3f\n"
    "2:.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
    "  .if \\loads; vmovups at+64*\\n(%rax), %ymm\\n; .else; vmovups %ymm\\n, at+64*\\n(%rax); "
    ".endif\n"
    "  .endr\n"
    "3:\n"
    "  .endm\n"

    "call_with:\n"
    "  .irp name, rbx, rbp, r12, r13, r14, r15, rdi, rdx; push %\\name; .endr\n"
    "  mov %rdi, %rax\n"
    "  mov %rsi, %rdi\n"
    "  mov $1000, %esi\n"
    "  move_all 1\n"
    "  call add_one\n"
    "  mov %rax, 8000(%rdi)\n"
    "  mov %rsi, 8008(%rdi)\n"
    "  mov 8(%rsp), %rax\n"
    "  move_all 0\n"
    "  .irp name, rdx, rdi, r15, r14, r13, r12, rbp, rbx; pop %\\name; .endr\n"
    "  ret\n");

int main(void) {
  static struct machine machine;
  static long values[1002];
  unsigned char* bytes = (unsigned char*)&machine;
  for (size_t i = 0; i < sizeof machine; i++) bytes[i] = i % 251 + 1;
  call_with(&machine, values, __builtin_cpu_supports("avx512f"));
  for (size_t i = 0; i < sizeof machine; i++) printf("%02x", bytes[i]);
  printf("\n%ld %ld %ld\n", values[999], values[1000], values[1001]);
  return 0;
}
