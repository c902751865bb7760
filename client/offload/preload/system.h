// The kernel's calls, made directly.
//
// The library links to nothing, not even libc. So it cannot disturb errno or a lock, it works in a
// signal handler, and it touches no register beyond the general ones and xmm0 to xmm15.
#pragma once

#include <sys/syscall.h>

#include <cstdint>
#include <type_traits>

#include "client/offload/rounding.h"

namespace hearth::offload::preload {

template <typename T>
T* At(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <typename T>
int64_t Word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<int64_t>(value);
  } else {
    return static_cast<int64_t>(value);
  }
}

// Gives the negated error number on failure.
template <typename... Arguments>
int64_t System(int64_t number, Arguments... arguments) {
  const int64_t words[6] = {Word(arguments)...};
  register int64_t r10 asm("r10") = words[3];
  register int64_t r8 asm("r8") = words[4];
  register int64_t r9 asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

class File {
 public:
  // A negative number, such as a failed call's, stands for none.
  explicit File(int64_t number = -1) : number_(static_cast<int>(number)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { Reset(-1); }

  static File Open(const char* path);

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void Reset(int number);

 private:
  int number_;
};

// These give 0 on failure. The first is private, and the second shared.
uint64_t MapZeros(uint64_t bytes, uint64_t hint = 0);
uint64_t MapFile(const File& file, uint64_t bytes, int protection);

bool IsReadable(uint64_t address);
int64_t Nanos();

// While it exists, no handler of the program runs on this thread, nor on any that it starts.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  uint64_t before_ = 0;
};

}  // namespace hearth::offload::preload
