// The tokens that a daemon knows, and the file that lists them. Only their digests are kept.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/rights.h"

namespace hearth::server {

inline constexpr size_t kLeastTokenBytes = 16;
inline constexpr size_t kMostTokenBytes = 1024;
// Every call is compared with every token.
inline constexpr size_t kMostTokens = 4096;

using TokenDigest = std::array<unsigned char, 32>;

TokenDigest DigestOf(std::string_view token);

// What one token allows. Of several grants for a namespace, the widest holds.
class Grants {
 public:
  // `*` stands for every namespace.
  void Add(std::string_view space, Rights rights);
  std::optional<Rights> In(std::string_view space) const;

 private:
  std::map<std::string, Rights, std::less<>> by_namespace_;
};

class TokenSet {
 public:
  // Lines of `TOKEN read|write NAMESPACE[,NAMESPACE...]|*`. An error gives the line, and none of
  // its text, since any field may be a token in the wrong place.
  static absl::StatusOr<TokenSet> Parse(std::string_view text);

  // Null if there is no such token. The time taken does not depend on which there are.
  const Grants* Find(const TokenDigest& digest) const;
  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    TokenDigest digest;
    Grants grants;
  };

  std::vector<Entry> entries_;
};

}  // namespace hearth::server
