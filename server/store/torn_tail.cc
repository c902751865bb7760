#include "server/store/torn_tail.h"

#include <algorithm>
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

// A frame's header and its payload may have been written apart.
absl::StatusOr<bool> HasUnwrittenPart(const File& file, const FrameReader& reader) {
  HEARTH_ASSIGN_OR_RETURN(const bool blank, HasBlankSector(file, reader.offset(), reader.end()));
  if (blank) return true;
  const uint64_t payload = reader.offset() + kFrameHeaderBytes;
  return HasBlankSector(file, payload, std::min(payload + 1, reader.end()));
}

bool HeaderIsOneBitOff(std::string header, uint32_t seed) {
  for (char& byte : header) {
    for (int bit = 1; bit < 256; bit *= 2) {
      byte ^= bit;
      if (DecodeFrameHeader(header, seed)) return true;
      byte ^= bit;
    }
  }
  return false;
}

// A CRC is linear: what a flipped bit does to it depends only on the bit's distance from the end.
bool PayloadIsOneBitOff(std::string_view payload, uint32_t checksum) {
  constexpr uint32_t kPolynomial = 0xEDB88320;
  const uint32_t difference = Checksum(payload) ^ checksum;
  uint32_t effect = 1;
  for (uint64_t distance = 0; distance < 8 * payload.size(); ++distance) {
    effect = (effect >> 1) ^ (effect % 2 * kPolynomial);
    if (effect == difference) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<bool> IsTornTail(const File& file, const FrameReader& reader,
                                FrameReader::Found found) {
  if (found == FrameReader::Found::kCutShort) return true;
  const bool in_header = found == FrameReader::Found::kBadHeader;
  const uint32_t seed = FrameSeed(reader.file());
  const uint64_t after = in_header ? reader.offset() + 1 : reader.end();
  HEARTH_ASSIGN_OR_RETURN(const Sequel sequel, ReadSequel(file, after, seed, reader.next_number()));
  if (sequel == Sequel::kProofOfSync) return false;
  HEARTH_ASSIGN_OR_RETURN(const bool unwritten, HasUnwrittenPart(file, reader));
  if (unwritten || sequel == Sequel::kUnsyncedFrames) return unwritten;
  return in_header ? !HeaderIsOneBitOff(std::string(reader.payload()), seed)
                   : !PayloadIsOneBitOff(reader.payload(), reader.frame().payload_checksum);
}

}  // namespace hearth::server::store
