#include "server/store/torn_tail.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/status_macros.h"
#include "server/store/format.h"

namespace hearth::server::store {
namespace {

enum class Sequel : uint8_t { kNothing, kUnsyncedFrames, kProofOfSync };

// What sound frame headers, from the offset on, say of the record with that number.
absl::StatusOr<Sequel> ReadSequel(const File& file, uint64_t offset, uint32_t seed,
                                  uint64_t number) {
  Sequel sequel = Sequel::kNothing;
  std::string window(size_t{64} << 10, '\0');
  for (;;) {
    HEARTH_ASSIGN_OR_RETURN(const size_t count, file.ReadAt(offset, window.data(), window.size()));
    if (count < kFrameHeaderBytes) return sequel;
    for (size_t at = 0; at + kFrameHeaderBytes <= count; ++at, ++offset) {
      const std::optional<FrameHeader> frame =
          DecodeFrameHeader({window.data() + at, kFrameHeaderBytes}, seed);
      if (!frame || frame->number < number) continue;
      if (frame->number - number > frame->unsynced) return Sequel::kProofOfSync;
      sequel = Sequel::kUnsyncedFrames;
    }
  }
}

// The first sector counts only from `from`, since an earlier write may have filled its start.
absl::StatusOr<bool> HasBlankSector(const File& file, uint64_t from, uint64_t to) {
  std::array<char, 512> sector{};
  while (from < to) {
    const size_t size = sector.size() - from % sector.size();
    HEARTH_ASSIGN_OR_RETURN(const size_t count, file.ReadAt(from, sector.data(), size));
    if (std::string_view(sector.data(), count).find_first_not_of('\0') == std::string_view::npos) {
      return true;
    }
    from += size;
  }
  return false;
}

}  // namespace

absl::StatusOr<bool> IsTornTail(const File& file, const FrameReader& reader,
                                FrameReader::Found found) {
  if (found == FrameReader::Found::kCutShort) return true;
  const uint64_t after =
      found == FrameReader::Found::kBadHeader ? reader.offset() + 1 : reader.end();
  HEARTH_ASSIGN_OR_RETURN(const Sequel sequel,
                          ReadSequel(file, after, FrameSeed(reader.file()), reader.next_number()));
  if (sequel != Sequel::kUnsyncedFrames) return sequel == Sequel::kNothing;
  return HasBlankSector(file, reader.offset(), reader.end());
}

}  // namespace hearth::server::store
