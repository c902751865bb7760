#include "client/cli/credentials.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/environment.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// No message shows any of the file's text.
absl::StatusOr<std::string> ReadToken(const std::string& path) {
  HEARTH_CLIENT_LET(file, formats::TextFile::Read(path));
  const absl::string_view token = absl::StripAsciiWhitespace(file.text());
  if (!token.empty() && std::ranges::all_of(token, absl::ascii_isgraph)) return std::string(token);
  return absl::InvalidArgumentError(absl::StrCat(
      file.name(), ": --token-file must hold one token, of printable ASCII, and nothing else"));
}

std::string FlagOrVariable(const std::optional<std::string>& flag, const char* variable) {
  return flag.value_or(internal::FromEnvironment(variable));
}

}  // namespace

absl::StatusOr<ClientOptions> ReadCredentials(const CredentialFlags& flags) {
  ClientOptions options;
  if (flags.token_file) {
    HEARTH_CLIENT_LET(token, ReadToken(*flags.token_file));
    options.token = token;
  }
  if (flags.tls || flags.ca_file || flags.certificate_file || flags.key_file) {
    options.tls = {
        .ca_file = FlagOrVariable(flags.ca_file, internal::kCaVariable),
        .certificate_file = FlagOrVariable(flags.certificate_file, internal::kCertificateVariable),
        .key_file = FlagOrVariable(flags.key_file, internal::kKeyVariable)};
  }
  return options;
}

void ForgetCredentialsInEnvironment() {
  for (const char* variable : internal::kCredentialVariables) {
    unsetenv(variable);  // NOLINT(concurrency-mt-unsafe)
  }
}

}  // namespace hearth::cli
