// Lets the daemon's own work, such as a snapshot, pass a namespace's memory quota.
#pragma once

#include <utility>

namespace hearth::server {

// While one lasts, what its thread allocates is bound only by the daemon's limit, and still counts.
// So it is not for a request that shares its thread.
class QuotaWaiver {
 public:
  QuotaWaiver() : before_(std::exchange(in_force_, true)) {}
  QuotaWaiver(const QuotaWaiver&) = delete;
  QuotaWaiver& operator=(const QuotaWaiver&) = delete;
  ~QuotaWaiver() { in_force_ = before_; }

  static bool InForce() { return in_force_; }

 private:
  static inline thread_local bool in_force_ = false;
  bool before_;
};

}  // namespace hearth::server
