#include "tests/harness/secrets.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <stdexcept>

namespace hearth::testing {
namespace {

template <typename Object, typename Result>
auto OwnedBySsl(Object* object, Result (*release)(Object*)) {
  if (object == nullptr) throw std::runtime_error("OpenSSL could not make or read something");
  return std::unique_ptr<Object, Result (*)(Object*)>(object, release);
}

auto OpenPem(const std::filesystem::path& path, const char* mode) {
  return OwnedBySsl(BIO_new_file(path.c_str(), mode), BIO_free);
}

void AddExtension(X509& certificate, int id, const char* value) {
  const auto extension =
      OwnedBySsl(X509V3_EXT_conf_nid(nullptr, nullptr, id, value), X509_EXTENSION_free);
  X509_add_ext(&certificate, extension.get(), -1);
}

void SignBy(const Identity& authority, X509& certificate) {
  const auto issuer = OwnedBySsl(
      PEM_read_bio_X509(OpenPem(authority.certificate, "r").get(), nullptr, nullptr, nullptr),
      X509_free);
  const auto key = OwnedBySsl(
      PEM_read_bio_PrivateKey(OpenPem(authority.key, "r").get(), nullptr, nullptr, nullptr),
      EVP_PKEY_free);
  X509_set_issuer_name(&certificate, X509_get_subject_name(issuer.get()));
  X509_sign(&certificate, key.get(), EVP_sha256());
}

// Without an authority, it is one.
Identity Certify(const std::filesystem::path& stem, const Identity* authority, int days) {
  const auto key = OwnedBySsl(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = OwnedBySsl(X509_new(), X509_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1);
  X509_time_adj_ex(X509_getm_notBefore(certificate.get()), std::min(days, 0) - 1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(certificate.get()), days, 0, nullptr);
  X509_set_pubkey(certificate.get(), key.get());
  X509_NAME* const subject = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(stem.filename().c_str()), -1,
                             -1, 0);
  if (authority == nullptr) {
    AddExtension(*certificate, NID_basic_constraints, "critical,CA:TRUE");
    X509_set_issuer_name(certificate.get(), subject);
    X509_sign(certificate.get(), key.get(), EVP_sha256());
  } else {
    AddExtension(*certificate, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1");
    SignBy(*authority, *certificate);
  }
  Identity identity{stem.native() + ".crt", WriteSecret(stem.native() + ".key", "")};
  if (PEM_write_bio_X509(OpenPem(identity.certificate, "w").get(), certificate.get()) != 1 ||
      PEM_write_bio_PrivateKey(OpenPem(identity.key, "w").get(), key.get(), nullptr, nullptr, 0,
                               nullptr, nullptr) != 1) {
    throw std::runtime_error("cannot write " + stem.native());
  }
  return identity;
}

}  // namespace

Identity MakeAuthority(const std::filesystem::path& stem) { return Certify(stem, nullptr, 1); }

Identity MakeIdentity(const std::filesystem::path& stem, const Identity& authority, int days) {
  return Certify(stem, &authority, days);
}

std::filesystem::path WriteSecret(const std::filesystem::path& path, const std::string& text) {
  using std::filesystem::perms;
  std::ofstream(path, std::ios::binary) << text;
  std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
  return path;
}

}  // namespace hearth::testing
