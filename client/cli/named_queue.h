// A queue that is known by its name, so that its types are known only as the command runs.
#pragma once

#include <hearth/queue.h>

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

struct QueueType {
  static QueueType Of(const NameInfo& info);

  bool operator==(const QueueType&) const = default;
  // "queue of u64", "max-queue of f32 with 16-byte payloads".
  std::string Describe() const;

  std::string key;
  QueueOptions options;
};

struct NamedQueue {
  Handle handle = 0;  // It goes with the lease.
  QueueType type;
};

absl::StatusOr<NamedQueue> OpenQueue(const Invocation& invocation, const Client& client,
                                     const std::string& name);

// Calls `use` with the template arguments of the Queue that has this type.
template <typename Use>
absl::StatusOr<Answer> WithTypes(const QueueType& type, Use use) {
  const auto with = [&]<typename Key>(Key) {
    return type.options.payload_bytes == 0 ? use.template operator()<Key, false>()
                                           : use.template operator()<Key, true>();
  };
  if (type.key == "u64") return with(uint64_t{});
  if (type.key == "i64") return with(int64_t{});
  if (type.key == "f64") return with(double{});
  if (type.key == "u32") return with(uint32_t{});
  if (type.key == "i32") return with(int32_t{});
  if (type.key == "f32") return with(float{});
  return absl::UnimplementedError("the queue has keys of a type that this version does not know");
}

}  // namespace hearth::cli
