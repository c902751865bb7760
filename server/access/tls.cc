#include "server/access/tls.h"

#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "server/access/pem.h"
#include "server/status_macros.h"

namespace hearth::server {

struct Tls::State {
  TlsFiles files;
  std::mutex mutex;
  std::shared_ptr<const TlsTexts> texts;
  std::vector<std::shared_ptr<Port>> ports;
};

// gRPC's C++ credentials are fixed, or poll their files unchecked. Its core can instead ask before
// each handshake whether they have changed.
class Tls::Port final : public grpc::ServerCredentials {
 public:
  explicit Port(State& state) : state_(state) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* const credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            state_.files.client_authorities
                ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            &Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* port, grpc_ssl_server_certificate_config** config) {
    Port& self = *static_cast<Port*>(port);
    const std::lock_guard lock(self.state_.mutex);
    if (self.given_ == self.state_.texts) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    self.given_ = self.state_.texts;
    const TlsTexts& texts = *self.given_;
    const grpc_ssl_pem_key_cert_pair identity{texts.key.c_str(), texts.certificates.c_str()};
    // gRPC aborts without authorities, even if it is to ask for no client's certificate.
    const std::string& authorities =
        self.state_.files.client_authorities ? texts.client_authorities : texts.certificates;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &identity, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  State& state_;
  std::shared_ptr<const TlsTexts> given_;
};

Tls::Tls(const TlsFiles& files) : state_(std::make_unique<State>()) { state_->files = files; }

Tls::~Tls() = default;

absl::StatusOr<std::unique_ptr<Tls>> Tls::Load(const TlsFiles& files) {
  std::unique_ptr<Tls> tls(new Tls(files));
  HEARTH_RETURN_IF_ERROR(tls->Reload());
  return tls;
}

absl::Status Tls::Reload() {
  HEARTH_ASSIGN_OR_RETURN(TlsTexts texts, ReadTlsFiles(state_->files));
  const std::lock_guard lock(state_->mutex);
  state_->texts = std::make_shared<const TlsTexts>(std::move(texts));
  return absl::OkStatus();
}

std::shared_ptr<grpc::ServerCredentials> Tls::NewCredentials() {
  return state_->ports.emplace_back(std::make_shared<Port>(*state_));
}

}  // namespace hearth::server
