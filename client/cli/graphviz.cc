#include "client/cli/graphviz.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/find_program.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

constexpr std::chrono::milliseconds kPoll{5};
constexpr size_t kMaxComplaintBytes = 1000;

// Stands for one of the child's streams. Unlike a pipe, it never makes either side wait.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  bool Fill(std::string_view content) const {
    return pwrite(descriptor_, content.data(), content.size(), 0) == std::ssize(content);
  }

  std::string Content() const {
    std::string content;
    std::array<char, 1 << 16> block;
    for (ssize_t n; (n = pread(descriptor_, block.data(), block.size(), content.size())) > 0;) {
      content.append(block.data(), n);
    }
    return content;
  }

 private:
  int descriptor_ = memfd_create("hearth-dot", MFD_CLOEXEC);
};

// Returns the status that `waitpid` gives.
absl::StatusOr<int> Await(pid_t child, const Invocation& invocation) {
  int ending = 0;
  while (waitpid(child, &ending, WNOHANG) == 0) {
    if (absl::Status stop = invocation.Check(); !stop.ok()) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return stop;
    }
    std::this_thread::sleep_for(kPoll);
  }
  HEARTH_CLIENT_TRY(invocation.Check());  // Ctrl-C reaches the child as well.
  return ending;
}

}  // namespace

absl::StatusOr<Graphviz> Graphviz::Find() {
  if (std::optional<std::string> program = FindProgram("dot")) return Graphviz(*std::move(program));
  return absl::InvalidArgumentError(
      "SVG needs Graphviz, and its `dot` is not on PATH. Install the package graphviz, or ask for "
      "DOT");
}

absl::StatusOr<std::string> Graphviz::ToSvg(std::string_view graph,
                                            const Invocation& invocation) const {
  const auto cannot_run = [&](int error) {
    return absl::InternalError(
        absl::StrCat("cannot run ", program_, ": ", std::generic_category().message(error)));
  };
  const std::array<MemoryFile, 3> streams;
  if (!streams[STDIN_FILENO].Fill(graph)) return cannot_run(errno);
  std::signal(SIGCHLD, SIG_DFL);  // Ignoring it would hide how the child ends.

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i) {
    posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  }
  std::string name = program_;
  std::string format = "-Tsvg";
  const std::array<char*, 3> arguments = {name.data(), format.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, name.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return cannot_run(error);

  HEARTH_CLIENT_LET(ending, Await(child, invocation));
  if (WIFEXITED(ending) && WEXITSTATUS(ending) == 0) return streams[STDOUT_FILENO].Content();
  const std::string complaint = streams[STDERR_FILENO].Content().substr(0, kMaxComplaintBytes);
  return absl::InternalError(
      absl::StrCat(program_, " failed: ", absl::StripAsciiWhitespace(complaint)));
}

}  // namespace hearth::cli
