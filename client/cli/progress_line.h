// One line on standard error, rewritten while a long job runs and erased when it ends. It shows
// nothing unless standard error is a terminal.
#pragma once

#include <hearth/bdd.h>

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "client/logic/job.h"

namespace hearth::cli {

class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // A logic::Observer.
  void Watch(const BddManager& manager, logic::Stage stage, uint64_t step);

 private:
  struct Activity {
    BddManager manager;
    logic::Stage stage;
    uint64_t step;
  };

  void Refresh();
  void Show(std::string text);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;                // Under the mutex.
  std::optional<Activity> activity_;  // Under the mutex.
  size_t shown_columns_ = 0;
  std::thread refresher_;
};

}  // namespace hearth::cli
