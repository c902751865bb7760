#include "bench/child.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include "absl/time/clock.h"
#include "bench/check.h"

namespace hearth::bench {

std::filesystem::path ThisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

Child::Child(const std::filesystem::path& program, std::vector<std::string> arguments)
    : name_(absl::StrCat(program.filename().native(), " ", arguments.front())) {
  if (access(program.c_str(), X_OK) != 0) Fail("cannot run ", program.native());
  arguments.insert(arguments.begin(), program);
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    Fail("cannot make a socket for ", name_);
  }
  process_ = fork();
  if (process_ < 0) Fail("cannot start ", name_);
  if (process_ == 0) {
    // gRPC's threads may hold locks, so there are only system calls between here and exec.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execv(words[0], words.data());
    _exit(1);
  }
  close(ends[1]);
  socket_ = ends[0];
}

Child::~Child() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  close(socket_);
}

void Child::WriteLine(const std::string& line) const {
  const std::string text = line + '\n';
  send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
}

absl::StatusOr<std::string> Child::TryReadLine(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    const int64_t millis = std::max<int64_t>(0, absl::ToInt64Milliseconds(deadline - absl::Now()));
    pollfd readable{socket_, POLLIN, 0};
    if (poll(&readable, 1, static_cast<int>(millis)) <= 0) {
      if (millis > 0) continue;
      return absl::DeadlineExceededError(
          absl::StrCat(name_, " did not answer within ", absl::FormatDuration(timeout)));
    }
    std::array<char, 1 << 16> block{};
    const ssize_t bytes = read(socket_, block.data(), block.size());
    if (bytes <= 0) return absl::UnavailableError(absl::StrCat(name_, " has ended"));
    unread_.append(block.data(), bytes);
    end = unread_.find('\n', unread_.size() - bytes);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

std::string Child::ReadLine(absl::Duration timeout) { return Must(TryReadLine(timeout)); }

double Child::CpuSeconds() const {
  // In proc(5), the two times follow the command's name, in brackets, and this many other fields.
  constexpr int kFieldsBefore = 11;
  std::string line;
  std::getline(std::ifstream(absl::StrCat("/proc/", process_, "/stat")), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int skipped = 0; skipped < kFieldsBefore; ++skipped) fields >> line;
  double user = 0;
  double system = 0;
  if (!(fields >> user >> system)) Fail("cannot read the CPU time of ", name_);
  return (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double Child::ResidentBytes() const {
  double pages = 0;
  double resident = 0;
  std::ifstream sizes(absl::StrCat("/proc/", process_, "/statm"));
  if (!(sizes >> pages >> resident)) Fail("cannot read the memory of ", name_);
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace hearth::bench
