#include "client/offload/child_program.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/notification.h"
#include "client/offload/object_file.h"
#include "client/offload/static_tls.h"
#include "client/offload/wire.h"

namespace hearth::offload {
namespace {

constexpr int kCannotRunStatus = 127;

// The rest stop or continue this process along with the program, or are about this process itself.
std::vector<int> ForwardedSignals() {
  std::vector<int> signals = {SIGHUP, SIGINT,   SIGQUIT, SIGUSR1,   SIGUSR2, SIGALRM, SIGTERM,
                              SIGURG, SIGWINCH, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGABRT};
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) signals.push_back(signal);
  return signals;
}

std::atomic<pid_t> forwarding_to = 0;

// A terminal signals the whole group, so the program has that signal already. So it does if it has
// signalled its own group. But only a session's leader is told that its terminal has hung up.
void Forward(int signal, siginfo_t* cause, void* /*context*/) {
  const int error = errno;
  const pid_t program = forwarding_to;
  const bool is_ours_alone = cause->si_code <= SI_USER
                                 ? cause->si_pid != program && cause->si_pid != getpid()
                                 : signal == SIGHUP && getsid(0) == getpid();
  if (program != 0 && is_ours_alone) kill(program, signal);
  errno = error;
}

// What the program's environment gains.
struct Auditing {
  std::string library;
  std::string session;
  std::string tunable;
};

// NOLINTBEGIN(concurrency-mt-unsafe): the child has one thread.
void AddLibrary(const Auditing& auditing) {
  const auto& [library, session, tunable] = auditing;
  const char* others = std::getenv("LD_AUDIT");
  std::string all = library;
  for (const absl::string_view other :
       absl::StrSplit(others != nullptr ? others : "", ':', absl::SkipEmpty())) {
    if (other != library) absl::StrAppend(&all, ":", other);
  }
  setenv("LD_AUDIT", all.c_str(), 1);
  setenv(wire::kSessionVariable, session.c_str(), 1);
  // A later setting wins, so the user's come last.
  const char* tunables = std::getenv("GLIBC_TUNABLES");
  setenv("GLIBC_TUNABLES", (tunables != nullptr ? tunable + ":" + tunables : tunable).c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

[[noreturn]] void BecomeProgram(int gate, const std::string& path, std::vector<std::string>& words,
                                const Auditing& auditing) {
  bool with_library = false;
  if (read(gate, &with_library, sizeof with_library) != sizeof with_library) {
    _exit(kCannotRunStatus);
  }
  if (with_library) AddLibrary(auditing);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  // The first gives a file with no #! line to the shell.
  (IsScript(path) ? execvp : execv)(path.c_str(), arguments.data());
  const int error = errno;
  send(gate, &error, sizeof error, MSG_NOSIGNAL);
  _exit(kCannotRunStatus);
}

absl::Status CannotRun(const std::string& path, int error) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot run ", path, ": ", std::generic_category().message(error)));
}

}  // namespace

bool IsScript(const std::string& path) {
  std::string start(SELFMAG, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), SELFMAG);
  return file.is_open() && start != ELFMAG;
}

std::string WhyNotHookable(const std::string& path) {
  if (IsScript(path)) return "";
  struct stat file = {};
  if (stat(path.c_str(), &file) == 0 &&
      (((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid()) ||
       ((file.st_mode & S_ISGID) != 0 && file.st_gid != getgid()))) {
    return path + " is setuid or setgid";
  }
  const absl::StatusOr<std::unique_ptr<ObjectFile>> object = ObjectFile::Open(path);
  if (!object.ok()) return std::string(object.status().message());
  return (*object)->interpreter().empty() ? path + " is statically linked" : "";
}

absl::StatusOr<std::unique_ptr<ChildProgram>> ChildProgram::Hold(const std::string& path,
                                                                 std::vector<std::string> words,
                                                                 const std::string& library,
                                                                 const std::string& broker_name) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return CannotRun(path, errno);
  }
  std::unique_ptr<ChildProgram> child(new ChildProgram);
  child->path_ = path;
  child->gate_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const Auditing auditing{library, absl::StrCat(getpid(), ":", broker_name),
                          StaticTlsTunable(path)};
  const pid_t process = fork();
  if (process < 0) return CannotRun(path, errno);
  if (process == 0) {
    close(ends[0]);
    BecomeProgram(ends[1], path, words, auditing);
  }
  child->process_ = process;
  // Ignoring it, which a parent can hand down, would hide how the program ends.
  std::signal(SIGCHLD, SIG_DFL);
  // A limit on the size of files must only make the broker's fail.
  std::signal(SIGXFSZ, SIG_IGN);
  // The broker keeps a descriptor for each object.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return child;
}

ChildProgram::~ChildProgram() {
  if (process_ == 0) return;
  forwarding_to = 0;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

absl::Status ChildProgram::Release(bool with_library) {
  forwarding_to = process_;
  struct sigaction action = {};
  action.sa_sigaction = Forward;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : ForwardedSignals()) sigaction(signal, &action, nullptr);
  // A reader of standard error that has gone must not change the exit status.
  std::signal(SIGPIPE, SIG_IGN);

  send(gate_.get(), &with_library, sizeof with_library, MSG_NOSIGNAL);
  int error = 0;
  if (read(gate_.get(), &error, sizeof error) == sizeof error) return CannotRun(path_, error);
  return absl::OkStatus();
}

// The program is reaped last, so that no other process can get a signal that was meant for it.
absl::StatusOr<int> ChildProgram::Wait(absl::Duration timeout) {
  absl::Notification ended;
  bool timed_out = false;
  std::thread watchdog([&] {
    timed_out = !ended.WaitForNotificationWithTimeout(timeout);
    if (timed_out) kill(process_, SIGKILL);
  });
  siginfo_t ending{};
  while (waitid(P_PID, process_, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  ended.Notify();
  watchdog.join();
  forwarding_to = 0;
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  if (timed_out) return absl::DeadlineExceededError("the program was killed at --timeout");
  return status;
}

void EndLike(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    // A core of this process would replace the program's.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    _exit(128 + signal);
  }
  _exit(WEXITSTATUS(wait_status));
}

}  // namespace hearth::offload
