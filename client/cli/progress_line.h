// One line on standard error, rewritten while a long job runs and erased when it ends. It shows
// nothing unless standard error is a terminal.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace hearth::cli {

class ProgressLine {
 public:
  // Called on another thread, for each refresh.
  using Describer = std::function<absl::StatusOr<std::string>()>;

  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void Watch(Describer describer);

 private:
  void Refresh();
  void Show(std::string text);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;   // Under the mutex.
  Describer describer_;  // Under the mutex.
  size_t shown_columns_ = 0;
  std::thread refresher_;
};

}  // namespace hearth::cli
