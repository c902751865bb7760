// An executable or a shared library: who it is, and where its functions lie. Addresses are the
// file's own, without a load bias. One thread at a time may use it, but once `functions` has been
// called, any may look for functions and read their code.
#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/same_host/system.h"

struct Elf;

namespace hearth::offload {

using same_host::Descriptor;

struct FunctionPlace {
  // Its symbol, or else as in "libimage.so+0x1130".
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
};

// In hexadecimal.
std::string Sha256(std::span<const uint8_t> bytes);

class ObjectFile {
 public:
  struct Note {
    uint64_t address = 0;
    std::vector<uint8_t> bytes;
  };

  // These fail unless it is an ELF file for x86-64.
  static absl::StatusOr<std::unique_ptr<ObjectFile>> Open(const std::string& path);
  static absl::StatusOr<std::unique_ptr<ObjectFile>> Open(Descriptor file);
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;
  ~ObjectFile();

  const std::string& path() const { return path_; }
  std::string file_name() const;
  // It has no bytes if the file has no build id.
  const Note& build_id() const { return build_id_; }
  // "build-id:" and that, or else "sha256:" and the hash of the whole file.
  const std::string& identity();

  uint64_t low() const;
  uint64_t high() const;
  bool has_interpreter() const;
  // Its code as loaded may differ from the file's.
  bool has_text_relocations() const { return has_text_relocations_; }
  // libc, libm or the dynamic linker.
  bool is_of_c_library() const;
  std::vector<std::string> ImportedNames() const;

  // From symbols and unwind tables, in order of address, and one to an address.
  const std::vector<FunctionPlace>& functions();
  const FunctionPlace* FunctionAround(uint64_t address);
  // The segments that are executable and not writable, as places with no names.
  std::vector<FunctionPlace> CodeSegments() const;
  // Empty unless it lies in one of those.
  std::vector<uint8_t> Code(const FunctionPlace& place) const;

 private:
  explicit ObjectFile(Descriptor file);

  std::vector<uint8_t> Read(uint64_t offset, uint64_t bytes) const;
  void FindBuildId();
  bool FindTextRelocations() const;

  Descriptor file_;
  uint64_t file_bytes_ = 0;
  std::string path_;
  Elf* elf_ = nullptr;
  std::vector<Elf64_Phdr> segments_;
  Note build_id_;
  bool has_text_relocations_ = false;
  std::string identity_;
  std::optional<std::vector<FunctionPlace>> functions_;
};

}  // namespace hearth::offload
