#include "client/offload/preload/system.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <ctime>

// The compiler assumes that these two exist.
asm(R"(
  .text
  .globl memcpy, memset
  .hidden memcpy, memset
memcpy:
  mov %rdi, %rax
  mov %rdx, %rcx
  rep movsb
  ret
memset:
  mov %rdi, %r8
  mov %esi, %eax
  mov %rdx, %rcx
  rep stosb
  mov %r8, %rax
  ret
)");

namespace hearth::offload::preload {

File File::Open(const char* path) {
  return File(System(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC));
}

void File::Reset(int number) {
  if (is_open()) System(SYS_close, number_);
  number_ = number;
}

uint64_t MapZeros(uint64_t bytes, uint64_t hint) {
  const int64_t address =
      System(SYS_mmap, hint, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return address < 0 ? 0 : address;
}

uint64_t MapFile(const File& file, uint64_t bytes, int protection) {
  const int64_t address = System(SYS_mmap, 0, bytes, protection, MAP_SHARED, file.number(), 0);
  return address < 0 ? 0 : address;
}

// The cheapest call that reads a word: it fetches the new mask before it rejects the first
// argument.
bool IsReadable(uint64_t address) {
  return System(SYS_rt_sigprocmask, -1, address & ~uint64_t{7}, 0, sizeof(uint64_t)) == -EINVAL;
}

int64_t Nanos() {
  timespec now{};
  System(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

SignalsBlocked::SignalsBlocked() {
  const uint64_t all = UINT64_MAX;
  System(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before_, sizeof all);
}

SignalsBlocked::~SignalsBlocked() {
  System(SYS_rt_sigprocmask, SIG_SETMASK, &before_, 0, sizeof before_);
}

}  // namespace hearth::offload::preload
