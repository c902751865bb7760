// A child process, spoken to in lines. It ends with this object, or with this process however that
// ends. Only the main thread may make one, because the kernel ties a child to its parent's thread.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace hearth::bench {

// The running hearth_bench, whose hidden subcommands are the benchmarks' other processes.
std::filesystem::path ThisProgram();

class Child {
 public:
  // Enough for a GPU's driver to wake.
  static constexpr absl::Duration kPatience = absl::Seconds(60);

  Child(const std::filesystem::path& program, std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // A child that has ended shows at the next read.
  void WriteLine(const std::string& line) const;
  // DeadlineExceeded if the time runs out, and Unavailable if the child has ended.
  absl::StatusOr<std::string> TryReadLine(absl::Duration timeout);
  std::string ReadLine(absl::Duration timeout = kPatience);

  // The user and system time of all its threads so far.
  double CpuSeconds() const;
  double ResidentBytes() const;

 private:
  std::string name_;
  pid_t process_ = -1;
  int socket_ = -1;  // The other end is its standard input and output.
  std::string unread_;
};

}  // namespace hearth::bench
