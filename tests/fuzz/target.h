// What libFuzzer runs. A target ends the process when it finds a fault.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace hearth::fuzz {

using Random = std::minstd_rand;

// libFuzzer's own mutations, which know what the code has lately compared.
inline std::string MutateBytes(std::string bytes, size_t most) {
  if (bytes.empty()) bytes = "0";
  const size_t size = std::min(bytes.size(), most);
  bytes.resize(most);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, most));
  return bytes;
}

template <typename Detail = const char*>
void Require(bool holds, const Detail& detail = "",
             std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": does not hold: " << detail << '\n';
  std::abort();
}

class Target {
 public:
  virtual ~Target() = default;

  virtual std::vector<std::string> Seeds() = 0;
  virtual void Run(std::string_view input) = 0;
  // The result is cut to `most` bytes.
  virtual std::string Mutate(std::string input, size_t most, Random& random) = 0;
};

std::unique_ptr<Target> ProgramTarget();
std::unique_ptr<Target> LoadTarget();
std::unique_ptr<Target> LogTarget();
// With an empty name, an input's first byte chooses the reader. Null if there is no such reader.
std::unique_ptr<Target> ReaderTarget(std::string_view only);

}  // namespace hearth::fuzz
