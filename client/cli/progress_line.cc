#include "client/cli/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

namespace hearth::cli {
namespace {

// A job that ends before the first refresh shows nothing. A shorter period flickers.
constexpr std::chrono::milliseconds kPeriod{250};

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

void ProgressLine::Watch(Describer describer) {
  const std::lock_guard lock(mutex_);
  describer_ = std::move(describer);
}

void ProgressLine::Refresh() {
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, kPeriod, [&] { return ended_; })) {
    if (!describer_) continue;
    const Describer describe = describer_;
    lock.unlock();
    // If the daemon has gone, the job's own call says so.
    if (const absl::StatusOr<std::string> text = describe(); text.ok()) Show(*text);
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
