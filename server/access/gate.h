// Who may come in, and with what rights. Any thread may call these.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/access/tokens.h"
#include "server/engine/rights.h"

namespace hearth::server {

// It starts shut. Until it is given tokens, it asks for none, and everyone may write.
class Gate {
 public:
  // Replaces the tokens, and returns how many there are. After an error the old ones stay.
  absl::StatusOr<size_t> LoadTokens(const std::filesystem::path& file);
  // The daemon has recovered its data.
  void Open() { open_ = true; }

 private:
  friend class Credential;

  std::shared_ptr<const TokenSet> tokens() const;

  std::atomic<bool> open_ = false;
  // Rises after each change of tokens, and is 0 before the first.
  std::atomic<uint64_t> generation_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const TokenSet> tokens_;
};

// What a caller has presented, judged by the tokens that are in force whenever it is asked.
class Credential {
 public:
  // `token` is bare, without `Bearer`, and empty if there is none.
  Credential(const Gate& gate, std::string_view token, std::string space);

  const std::string& space() const { return space_; }

  // The caller's rights in its namespace, or UNAUTHENTICATED, PERMISSION_DENIED or, while the gate
  // is shut, UNAVAILABLE. Success costs three loads, so ask before every request.
  absl::StatusOr<Rights> Check() const;
  // As Check, for a request that needs no rights in the caller's namespace.
  absl::Status CheckKnown() const;
  bool MayRead(const std::string& space) const;

 private:
  absl::StatusOr<Rights> RightsIn(const std::string& space) const;

  const Gate& gate_;
  const std::string space_;
  std::optional<TokenDigest> digest_;
  // Twice the gate's generation at the last success, plus 1 if that allowed writing.
  mutable std::atomic<uint64_t> granted_ = 1;
};

// Logs `why` if it is a refusal of access. `peer` says where the caller is.
void LogRefusal(const absl::Status& why, std::string_view peer);

}  // namespace hearth::server
