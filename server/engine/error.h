// Statuses that carry the protocol's reason.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hearth/v1/program.pb.h"

namespace hearth::server {

absl::Status MakeError(v1::Reason reason, const std::string& message);

template <typename... Parts>
absl::Status Error(v1::Reason reason, const Parts&... parts) {
  return MakeError(reason, absl::StrCat(parts...));
}

v1::Failure ToFailure(const absl::Status& status, std::optional<uint32_t> instruction);

// A client's text for a message: quoted, escaped and cut short.
std::string Quote(std::string_view text);

}  // namespace hearth::server
