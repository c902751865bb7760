#include "client/offload/object_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <openssl/sha.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "absl/functional/function_ref.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/offload/entry_jumps.h"
#include "client/offload/unwind_table.h"

namespace hearth::offload {
namespace {

std::string Hexadecimal(std::span<const uint8_t> bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void ForEachSymbol(Elf* elf, Elf64_Word table_type,
                   absl::FunctionRef<void(const char* name, const GElf_Sym& symbol)> visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != table_type) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name)) visit(name, symbol);
    }
  }
}

// The names belong to `elf`.
std::map<uint64_t, const char*> ImportsBySlot(Elf* elf) {
  std::map<uint64_t, const char*> imports;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    GElf_Shdr symbols_header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) continue;
    Elf_Scn* symbols = elf_getscn(elf, header.sh_link);
    if (gelf_getshdr(symbols, &symbols_header) == nullptr) continue;
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(elf_getdata(section, nullptr), i, &entry) != nullptr; ++i) {
      const auto number = static_cast<int>(GELF_R_SYM(entry.r_info));
      if (number == 0 || gelf_getsym(elf_getdata(symbols, nullptr), number, &symbol) == nullptr)
        continue;
      if (const char* name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name)) {
        imports[entry.r_offset] = name;
      }
    }
  }
  return imports;
}

Elf_Data* SegmentData(Elf* elf, const Elf64_Phdr& segment, Elf_Type type) {
  return elf_getdata_rawchunk(elf, static_cast<int64_t>(segment.p_offset), segment.p_filesz, type);
}

}  // namespace

std::string Sha256(std::span<const uint8_t> bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  return Hexadecimal(digest);
}

absl::StatusOr<std::unique_ptr<ObjectFile>> ObjectFile::Open(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file) return Open(std::move(file));
  return absl::NotFoundError(
      absl::StrCat("cannot read ", path, ": ", std::generic_category().message(errno)));
}

absl::StatusOr<std::unique_ptr<ObjectFile>> ObjectFile::Open(Descriptor file) {
  std::unique_ptr<ObjectFile> object(new ObjectFile(std::move(file)));
  const Elf64_Ehdr* header = elf64_getehdr(object->elf_);
  if (header == nullptr || header->e_machine != EM_X86_64) {
    return absl::InvalidArgumentError(absl::StrCat(object->path_, " is not a program for x86-64"));
  }
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(object->elf_, i, &segment) != nullptr; ++i) {
    object->segments_.push_back(segment);
  }
  object->FindBuildId();
  object->has_text_relocations_ = object->DynamicEntry(DT_TEXTREL) ||
                                  (object->DynamicEntry(DT_FLAGS).value_or(0) & DF_TEXTREL) != 0;
  return object;
}

// The file is read and not mapped, since it may be cut short at any time.
ObjectFile::ObjectFile(Descriptor file) : file_(std::move(file)) {
  [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT);
  std::error_code ignored;
  path_ = std::filesystem::read_symlink(absl::StrCat("/proc/self/fd/", file_.get()), ignored);
  struct stat status = {};
  if (fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  file_bytes_ = status.st_size;
  elf_ = elf_begin(file_.get(), ELF_C_READ, nullptr);
}

ObjectFile::~ObjectFile() { elf_end(elf_); }

std::string ObjectFile::file_name() const { return std::filesystem::path(path_).filename(); }

const std::string& ObjectFile::identity() {
  if (identity_.empty()) {
    identity_ = build_id_.bytes.empty() ? "sha256:" + Sha256(Read(0, file_bytes_))
                                        : "build-id:" + Hexadecimal(build_id_.bytes);
  }
  return identity_;
}

uint64_t ObjectFile::low() const {
  const auto first = std::ranges::find(segments_, PT_LOAD, &Elf64_Phdr::p_type);
  return first == segments_.end() ? 0 : first->p_vaddr;
}

uint64_t ObjectFile::high() const {
  uint64_t high = 0;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD) high = std::max(high, segment.p_vaddr + segment.p_memsz);
  }
  return high;
}

std::string ObjectFile::interpreter() const {
  const auto segment = std::ranges::find(segments_, PT_INTERP, &Elf64_Phdr::p_type);
  if (segment == segments_.end()) return "";
  const std::vector<uint8_t> path = Read(segment->p_offset, segment->p_filesz);
  return {path.begin(), std::ranges::find(path, 0)};
}

uint64_t ObjectFile::thread_local_bytes() const {
  const auto segment = std::ranges::find(segments_, PT_TLS, &Elf64_Phdr::p_type);
  return segment == segments_.end() ? 0 : segment->p_memsz + segment->p_align;
}

bool ObjectFile::is_of_c_library() const {
  const std::string name = file_name();
  return std::ranges::any_of(
      std::array{"libc.so.", "libc-2.", "libm.so.", "libm-2.", "ld-linux-", "ld-2."},
      [&](const char* start) { return name.starts_with(start); });
}

std::optional<uint64_t> ObjectFile::DynamicEntry(int64_t tag) const {
  const auto dynamic = std::ranges::find(segments_, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return std::nullopt;
  Elf_Data* entries = SegmentData(elf_, *dynamic, ELF_T_DYN);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(entries, i, &entry) != nullptr && entry.d_tag != DT_NULL; ++i) {
    if (entry.d_tag == tag) return entry.d_un.d_val;
  }
  return std::nullopt;
}

// It goes by the program headers, since a file may have lost its section headers.
bool ObjectFile::MayImport(std::string_view symbol) const {
  const std::optional<uint64_t> address = DynamicEntry(DT_STRTAB);
  if (!address) return false;
  for (const Elf64_Phdr& segment : segments_) {
    const uint64_t start = *address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || start >= segment.p_filesz) continue;
    const std::vector<uint8_t> names =
        Read(segment.p_offset + start, DynamicEntry(DT_STRSZ).value_or(0));
    const std::string wanted(symbol);
    return names.empty() ||
           memmem(names.data(), names.size(), wanted.c_str(), wanted.size() + 1) != nullptr;
  }
  return true;
}

const std::vector<FunctionPlace>& ObjectFile::functions() {
  if (functions_) return *functions_;
  std::vector<FunctionPlace>& found = functions_.emplace();
  for (const Elf64_Word table : {SHT_DYNSYM, SHT_SYMTAB}) {
    ForEachSymbol(elf_, table, [&](const char* name, const GElf_Sym& symbol) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
          symbol.st_size != 0) {
        found.push_back({name, symbol.st_value, symbol.st_size});
      }
    });
  }
  imports_ = ImportsBySlot(elf_);
  const std::string prefix = file_name() + "+0x";
  for (const auto [address, bytes] : UnwindRanges(elf_, segments_)) {
    found.push_back({absl::StrCat(prefix, absl::Hex(address)), address, bytes});
  }
  std::ranges::stable_sort(found, {}, &FunctionPlace::address);
  found.erase(std::ranges::unique(found, {}, &FunctionPlace::address).begin(), found.end());
  return found;
}

const FunctionPlace* ObjectFile::FunctionAround(uint64_t address) {
  auto after = std::ranges::upper_bound(functions(), address, {}, &FunctionPlace::address);
  if (after == functions().begin()) return nullptr;
  const FunctionPlace& place = *--after;
  return address - place.address < place.bytes ? &place : nullptr;
}

std::string ObjectFile::ImportAt(uint64_t slot) {
  functions();
  const auto found = imports_.find(slot);
  return found == imports_.end() ? "" : found->second;
}

std::vector<FunctionPlace> ObjectFile::CodeSegments() const {
  std::vector<FunctionPlace> places;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_X)) {
      places.push_back({"", segment.p_vaddr, segment.p_filesz});
    }
  }
  return places;
}

std::vector<uint8_t> ObjectFile::Code(const FunctionPlace& place) const {
  for (const Elf64_Phdr& segment : segments_) {
    const uint64_t start = place.address - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_X) &&
        start <= segment.p_filesz && place.bytes <= segment.p_filesz - start) {
      return Read(segment.p_offset + start, place.bytes);
    }
  }
  return {};
}

const EntryJumps& ObjectFile::entry_jumps() {
  std::call_once(entry_jumps_found_, [&] { entry_jumps_ = std::make_unique<EntryJumps>(*this); });
  return *entry_jumps_;
}

std::vector<uint8_t> ObjectFile::Read(uint64_t offset, uint64_t bytes) const {
  if (offset > file_bytes_ || bytes > file_bytes_ - offset) return {};
  std::vector<uint8_t> content(bytes);
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t got = pread(file_.get(), content.data() + done, bytes - done, offset + done);
    if (got <= 0) return {};
    done += got;
  }
  return content;
}

void ObjectFile::FindBuildId() {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_NOTE) continue;
    Elf_Data* notes = SegmentData(elf_, segment, segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name = 0;
    size_t value = 0;
    for (size_t next = 0; (next = gelf_getnote(notes, next, &note, &name, &value)) != 0;) {
      const auto* bytes = static_cast<const uint8_t*>(notes->d_buf);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
          std::memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
        build_id_ = {segment.p_vaddr + value, {bytes + value, bytes + value + note.n_descsz}};
        return;
      }
    }
  }
}

}  // namespace hearth::offload
