#include "client/cli/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "client/cli/answer.h"

namespace hearth::cli {
namespace {

using logic::Stage;

// A job that ends before the first refresh shows nothing. A shorter period flickers.
constexpr std::chrono::milliseconds kPeriod{250};

std::string Describe(Stage stage, uint64_t step, const ProgressReport& report) {
  const auto done = [&](const char* what) {
    return report.total == 0 ? "" : absl::StrCat(" ", report.done, "/", report.total, " ", what);
  };
  switch (stage) {
    case Stage::kBuilding:
      return "building" + done("gates");
    case Stage::kSifting:
      return "sifting" + done("variables");
    case Stage::kClustering:
      return "clustering";
    case Stage::kExploring:
      return absl::StrCat("step ", step);
    case Stage::kTracing:
      return absl::StrCat("tracing back to step ", step);
  }
  return "";
}

}  // namespace

ProgressLine::ProgressLine() {
  if (isatty(STDERR_FILENO) != 0) refresher_ = std::thread(&ProgressLine::Refresh, this);
}

ProgressLine::~ProgressLine() {
  if (!refresher_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_one();
  refresher_.join();
  if (shown_columns_ == 0) return;
  Show("");
  std::fputc('\r', stderr);
}

void ProgressLine::Watch(const BddManager& manager, Stage stage, uint64_t step) {
  const std::lock_guard lock(mutex_);
  activity_ = {manager, stage, step};
}

void ProgressLine::Refresh() {
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, kPeriod, [&] { return ended_; })) {
    if (!activity_) continue;
    const Activity activity = *activity_;
    lock.unlock();
    // If the daemon has gone, the job's own call says so.
    if (const absl::StatusOr<ProgressReport> report = activity.manager.Progress(); report.ok()) {
      Show(absl::StrCat(Describe(activity.stage, activity.step, *report), ", ",
                        report->nodes == 0 ? "" : absl::StrCat(report->nodes, " nodes, "),
                        FormatBytes(report->memory_bytes)));
    }
    lock.lock();
  }
}

// Spaces cover what was there, which works on any terminal, if the line never wraps.
void ProgressLine::Show(std::string text) {
  shown_columns_ = std::max(shown_columns_, text.size());
  winsize window = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    shown_columns_ = std::min<size_t>(shown_columns_, window.ws_col - 1);
  }
  text.resize(shown_columns_, ' ');
  std::fprintf(stderr, "\r%s", text.c_str());
}

}  // namespace hearth::cli
