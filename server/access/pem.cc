#include "server/access/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/access/small_file.h"
#include "server/log.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

template <auto kFree>
struct SslDeleter {
  void operator()(auto* object) const { kFree(object); }
};
template <typename Object, auto kFree>
using SslPointer = std::unique_ptr<Object, SslDeleter<kFree>>;
using Certificate = SslPointer<X509, X509_free>;
using PrivateKey = SslPointer<EVP_PKEY, EVP_PKEY_free>;
using TextReader = SslPointer<BIO, BIO_free>;

TextReader ReaderOf(const std::string& text) {
  ERR_clear_error();
  return TextReader(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string SslCause() {
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason == nullptr ? "OpenSSL gives no cause" : reason;
}

// OpenSSL would otherwise ask on the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* asked) {
  if (asked != nullptr) *static_cast<bool*>(asked) = true;
  return -1;
}

absl::StatusOr<std::string> ReadPem(const std::filesystem::path& path, Secrecy secrecy) {
  HEARTH_ASSIGN_OR_RETURN(std::string text, ReadSmallFile(path, secrecy));
  // gRPC would read no further.
  if (text.find('\0') != std::string::npos) return BadFile(path, "it is not PEM text");
  return text;
}

absl::StatusOr<std::vector<Certificate>> ParseCertificates(const std::filesystem::path& path,
                                                           const std::string& text) {
  const TextReader reader = ReaderOf(text);
  std::vector<Certificate> certificates;
  while (X509* const next = PEM_read_bio_X509_AUX(reader.get(), nullptr, NoPassphrase, nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return BadFile(
        path, absl::StrCat("certificate ", certificates.size() + 1, " is damaged: ", SslCause()));
  }
  ERR_clear_error();
  if (certificates.empty()) return BadFile(path, "it has no PEM certificate");
  return certificates;
}

absl::StatusOr<PrivateKey> ParseKey(const std::filesystem::path& path, const std::string& text) {
  bool encrypted = false;
  PrivateKey key(PEM_read_bio_PrivateKey(ReaderOf(text).get(), nullptr, NoPassphrase, &encrypted));
  ERR_clear_error();
  if (key != nullptr) return key;
  return BadFile(path, encrypted ? "the key is encrypted; remove its passphrase with openssl pkey"
                                 : "it has no PEM private key, or a damaged one");
}

// OpenSSL refuses keys and signatures that are too weak for the system's policy.
absl::Status CheckUsable(const std::filesystem::path& path, const std::vector<Certificate>& chain) {
  const SslPointer<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  bool usable = context != nullptr && SSL_CTX_use_certificate(context.get(), chain[0].get()) == 1;
  for (size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  }
  return usable ? absl::OkStatus() : BadFile(path, "it cannot be used: " + SslCause());
}

// Only a warning, since this host's clock may be what is wrong.
void WarnIfOutOfDate(const std::filesystem::path& path, const X509& certificate) {
  const bool expired = X509_cmp_current_time(X509_get0_notAfter(&certificate)) < 0;
  if (!expired && X509_cmp_current_time(X509_get0_notBefore(&certificate)) < 0) return;
  Log(Severity::kWarning, "invalid_certificate",
      {{"file", path.native()}, {"message", expired ? "it has expired" : "it is not yet valid"}});
}

}  // namespace

absl::StatusOr<TlsTexts> ReadTlsFiles(const TlsFiles& files) {
  TlsTexts texts;
  HEARTH_ASSIGN_OR_RETURN(texts.certificates, ReadPem(files.certificate, Secrecy::kPublic));
  HEARTH_ASSIGN_OR_RETURN(const auto chain,
                          ParseCertificates(files.certificate, texts.certificates));
  HEARTH_ASSIGN_OR_RETURN(texts.key, ReadPem(files.key, Secrecy::kSecret));
  HEARTH_ASSIGN_OR_RETURN(const PrivateKey key, ParseKey(files.key, texts.key));
  if (X509_check_private_key(chain[0].get(), key.get()) != 1) {
    ERR_clear_error();
    return BadFile(files.key,
                   "it is not the key of the first certificate in " + files.certificate.native());
  }
  HEARTH_RETURN_IF_ERROR(CheckUsable(files.certificate, chain));
  if (const auto& path = files.client_authorities) {
    HEARTH_ASSIGN_OR_RETURN(texts.client_authorities, ReadPem(*path, Secrecy::kPublic));
    HEARTH_RETURN_IF_ERROR(ParseCertificates(*path, texts.client_authorities).status());
  }
  WarnIfOutOfDate(files.certificate, *chain[0]);
  return texts;
}

}  // namespace hearth::server
