#include "client/formats/grid_map.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

constexpr uint64_t kMaxCells = uint64_t{1} << 30;
constexpr uint8_t kUnknown = 0xFF;

constexpr std::array<uint8_t, 256> kTerrainOfLetter = [] {
  std::array<uint8_t, 256> terrain{};
  terrain.fill(kUnknown);
  for (const char letter : {'@', 'O', 'o', 'T', 't'}) terrain[letter] = GridMap::kBlocked;
  for (const char letter : {'.', 'G', 'g', 'S', 's'}) terrain[letter] = GridMap::kLand;
  for (const char letter : {'W', 'w'}) terrain[letter] = GridMap::kWater;
  return terrain;
}();

class MapReader {
 public:
  // Other tools draw walls with `#`, so a row that starts with one must not pass for a comment.
  explicit MapReader(const TextFile& file)
      : file_bytes_(file.text().size()), lines_(file, Lines::Comments::kNowhere) {}

  absl::StatusOr<GridMap> Read() {
    HEARTH_CLIENT_TRY(ReadHeader());
    map_.terrain.reserve(std::min(size_t{map_.width} * map_.height, file_bytes_));
    for (uint32_t y = 0; y < map_.height; ++y) {
      if (!lines_.Next()) {
        return lines_.Error(
            absl::StrCat("the file ends after ", y, " of the map's ", map_.height, " rows"));
      }
      HEARTH_CLIENT_TRY(ReadRow());
    }
    if (lines_.Next()) {
      return lines_.Error(absl::StrCat("there are more rows than the height, ", map_.height));
    }
    return std::move(map_);
  }

 private:
  absl::Status ReadHeader() {
    while (lines_.Next()) {
      if (lines_.text()[0] == '#') continue;
      const Words words = lines_.words();
      const std::string keyword = absl::AsciiStrToLower(words[0]);
      if (keyword == "map" && words.size() == 1) {
        if (map_.width != 0 && map_.height != 0) return absl::OkStatus();
        return lines_.Error("the height and the width must come before \"map\"");
      }
      if (words.size() != 2 || !IsOneOf(keyword, {"type", "height", "width"})) {
        return lines_.Error(absl::StrCat("expected type octile, height H, width W or map, not ",
                                         Quote(lines_.text())));
      }
      if (keyword != "type") {
        HEARTH_CLIENT_TRY(
            ReadSide(keyword, words[1], keyword == "width" ? map_.width : map_.height));
      } else if (absl::AsciiStrToLower(words[1]) != "octile") {
        return lines_.Error(
            absl::StrCat("the type ", Quote(words[1]), " is not supported: only octile is"));
      }
    }
    return lines_.Error("there is no \"map\" line: not a MovingAI map");
  }

  absl::Status ReadSide(absl::string_view name, absl::string_view text, uint32_t& side) {
    if (side != 0) return lines_.Error(absl::StrCat("the ", name, " is given twice"));
    if (!absl::SimpleAtoi(text, &side) || side == 0 || side > kMaxCells) {
      return lines_.Error(absl::StrCat("the ", name, " must be a whole number from 1 to ",
                                       kMaxCells, ", not ", Quote(text)));
    }
    if (uint64_t{map_.width} * map_.height <= kMaxCells) return absl::OkStatus();
    return lines_.Error(absl::StrCat("the limit is ", kMaxCells, " cells"));
  }

  absl::Status ReadRow() {
    const absl::string_view row = lines_.text();
    for (size_t x = 0; x < row.size(); ++x) {
      map_.terrain.push_back(kTerrainOfLetter[static_cast<uint8_t>(row[x])]);
      if (map_.terrain.back() == kUnknown) {
        return lines_.Error(absl::StrCat(Quote(row.substr(x, 1)), " at x = ", x,
                                         " is not a terrain: those are . G S W @ O T"));
      }
    }
    if (row.size() == map_.width) return absl::OkStatus();
    return lines_.Error(
        absl::StrCat("the row has ", row.size(), " cells, and the width is ", map_.width));
  }

  size_t file_bytes_;
  Lines lines_;
  GridMap map_;
};

}  // namespace

absl::StatusOr<GridMap> ReadGridMap(const std::string& path) {
  HEARTH_CLIENT_LET(file, TextFile::ReadTable(path));
  return ReadGridMap(file);
}

absl::StatusOr<GridMap> ReadGridMap(const TextFile& file) { return MapReader(file).Read(); }

}  // namespace hearth::formats
