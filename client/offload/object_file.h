// An executable or a shared library: who it is, and where its functions lie. Addresses are the
// file's own, without a load bias. One thread at a time may use it, but once `functions` has been
// called, any may look for functions and jumps, and read code.
#pragma once

#include <elf.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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

class EntryJumps;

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
  // The dynamic linker that it names. Empty if it is a library, or statically linked.
  std::string interpreter() const;
  // With the room to align them.
  uint64_t thread_local_bytes() const;
  // Its code as loaded may differ from the file's.
  bool has_text_relocations() const { return has_text_relocations_; }
  // libc, libm or the dynamic linker.
  bool is_of_c_library() const;
  // True too if it defines the symbol, or has one whose name ends so.
  bool MayImport(std::string_view symbol) const;

  // From symbols and unwind tables, in order of address, and one to an address.
  const std::vector<FunctionPlace>& functions();
  const FunctionPlace* FunctionAround(uint64_t address);
  // The function whose address the dynamic linker puts in this slot. Empty if none is known.
  std::string ImportAt(uint64_t slot);
  // The segments that are executable and not writable, as places with no names.
  std::vector<FunctionPlace> CodeSegments() const;
  // Empty unless it lies in one of those.
  std::vector<uint8_t> Code(const FunctionPlace& place) const;
  const EntryJumps& entry_jumps();

 private:
  explicit ObjectFile(Descriptor file);

  std::vector<uint8_t> Read(uint64_t offset, uint64_t bytes) const;
  void FindBuildId();
  std::optional<uint64_t> DynamicEntry(int64_t tag) const;

  Descriptor file_;
  uint64_t file_bytes_ = 0;
  std::string path_;
  Elf* elf_ = nullptr;
  std::vector<Elf64_Phdr> segments_;
  std::map<uint64_t, const char*> imports_;
  Note build_id_;
  bool has_text_relocations_ = false;
  std::string identity_;
  std::optional<std::vector<FunctionPlace>> functions_;
  std::once_flag entry_jumps_found_;
  std::unique_ptr<EntryJumps> entry_jumps_;
};

}  // namespace hearth::offload
