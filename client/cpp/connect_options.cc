#include "client/cpp/connect_options.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/environment.h"
#include "client/cpp/failure.h"

namespace hearth::internal {
namespace {

// The size of sockaddr_un::sun_path, less its terminator.
constexpr size_t kMaxSocketPath = 107;
// Half of what gRPC allows all of a call's headers.
constexpr size_t kMaxTokenBytes = 4096;

void FillIn(ClientOptions& options) {
  if (options.address.empty()) options.address = FromEnvironment("HEARTH_SERVER");
  if (options.address.empty()) options.address = kDefaultAddress;
  if (options.token.empty()) options.token = FromEnvironment(kTokenVariable);
  // A token that was read from a file often brings its line's ending along.
  absl::StripAsciiWhitespace(&options.token);
  if (SocketPath(options.address)) {
    options.tls.reset();
  } else if (!options.tls) {
    TlsOptions named{FromEnvironment(kCaVariable), FromEnvironment(kCertificateVariable),
                     FromEnvironment(kKeyVariable)};
    if (!named.ca_file.empty() || !named.certificate_file.empty() || !named.key_file.empty()) {
      options.tls = std::move(named);
    }
  }
}

absl::Status CheckAddress(const std::string& address) {
  const std::string quoted = absl::StrCat("the address \"", absl::CHexEscape(address), "\"");
  if (const std::optional<std::string> path = SocketPath(address)) {
    if (!path->empty() && path->size() <= kMaxSocketPath) return absl::OkStatus();
    return FailArgument(absl::StrCat(quoted, " needs a path of 1 to ", kMaxSocketPath, " bytes"));
  }
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  const auto in_host = [](char c) { return absl::ascii_isgraph(c) && c != '/'; };
  if (colon != std::string::npos && colon > 0 && std::ranges::all_of(address, in_host) &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 && port <= UINT16_MAX) {
    return absl::OkStatus();
  }
  return FailArgument(absl::StrCat(quoted, " is neither HOST:PORT nor unix:PATH"));
}

// gRPC aborts the process on a header that it cannot send. The daemon checks the rest.
absl::Status CheckHeaders(const ClientOptions& options) {
  if (!std::ranges::all_of(options.namespace_name, absl::ascii_isgraph)) {
    return FailArgument(absl::StrCat("the namespace \"", absl::CHexEscape(options.namespace_name),
                                     "\" must be printable ASCII, with no space"));
  }
  if (options.token.size() > kMaxTokenBytes ||
      !std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return FailArgument(
        absl::StrCat("the token must be printable ASCII, with no space, and at most ",
                     kMaxTokenBytes, " bytes"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ClientOptions> ResolveOptions(ClientOptions options) {
  FillIn(options);
  HEARTH_CLIENT_TRY(CheckAddress(options.address));
  HEARTH_CLIENT_TRY(CheckHeaders(options));
  if (options.tls && options.tls->certificate_file.empty() != options.tls->key_file.empty()) {
    return FailArgument("a TLS certificate and its key must be given together");
  }
  if (options.lease != absl::ZeroDuration() &&
      (options.lease < absl::Milliseconds(100) || options.lease > absl::Hours(24))) {
    return FailArgument("a lease lasts from 100 ms to a day");
  }
  if (options.page_bytes < sizeof(uint64_t) || options.page_bytes > kMaxMessageBytes / 2) {
    return FailArgument("page_bytes must be from 8 bytes to 128 MiB");
  }
  if (options.retry_time < absl::ZeroDuration()) {
    return FailArgument("retry_time must not be negative");
  }
  return options;
}

std::optional<std::string> SocketPath(const std::string& address) {
  constexpr std::string_view kScheme = "unix:";
  if (!address.starts_with(kScheme)) return std::nullopt;
  return address.substr(kScheme.size());
}

}  // namespace hearth::internal
