#include "server/rpc/exposure.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/rpc/listen_address.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::Status CheckExposure(const std::vector<std::string>& addresses,
                           const Protection& protection) {
  std::vector<std::string> missing;
  if (!protection.tls) missing.emplace_back("TLS (--tls-cert and --tls-key)");
  if (!protection.tokens) missing.emplace_back("tokens (--tokens)");
  for (const std::string& text : addresses) {
    HEARTH_ASSIGN_OR_RETURN(const ListenAddress address, ListenAddress::Parse(text));
    if (missing.empty() || protection.insecure) continue;
    HEARTH_ASSIGN_OR_RETURN(const bool local, address.IsLocal());
    if (local) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "other hosts can reach ", text, ", so it needs ", absl::StrJoin(missing, " and "),
        ". Or listen on 127.0.0.1, or give --insecure if everyone on the network is trusted"));
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
