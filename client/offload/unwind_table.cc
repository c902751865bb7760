#include "client/offload/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <string_view>

namespace hearth::offload {
namespace {

// How compilers and linkers for x86-64 write an address: 32 bits, from where it stands.
constexpr uint8_t kRelative32 = DW_EH_PE_pcrel | DW_EH_PE_sdata4;

int32_t Read32(const void* bytes) {
  int32_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// What lies from an address to the end of its segment.
Elf_Data* DataFrom(Elf* elf, std::span<const Elf64_Phdr> segments, uint64_t address) {
  for (const Elf64_Phdr& segment : segments) {
    const uint64_t start = address - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && start < segment.p_filesz) {
      return elf_getdata_rawchunk(elf, static_cast<int64_t>(segment.p_offset + start),
                                  segment.p_filesz - start, ELF_T_BYTE);
    }
  }
  return nullptr;
}

// The letter R stands for the encoding of addresses, and those after it have no data.
bool HasRelativeAddresses(const Dwarf_CIE& cie) {
  const std::string_view letters = cie.augmentation;
  return (letters.ends_with("R") || letters.ends_with("RS")) && cie.augmentation_data_size != 0 &&
         cie.augmentation_data[cie.augmentation_data_size - 1] == kRelative32;
}

}  // namespace

// It goes by the program headers, since a file may have lost its section headers too.
std::vector<UnwindRange> UnwindRanges(Elf* elf, std::span<const Elf64_Phdr> segments) {
  const auto index = std::ranges::find(segments, PT_GNU_EH_FRAME, &Elf64_Phdr::p_type);
  if (index == segments.end()) return {};
  const Elf_Data* header =
      elf_getdata_rawchunk(elf, static_cast<int64_t>(index->p_offset), 8, ELF_T_BYTE);
  if (header == nullptr) return {};
  const auto* fields = static_cast<const uint8_t*>(header->d_buf);
  if (fields[1] != kRelative32) return {};
  const uint64_t table_address = index->p_vaddr + 4 + Read32(fields + 4);
  Elf_Data* table = DataFrom(elf, segments, table_address);
  if (table == nullptr) return {};

  std::vector<UnwindRange> ranges;
  std::set<Dwarf_Off> usable_cies;
  const unsigned char* ident = elf64_getehdr(elf)->e_ident;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(ident, table, /*eh_frame_p=*/true, offset, &next, &entry) == 0;
       offset = next) {
    if (entry.CIE_id == DW_CIE_ID_64) {
      if (HasRelativeAddresses(entry.cie)) usable_cies.insert(offset);
    } else if (usable_cies.contains(entry.fde.CIE_pointer) &&
               entry.fde.end - entry.fde.start >= 8) {
      const uint64_t here = table_address + (entry.fde.start - static_cast<uint8_t*>(table->d_buf));
      const int32_t bytes = Read32(entry.fde.start + 4);
      if (bytes > 0)
        ranges.push_back({here + Read32(entry.fde.start), static_cast<uint64_t>(bytes)});
    }
  }
  return ranges;
}

}  // namespace hearth::offload
