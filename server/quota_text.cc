#include "server/quota_text.h"

#include <cstdint>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/byte_size.h"
#include "server/engine/catalog.h"
#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

absl::StatusOr<uint64_t> ParseQuotaAmount(const std::string& text, bool is_size) {
  if (absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(text), "none")) return kNoQuota;
  if (is_size) return ParseByteSize(text);
  if (uint64_t count = 0; absl::SimpleAtoi(text, &count)) return count;
  return absl::InvalidArgumentError(absl::StrCat(Quote(text), " is not a whole number"));
}

absl::Status ParseQuotaSettings(const std::string& text, Quota& quota) {
  const std::map<std::string, uint64_t*> kinds{{"memory", &quota.memory_bytes},
                                               {"handles", &quota.handles},
                                               {"queued", &quota.queued_bytes},
                                               {"buffers", &quota.buffer_bytes}};
  for (const absl::string_view setting : absl::StrSplit(text, ',')) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(setting, absl::MaxSplits('=', 1));
    const auto kind = kinds.find(absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts.first)));
    if (kind == kinds.end() || parts.second.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quote(std::string(setting)),
                       " is not memory=SIZE, handles=NUMBER, queued=SIZE or buffers=SIZE"));
    }
    HEARTH_ASSIGN_OR_RETURN(*kind->second,
                            ParseQuotaAmount(parts.second, kind->second != &quota.handles));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ParseQuotas(const std::vector<std::string>& texts, EngineOptions& options) {
  for (const std::string& text : texts) {
    if (absl::StrContains(text, ':')) continue;
    HEARTH_RETURN_IF_ERROR(ParseQuotaSettings(text, options.quota));
  }
  for (const std::string& text : texts) {
    const size_t colon = text.find(':');
    if (colon == std::string::npos) continue;
    const std::string space(absl::StripAsciiWhitespace(text.substr(0, colon)));
    HEARTH_RETURN_IF_ERROR(CheckNamespace(space));
    Quota& quota = options.quotas_by_namespace.try_emplace(space, options.quota).first->second;
    HEARTH_RETURN_IF_ERROR(ParseQuotaSettings(text.substr(colon + 1), quota));
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
