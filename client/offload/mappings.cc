#include "client/offload/mappings.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

struct Mapping {
  bool is_device() const {
    return path.starts_with("/dev/") && !path.starts_with("/dev/shm/") &&
           !path.starts_with("/dev/zero") && !path.starts_with("/dev/hugepages/");
  }
  bool is_shared() const { return rights[3] == 's'; }
  Extent InFile() const { return {extent.low + shift, extent.high + shift}; }

  Extent extent;
  // As in "rw-p".
  std::string_view rights;
  // From an address to the offset in its file.
  uint64_t shift = 0;
  std::string_view device;
  std::string_view inode;
  std::string_view path;
};

uint64_t ParseHexadecimal(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value, 16);
  return value;
}

std::vector<Mapping> ParseMappings(std::string_view maps) {
  std::vector<Mapping> mappings;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(maps.data(), maps.size()), '\n')) {
    std::vector<std::string_view> words;
    for (const absl::string_view word : absl::StrSplit(line, ' ', absl::SkipEmpty())) {
      words.emplace_back(word.data(), word.size());
    }
    if (words.size() < 5 || words[1].size() != 4) continue;
    const uint64_t low = ParseHexadecimal(words[0]);
    const uint64_t high = ParseHexadecimal(words[0].substr(words[0].find('-') + 1));
    mappings.push_back({{low, high},
                        words[1],
                        ParseHexadecimal(words[2]) - low,
                        words[3],
                        words[4],
                        words.size() > 5 ? words[5] : ""});
  }
  return mappings;
}

// The parts of mappings that the extents are made of.
absl::StatusOr<std::vector<Mapping>> Cover(const std::vector<Mapping>& mappings,
                                           std::span<const Extent> extents) {
  std::vector<Mapping> parts;
  for (Extent rest : extents) {
    auto next = std::ranges::partition_point(
        mappings, [&](const Mapping& mapping) { return mapping.extent.high <= rest.low; });
    for (; !rest.empty(); ++next) {
      if (next == mappings.end() || next->extent.low > rest.low || next->extent.high <= rest.low ||
          next->rights[0] != 'r') {
        return absl::FailedPreconditionError("it may access memory that is not mapped");
      }
      if (next->is_device()) return absl::FailedPreconditionError("it accesses a device's memory");
      parts.push_back(*next);
      parts.back().extent = {rest.low, std::min(rest.high, next->extent.high)};
      rest.low = parts.back().extent.high;
    }
  }
  return parts;
}

}  // namespace

absl::StatusOr<Sharing> CheckMappings(std::string_view maps, std::span<const Extent> accessed,
                                      std::span<const Extent> stored) {
  const std::vector<Mapping> mappings = ParseMappings(maps);
  HEARTH_CLIENT_LET(accessed_parts, Cover(mappings, accessed));
  HEARTH_CLIENT_LET(stored_parts, Cover(mappings, stored));
  for (const Mapping& part : stored_parts) {
    if (part.rights[1] != 'w') {
      return absl::FailedPreconditionError("it may store to memory that is not writable");
    }
    const auto is_alias = [&](const Mapping& other) {
      return other.device == part.device && other.inode == part.inode &&
             other.shift != part.shift && other.InFile().Overlaps(part.InFile());
    };
    if (part.is_shared() && std::ranges::any_of(accessed_parts, is_alias)) {
      return absl::FailedPreconditionError("it accesses the same memory at two addresses");
    }
  }
  return Sharing{std::ranges::any_of(accessed_parts, &Mapping::is_shared),
                 std::ranges::any_of(stored_parts, &Mapping::is_shared)};
}

}  // namespace hearth::offload
