#include "server/process_setup.h"

#include <fcntl.h>
#include <grpc/support/log.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/log.h"

namespace hearth::server {
namespace {

// By default, malloc gives a request's buffers back to the system as they are freed, and the next
// request spends longer on page faults than on its work. More would let each of its arenas sit on
// more idle memory.
constexpr int kKeptHeapBytes = 8 << 20;

void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, kKeptHeapBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptHeapBytes);
}

// Otherwise a data file or a socket would take a closed stream's number, and be sent the log.
void FillClosedStreams() {
  int file = 0;
  do {
    file = open("/dev/null", O_RDWR);
  } while (file >= 0 && file <= STDERR_FILENO);
  if (file >= 0) close(file);
}

// Each client takes a file or two, and the usual soft limit is 1,024.
void RaiseFileLimit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// Only errors, since gRPC's traces show the bytes of calls, and so their tokens.
void LogForGrpc(gpr_log_func_args* entry) {
  if (entry->severity != GPR_LOG_SEVERITY_ERROR) return;
  const std::string lower = absl::AsciiStrToLower(entry->message);
  if (absl::StrContains(lower, "assertion failed")) {
    // gRPC aborts next.
    Log(Severity::kError, "fatal", {{"message", entry->message}, {"file", entry->file}});
    FlushLog();
    return;
  }
  const bool secret = absl::StrContains(lower, "authorization");
  Log(Severity::kWarning, "grpc",
      {{"message", secret ? "an error about the authorization header" : entry->message}});
}

}  // namespace

sigset_t SetUpProcess() {
  FillClosedStreams();
  KeepFreedMemory();
  RaiseFileLimit();
  gpr_set_log_function(LogForGrpc);
  // The writes that would raise these fail instead.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&awaited, signal);
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  return awaited;
}

}  // namespace hearth::server
