// The names of one BDD manager's variables. Any thread may call it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hearth/v1/column.pb.h"
#include "server/engine/budget.h"

namespace hearth::server {

class VariableNames {
 public:
  // An empty name removes one.
  using Changes = std::map<uint32_t, std::string_view>;

  explicit VariableNames(Budget& host_memory) : charge_(host_memory) {}

  // Makes all the changes at once, so that names can be swapped, or makes none.
  absl::Status Set(const Changes& changes);

  // Empty if it has none.
  std::string Get(uint32_t variable) const;

  // The names of the first `count` variables, if `reserve` has room for the bytes of their text.
  absl::StatusOr<v1::TextList> List(uint64_t count,
                                    absl::FunctionRef<absl::Status(uint64_t)> reserve) const;

 private:
  absl::Status CheckDistinct(const Changes& changes) const;
  std::string_view NameOf(uint32_t variable) const;

  mutable std::mutex mutex_;
  Charge charge_;
  std::map<uint32_t, std::string> names_;
  // Its keys point into `names_`.
  std::map<std::string_view, uint32_t> variables_;
};

}  // namespace hearth::server
