#include "client/cli/private_daemon.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/find_program.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

namespace fs = std::filesystem;
using std::chrono::steady_clock;

// A GPU's driver can take many seconds to wake.
constexpr absl::Duration kStartTime = absl::Seconds(60);
// The daemon holds nothing of value, so one that is slow to stop is killed.
constexpr std::chrono::seconds kStopTime{2};
constexpr int kPollMillis = 10;
// A socket's whole path must fit in 107 bytes.
constexpr size_t kMaxTemporaryPath = 80;
constexpr int kUsageStatus = 2;
constexpr int kCannotRunStatus = 127;
constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP};

absl::Status CannotStart(absl::string_view cause) {
  return absl::UnavailableError(absl::StrCat("cannot start a private daemon: ", cause));
}

absl::Status SystemFailure(absl::string_view step) {
  return CannotStart(absl::StrCat(step, ": ", std::generic_category().message(errno)));
}

absl::StatusOr<std::string> FindDaemon() {
  std::error_code ignored;
  const fs::path beside = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  if (std::optional<std::string> program = FindProgram("hearthd", beside)) return *program;
  return CannotStart(
      "there is no hearthd beside this program or on PATH. Name a running one with --server or "
      "HEARTH_SERVER");
}

// Only its owner can enter it.
absl::StatusOr<std::string> MakeFolder() {
  std::error_code error;
  fs::path parent = fs::temp_directory_path(error);
  if (!error) parent = fs::absolute(parent, error);
  // An address is read as a URI, in which these characters have meanings.
  if (error || parent.native().size() > kMaxTemporaryPath ||
      parent.native().find_first_of("%?# ") != std::string::npos) {
    parent = "/tmp";
  }
  std::string folder = parent / "hearth-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return SystemFailure(parent.native());
  return folder;
}

[[noreturn]] void BecomeDaemon(std::vector<std::string> command) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : kEndingSignals) std::signal(signal, SIG_DFL);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  execv(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(kCannotRunStatus);
}

// Returns the exit status, as a shell reports it.
int StopProcess(pid_t process) {
  kill(process, SIGTERM);
  const auto deadline = steady_clock::now() + kStopTime;
  int status = 0;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (steady_clock::now() > deadline) kill(process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// Standard input is the lifeline, and the other two streams are the daemon's.
[[noreturn]] void BecomeKeeper(std::vector<std::string> command, const std::string& folder) {
  setsid();  // Ctrl-C goes to the whole process group, and must not stop the daemon mid-reply.
  for (const int signal : kEndingSignals) std::signal(signal, SIG_IGN);
  const pid_t daemon = fork();
  if (daemon == 0) BecomeDaemon(std::move(command));
  close(STDOUT_FILENO);  // The daemon's end is then the end of its output.
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  const int status = daemon > 0 ? StopProcess(daemon) : kCannotRunStatus;
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  _exit(status);
}

}  // namespace

absl::StatusOr<std::unique_ptr<PrivateDaemon>> PrivateDaemon::Start(const DaemonFlags& flags,
                                                                    const CallOptions& call) {
  HEARTH_CLIENT_LET(program, FindDaemon());
  std::unique_ptr<PrivateDaemon> daemon(new PrivateDaemon);
  HEARTH_CLIENT_TRY(daemon->Launch(program, flags));
  HEARTH_CLIENT_TRY(daemon->AwaitReady(call));
  return daemon;
}

PrivateDaemon::~PrivateDaemon() {
  Stop();
  close(output_);
  close(errors_);
}

std::string PrivateDaemon::Errors() const {
  std::array<char, 2048> tail{};
  struct stat file = {};
  fstat(errors_, &file);
  const off_t start = std::max<off_t>(file.st_size - static_cast<off_t>(tail.size()), 0);
  const size_t bytes = std::max<ssize_t>(pread(errors_, tail.data(), tail.size(), start), 0);
  return std::string(absl::StripAsciiWhitespace({tail.data(), bytes}));
}

absl::Status PrivateDaemon::Launch(const std::string& program, const DaemonFlags& flags) {
  // Ignoring it, which a parent can hand down, would hide how the children end.
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> lifeline{};
  std::array<int, 2> output{};
  errors_ = memfd_create("hearthd-errors", MFD_CLOEXEC);
  if (errors_ < 0 || pipe2(lifeline.data(), O_CLOEXEC) != 0 ||
      pipe2(output.data(), O_CLOEXEC) != 0) {
    return SystemFailure("pipe");
  }
  lifeline_ = lifeline[1];
  output_ = output[0];
  HEARTH_CLIENT_LET(folder, MakeFolder());
  address_ = absl::StrCat("unix:", folder, "/socket");
  std::vector<std::string> command = {program, "--listen",  address_,     "--metrics",
                                      "off",   "--backend", flags.backend};
  if (!flags.memory.empty()) command.insert(command.end(), {"--memory", flags.memory});

  keeper_ = fork();
  if (keeper_ == 0) {
    dup2(lifeline[0], STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(errors_, STDERR_FILENO);
    for (const int end : {lifeline[0], lifeline[1], output[0], output[1]}) close(end);
    BecomeKeeper(std::move(command), folder);
  }
  absl::Status status = keeper_ < 0 ? SystemFailure("fork") : absl::OkStatus();
  if (keeper_ < 0) rmdir(folder.c_str());
  close(lifeline[0]);
  close(output[1]);
  return status;
}

absl::Status PrivateDaemon::AwaitReady(const CallOptions& call) {
  const auto deadline =
      steady_clock::now() + absl::ToChronoMicroseconds(std::min(call.timeout, kStartTime));
  std::string printed = "\n";
  while (!absl::StrContains(printed, "\nready\n")) {
    if (call.cancellation != nullptr && call.cancellation->cancelled()) {
      return absl::CancelledError("interrupted");
    }
    if (steady_clock::now() > deadline) return CannotStart("it was not ready in time");
    pollfd readable{output_, POLLIN, 0};
    if (poll(&readable, 1, kPollMillis) <= 0) continue;
    std::array<char, 512> block{};
    const ssize_t bytes = read(output_, block.data(), block.size());
    if (bytes <= 0) {
      const int status = Stop();
      if (status == kUsageStatus) return absl::InvalidArgumentError(Errors());
      return CannotStart(absl::StrCat("it ended with status ", status, ". ", Errors()));
    }
    printed.append(block.data(), bytes);
  }
  return absl::OkStatus();
}

int PrivateDaemon::Stop() {
  close(std::exchange(lifeline_, -1));
  int status = 0;
  if (keeper_ > 0) waitpid(std::exchange(keeper_, -1), &status, 0);
  return WEXITSTATUS(status);
}

}  // namespace hearth::cli
