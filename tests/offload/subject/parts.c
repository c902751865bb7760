// Functions that a compiler has split, with an unwind entry for each part, and no name once
// stripped.
#include <stdio.h>

void through_red_zone(int* out, long n, int first);
void past_the_entry(int* out, long n, int first);

asm(".text\n"
    "through_red_zone: .cfi_startproc\n"
    "  mov %edx, -8(%rsp)\n"
    "  jmp 1f\n"
    "  .cfi_endproc\n"
    "1: .cfi_startproc\n"
    "  mov $0, %ecx\n"
    "2: mov -8(%rsp), %eax\n"
    "  add %ecx, %eax\n"
    "  mov %eax, (%rdi, %rcx, 4)\n"
    "  inc %rcx\n"
    "  cmp %rsi, %rcx\n"
    "  jne 2b\n"
    "  ret\n"
    "  .cfi_endproc\n"

    "past_the_entry: .cfi_startproc\n"
    "  test %edx, %edx\n"
    "  jns 4f\n"
    "  jmp 3f\n"
    "  .cfi_endproc\n"
    "3: .cfi_startproc\n"
    "  xor %edx, %edx\n"
    "4: mov $0, %ecx\n"
    "5: lea (%rdx, %rcx), %eax\n"
    "  mov %eax, (%rdi, %rcx, 4)\n"
    "  inc %rcx\n"
    "  cmp %rsi, %rcx\n"
    "  jne 5b\n"
    "  ret\n"
    "  .cfi_endproc\n");

int main(void) {
  static int out[1000];
  through_red_zone(out, 1000, 7);
  printf("%d %d\n", out[0], out[999]);
  for (int first = -5; first <= 5; first += 10) {
    past_the_entry(out, 1000, first);
    printf("%d %d\n", out[0], out[999]);
  }
}
