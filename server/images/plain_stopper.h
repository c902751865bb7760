// The stopper of work that is not a client's program, such as a snapshot or a replay.
#pragma once

#include <functional>
#include <utility>

#include "absl/status/status.h"
#include "server/engine/stopper.h"

namespace hearth::server {

class PlainStopper final : public Stopper {
 public:
  // The work stops once `check` gives an error. With none it never does.
  explicit PlainStopper(std::function<absl::Status()> check = nullptr) : check_(std::move(check)) {}

  bool Poll() override {
    if (why_.ok() && check_) why_ = check_();
    return !why_.ok();
  }
  bool PollAfresh() override { return Poll(); }
  absl::Status Why() const override { return why_; }
  absl::Status StandAside() override { return absl::OkStatus(); }

 private:
  std::function<absl::Status()> check_;
  absl::Status why_;
};

}  // namespace hearth::server
