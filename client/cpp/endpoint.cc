#include "client/cpp/endpoint.h"

#include <grpc/grpc.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {
namespace {

// The daemon hangs up on pings less than 10 s apart. A dead peer is noticed after twice this.
constexpr int kKeepaliveMillis = 20'000;
// Several times a system's whole bundle of authorities.
constexpr size_t kMaxPemBytes = size_t{4} << 20;

// An empty path gives nothing. `label` is how the wanted block's first line ends.
absl::StatusOr<std::string> ReadPem(const char* role, const std::string& path, const char* label) {
  if (path.empty()) return "";
  const auto refuse = [&](const std::string& why) {
    return FailArgument(absl::StrCat("cannot use the TLS ", role, " file \"",
                                     absl::Utf8SafeCHexEscape(path), "\": ", why));
  };
  std::FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return refuse(std::generic_category().message(errno));
  const absl::Cleanup close = [&] { static_cast<void>(std::fclose(file)); };
  std::string text(kMaxPemBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  if (std::ferror(file) != 0) return refuse(std::generic_category().message(errno));
  if (text.size() > kMaxPemBytes) return refuse("it is over the limit of 4 MiB");
  if (!absl::StrContains(text, absl::StrCat(" ", label, "-----"))) {
    return refuse(absl::StrCat("it has no ", label, " in PEM form"));
  }
  // OpenSSL would ask the terminal for the passphrase.
  if (absl::StrContains(text, "BEGIN ENCRYPTED") || absl::StrContains(text, "4,ENCRYPTED")) {
    return refuse("it is encrypted");
  }
  text.shrink_to_fit();
  return text;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> MakeCredentials(
    const std::optional<TlsOptions>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  HEARTH_CLIENT_LET(authorities, ReadPem("CA", tls->ca_file, "CERTIFICATE"));
  HEARTH_CLIENT_LET(certificate, ReadPem("certificate", tls->certificate_file, "CERTIFICATE"));
  HEARTH_CLIENT_LET(key, ReadPem("key", tls->key_file, "PRIVATE KEY"));
  return grpc::SslCredentials(
      {.pem_root_certs = authorities, .pem_private_key = key, .pem_cert_chain = certificate});
}

grpc::ChannelArguments MakeArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxWireBytes);
  arguments.SetMaxSendMessageSize(kMaxWireBytes);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Sequence numbers make the retries, and gRPC's own would keep a copy of each message.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Clients in one process get a connection each, and none goes by way of $http_proxy.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

// Why the daemon refused a call, if it says.
std::optional<Reason> StatedReason(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto trailer = trailers.find("hearth-reason");
  v1::Reason reason = v1::REASON_UNSPECIFIED;
  if (trailer == trailers.end() ||
      !v1::Reason_Parse(std::string(trailer->second.data(), trailer->second.size()), &reason)) {
    return std::nullopt;
  }
  return static_cast<Reason>(reason);
}

}  // namespace

absl::StatusOr<Endpoint> Endpoint::Create(const ClientOptions& options) {
  // Never undone: shutting the library down can wait 10 s for a poller that a full socket started.
  [[maybe_unused]] static const bool kStarted = (grpc_init(), true);
  HEARTH_CLIENT_LET(credentials, MakeCredentials(options.tls));
  // With no scheme, gRPC would take a host's name for one.
  const std::string target =
      SocketPath(options.address) ? options.address : "dns:///" + options.address;
  return Endpoint(options, grpc::CreateCustomChannel(target, credentials, MakeArguments()));
}

void Endpoint::AddHeaders(grpc::ClientContext& context) const {
  if (!options_.namespace_name.empty()) {
    context.AddMetadata("hearth-namespace", options_.namespace_name);
  }
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
}

absl::Status Endpoint::Explain(const grpc::Status& status,
                               const grpc::ClientContext& context) const {
  if (status.ok()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string message = status.error_message();
  // There is more to tell of a daemon that is out of reach.
  if (code != absl::StatusCode::kUnavailable) {
    if (const std::optional<Reason> reason = StatedReason(context)) {
      return Fail(code, *reason, message);
    }
  }
  switch (status.error_code()) {
    case grpc::CANCELLED:
      return OutOfReach("the call was cut short, or it did not reply in time");
    case grpc::UNAVAILABLE:
    case grpc::INTERNAL:
    case grpc::UNKNOWN:
      return OutOfReach(WhyNotConnected(message));
    case grpc::UNIMPLEMENTED:
      return Fail(code, Reason::kUnsupported,
                  absl::StrCat("the server at ", options_.address,
                               " does not offer this call of hearth.v1. ", message));
    case grpc::INVALID_ARGUMENT:
      return FailArgument(message);
    case grpc::RESOURCE_EXHAUSTED:
      return Fail(code, Reason::kLimitExceeded, message);
    case grpc::UNAUTHENTICATED:
      return Fail(code, Reason::kUnauthenticated, message);
    case grpc::PERMISSION_DENIED:
      return Fail(code, Reason::kPermissionDenied, message);
    default:
      return Fail(code, Reason::kUnspecified, message);
  }
}

absl::Status Endpoint::OutOfReach(const std::string& cause) const {
  return Fail(absl::StatusCode::kUnavailable, Reason::kUnavailable,
              absl::StrCat("no answer from a Hearth daemon at ", options_.address, ": ", cause));
}

// gRPC tells a handshake's failure only in words, and a peer that refuses one just hangs up.
std::string Endpoint::WhyNotConnected(const std::string& message) const {
  const auto says = [&](const char* words) { return absl::StrContains(message, words); };
  if (options_.tls && (says("empty address list") || says("secure client channel"))) {
    return "the TLS files are damaged, or the key is not the certificate's";
  }
  if (!says("last error: ")) return message;
  // gRPC wraps the system's error in layers of its own, and the innermost comes last.
  std::string cause = message.substr(message.rfind(": ") + 2);
  if (says("not in peer certificate")) return "its TLS certificate is for another host: " + cause;
  if (says("andshake")) {
    return "the TLS handshake failed: it does not serve TLS, or the CA does not vouch for its "
           "certificate (" +
           cause + ")";
  }
  if (SocketPath(options_.address) || !(says("closed") || says("reset") || says("Broken pipe"))) {
    return cause;
  }
  if (!options_.tls) return "it hung up, as it does on plain text if it serves TLS (" + cause + ")";
  return absl::StrCat("it hung up, as it does if it ",
                      options_.tls->certificate_file.empty() ? "wants a client certificate"
                                                             : "refuses the client certificate",
                      " (", cause, ")");
}

}  // namespace hearth::internal
