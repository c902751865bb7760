#include "server/access/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "server/engine/catalog.h"
#include "server/log.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

constexpr char kEveryNamespace[] = "*";
constexpr char kBlanks[] = " \t\v\f";

// A comment starts at a `#` that starts a field, so a token may have one inside it.
absl::string_view WithoutComment(absl::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || absl::ascii_isspace(line[i - 1]))) return line.substr(0, i);
  }
  return line;
}

absl::string_view TakeField(absl::string_view& rest) {
  const absl::string_view field = rest.substr(0, rest.find_first_of(kBlanks));
  rest = absl::StripLeadingAsciiWhitespace(rest.substr(field.size()));
  return field;
}

absl::Status CheckToken(absl::string_view token) {
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("a token is printable ASCII, without spaces");
  }
  if (token.size() < kLeastTokenBytes || token.size() > kMostTokenBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a token has ", kLeastTokenBytes, " to ", kMostTokenBytes,
                     " characters; `openssl rand -hex 16` makes one"));
  }
  return absl::OkStatus();
}

absl::Status ParseTokenLine(absl::string_view line, std::map<TokenDigest, Grants>& tokens) {
  const absl::string_view token = TakeField(line);
  const absl::string_view verb = TakeField(line);
  const bool writes = absl::EqualsIgnoreCase(verb, "write");
  if (line.empty() || !(writes || absl::EqualsIgnoreCase(verb, "read"))) {
    return absl::InvalidArgumentError(
        "expected a token, then read or write, then namespaces with commas between them, or *");
  }
  HEARTH_RETURN_IF_ERROR(CheckToken(token));
  Grants& grants = tokens[DigestOf({token.data(), token.size()})];
  for (const absl::string_view field : absl::StrSplit(line, ',')) {
    const std::string space(absl::StripAsciiWhitespace(field));
    if (space != kEveryNamespace) HEARTH_RETURN_IF_ERROR(CheckNamespace(space));
    grants.Add(space, writes ? Rights::kWrite : Rights::kRead);
  }
  if (tokens.size() <= kMostTokens) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there may be at most ", kMostTokens, " tokens"));
}

}  // namespace

TokenDigest DigestOf(std::string_view token) {
  TokenDigest digest;
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data()) ==
      nullptr) {
    Fatal("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

void Grants::Add(std::string_view space, Rights rights) {
  Rights& held = by_namespace_.emplace(space, rights).first->second;
  held = std::max(held, rights);
}

std::optional<Rights> Grants::In(std::string_view space) const {
  std::optional<Rights> widest;
  for (const std::string_view key : {space, std::string_view(kEveryNamespace)}) {
    if (const auto found = by_namespace_.find(key); found != by_namespace_.end()) {
      widest = std::max(widest.value_or(Rights::kRead), found->second);
    }
  }
  return widest;
}

absl::StatusOr<TokenSet> TokenSet::Parse(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return absl::InvalidArgumentError("line 1: the file is UTF-16; save it as UTF-8");
  }
  const std::string lines =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
  std::map<TokenDigest, Grants> tokens;
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    // Files that were joined have a byte order mark at the start of each.
    absl::ConsumePrefix(&line, "\xef\xbb\xbf");
    line = absl::StripAsciiWhitespace(WithoutComment(line));
    if (line.empty()) continue;
    if (const absl::Status status = ParseTokenLine(line, tokens); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("line ", number, ": ", status.message()));
    }
  }
  TokenSet set;
  for (auto& [digest, grants] : tokens) set.entries_.push_back({digest, std::move(grants)});
  return set;
}

const Grants* TokenSet::Find(const TokenDigest& digest) const {
  const Grants* found = nullptr;
  for (const Entry& entry : entries_) {
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) {
      found = &entry.grants;
    }
  }
  return found;
}

}  // namespace hearth::server
