#include "client/cli/credentials.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

constexpr char kTokenVariable[] = "HEARTH_TOKEN";
constexpr char kCaVariable[] = "HEARTH_TLS_CA";
constexpr char kCertificateVariable[] = "HEARTH_TLS_CERT";
constexpr char kKeyVariable[] = "HEARTH_TLS_KEY";

// No message shows any of the file's text.
absl::StatusOr<std::string> ReadToken(const std::string& path) {
  HEARTH_CLIENT_LET(file, formats::TextFile::Read(path));
  const absl::string_view token = absl::StripAsciiWhitespace(file.text());
  if (!token.empty() && std::ranges::all_of(token, absl::ascii_isgraph)) return std::string(token);
  return absl::InvalidArgumentError(absl::StrCat(
      file.name(), ": --token-file must hold one token, of printable ASCII, and nothing else"));
}

std::string FlagOrVariable(const std::optional<std::string>& flag, const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return flag.value_or(value == nullptr ? "" : value);
}

}  // namespace

absl::StatusOr<ClientOptions> ReadCredentials(const CredentialFlags& flags) {
  ClientOptions options;
  if (flags.token_file) {
    HEARTH_CLIENT_LET(token, ReadToken(*flags.token_file));
    options.token = token;
  }
  if (flags.tls || flags.ca_file || flags.certificate_file || flags.key_file) {
    options.tls = {.ca_file = FlagOrVariable(flags.ca_file, kCaVariable),
                   .certificate_file = FlagOrVariable(flags.certificate_file, kCertificateVariable),
                   .key_file = FlagOrVariable(flags.key_file, kKeyVariable)};
  }
  return options;
}

void ForgetCredentialsInEnvironment() {
  for (const char* variable : {kTokenVariable, kCaVariable, kCertificateVariable, kKeyVariable}) {
    unsetenv(variable);  // NOLINT(concurrency-mt-unsafe)
  }
}

}  // namespace hearth::cli
