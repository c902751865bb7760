// The reply to a program, with typed access to its columns. Any thread may read one.
#pragma once

#include <hearth/name.h>
#include <hearth/nest_steps.h>
#include <hearth/operand.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace hearth {
namespace internal {
class Call;
struct Reply;
}  // namespace internal

// A result column that stayed on the device, as a new vector that the caller now owns.
struct ResidentColumn {
  Handle vector = 0;
  uint64_t length = 0;
};

// The instructions before a failure stand, and their results can be read. Asking for the result of
// one that did not run gives status().
class [[nodiscard]] Results {
 public:
  Results(Results&& other) noexcept;
  Results& operator=(Results&& other) noexcept;
  ~Results();

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  // How many instructions are known to have taken effect.
  uint32_t size() const;
  // A Guard kept the instructions from size() on from running. That is no failure, but asking for
  // one of their results is.
  bool ended_early() const;

  // A column of type T, valid for as long as this object. On the daemon's host, a long one lies
  // where the daemon wrote it.
  template <Element T>
  absl::StatusOr<absl::Span<const T>> View(ResultRef ref) const&;
  template <Element T>
  void View(ResultRef ref) const&& = delete;
  // A copy of a column of type T.
  template <Element T>
  absl::StatusOr<std::vector<T>> Get(ResultRef ref) const;
  // A column of exactly one value. Handles, sizes, counts and revisions are uint64_t.
  template <Element T = uint64_t>
  absl::StatusOr<T> One(ResultRef ref) const;
  // Model counts or a sum of distances, in decimal, or the names of variables.
  absl::StatusOr<std::vector<std::string>> Text(ResultRef ref) const;
  absl::StatusOr<ResidentColumn> Resident(ResultRef ref) const;
  // What Open found. Either of its columns will do for `ref`.
  absl::StatusOr<NameInfo> Name(ResultRef ref) const;
  // The claim that a QueueDeleteMin made, or 0 if it made none.
  absl::StatusOr<uint64_t> Claim(ResultRef ref) const;
  // Whether a QueueDeleteMin that waits or claims found nothing queued or claimed.
  absl::StatusOr<bool> Drained(ResultRef ref) const;
  // Of a NestCall, whatever its delivery.
  absl::StatusOr<NestVerdict> Verdict(ResultRef ref) const;

 private:
  friend class internal::Call;

  Results(std::unique_ptr<internal::Reply> reply, absl::Status status);

  std::unique_ptr<internal::Reply> reply_;
  absl::Status status_;
};

// A program that Client::Start has sent. One thread at a time may use it.
class [[nodiscard]] PendingResults {
 public:
  PendingResults(PendingResults&& other) noexcept;
  PendingResults& operator=(PendingResults&& other) noexcept;
  // Cancels a program that was not waited for, and does not wait to learn how far it got.
  ~PendingResults();

  // Gives what Run would have, once. Retries, and the call's cancellation, are seen to here.
  Results Wait();

 private:
  friend class Client;

  explicit PendingResults(std::unique_ptr<internal::Call> call);

  std::unique_ptr<internal::Call> call_;
};

}  // namespace hearth
