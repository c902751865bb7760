#include "server/log.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <utility>

#include "absl/time/clock.h"

namespace hearth::server {
namespace {

using LogClock = std::chrono::steady_clock;

// Each event may come this many times at once, and after that once in each interval.
constexpr int kEventBurst = 100;
constexpr auto kEventInterval = std::chrono::milliseconds(100);
constexpr size_t kMostUnwrittenBytes = 1 << 20;
constexpr auto kDropReportPeriod = std::chrono::seconds(1);
constexpr auto kFlushPatience = std::chrono::seconds(1);

std::string LogLine(Severity severity, std::string_view event,
                    std::initializer_list<LogField> fields) {
  constexpr std::array kLevels{"info", "warning", "error"};
  nlohmann::ordered_json entry{
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
      {"level", kLevels[static_cast<size_t>(severity)]},
      {"event", event}};
  for (const LogField& field : fields) {
    std::visit([&](auto value) { entry[field.name] = value; }, field.value);
  }
  return entry.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace) +
         '\n';
}

// Waits for as long as the reader takes, and gives the text up if there is none.
void WriteToStandardError(std::string_view text) {
  while (!text.empty()) {
    // A line at a time, so that a pipe does not mix it with another process's.
    const ssize_t written = write(STDERR_FILENO, text.data(), text.find('\n') + 1);
    if (written > 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

// Only its own thread ever waits for standard error. It is never destroyed, since that thread may
// be stuck there when the process ends.
class LogWriter {
 public:
  static LogWriter& Get() {
    static auto* const writer = new LogWriter;
    return *writer;
  }

  // Whether there is room for one more of these. If not, it is counted.
  bool Admit(std::string_view event) {
    const LogClock::time_point now = LogClock::now();
    const std::lock_guard lock(mutex_);
    LogClock::time_point& due = due_[event];
    if (due > now + (kEventBurst - 1) * kEventInterval || lines_.size() >= kMostUnwrittenBytes) {
      if (dropped_.empty()) changed_.notify_all();
      ++dropped_[event];
      return false;
    }
    due = std::max(due, now) + kEventInterval;
    return true;
  }

  void Append(const std::string& line) {
    const std::lock_guard lock(mutex_);
    lines_ += line;
    changed_.notify_all();
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    ReportDrops();
    changed_.notify_all();
    changed_.wait_for(lock, kFlushPatience, [&] { return lines_.empty() && !writing_; });
  }

 private:
  LogWriter() {
    // The thread takes no signal: neither one that is meant for sigwait, nor its own SIGPIPE.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    std::thread([this] { Run(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void ReportDrops() {
    for (const auto& [event, count] : std::exchange(dropped_, {})) {
      lines_ += LogLine(Severity::kWarning, "dropped", {{"of", event}, {"count", count}});
    }
    next_report_ = LogClock::now() + kDropReportPeriod;
  }

  [[noreturn]] void Run() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return !lines_.empty() || !dropped_.empty(); });
      changed_.wait_until(lock, next_report_, [&] { return !lines_.empty(); });
      if (LogClock::now() >= next_report_) ReportDrops();
      const std::string lines = std::exchange(lines_, {});
      writing_ = true;
      lock.unlock();
      WriteToStandardError(lines);
      lock.lock();
      writing_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string lines_;
  bool writing_ = false;
  // For each event, when it would have come if all had kept to the interval.
  std::map<std::string_view, LogClock::time_point> due_;
  std::map<std::string_view, uint64_t> dropped_;
  LogClock::time_point next_report_;
};

}  // namespace

void Log(Severity severity, const char* event, std::initializer_list<LogField> fields) {
  LogWriter& writer = LogWriter::Get();
  if (writer.Admit(event)) writer.Append(LogLine(severity, event, fields));
}

void FlushLog() { LogWriter::Get().Flush(); }

void Fatal(std::string_view cause) {
  LogWriter::Get().Append(LogLine(Severity::kError, "fatal", {{"message", cause}}));
  FlushLog();
  std::_Exit(kFatalStatus);
}

}  // namespace hearth::server
