// Certificates, keys and token files, made when a test runs. These throw if they fail.
#pragma once

#include <filesystem>
#include <string>

namespace hearth::testing {

// Two PEM files: `stem` with .crt and with .key.
struct Identity {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

Identity MakeAuthority(const std::filesystem::path& stem);
// For a client, or for a server at localhost or 127.0.0.1. It ends in `days`, which may be
// negative.
Identity MakeIdentity(const std::filesystem::path& stem, const Identity& authority, int days = 1);

// Replaces the file with one that only its owner may read, and returns its path.
std::filesystem::path WriteSecret(const std::filesystem::path& path, const std::string& text);

}  // namespace hearth::testing
