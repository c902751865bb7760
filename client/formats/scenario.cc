#include "client/formats/scenario.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// The bucket, the map's name, and seven numbers.
constexpr size_t kFields = 9;

absl::Status ReadCell(const Rows& rows, size_t field, absl::string_view what, const GridMap& map,
                      std::vector<uint32_t>& cells) {
  HEARTH_CLIENT_LET(x, rows.Whole(field, "the x"));
  HEARTH_CLIENT_LET(y, rows.Whole(field + 1, "the y"));
  if (x >= map.width || y >= map.height) {
    return rows.Error(absl::StrCat(what, " (", x, ", ", y, ") is outside the map, which ends at (",
                                   map.width - 1, ", ", map.height - 1, ")"));
  }
  cells.push_back(y * map.width + x);
  return absl::OkStatus();
}

absl::Status ReadQuery(const Rows& rows, const GridMap& map, Scenario& scenario) {
  if (rows.size() < kFields) {
    return rows.Expected("BUCKET MAP WIDTH HEIGHT START_X START_Y GOAL_X GOAL_Y LENGTH");
  }
  // The map's name may have spaces, and its last word is no number.
  const size_t numbers = rows.size() - (kFields - 2);
  if (numbers > 2 && LooksLikeNumber(rows.fields()[numbers - 1])) {
    return rows.Expected("seven numbers after the map's name");
  }
  HEARTH_CLIENT_LET(width, rows.Whole(numbers, "the width"));
  HEARTH_CLIENT_LET(height, rows.Whole(numbers + 1, "the height"));
  if (width != map.width || height != map.height) {
    return rows.Error(absl::StrCat("the query is for a map of width ", width, " and height ",
                                   height, ", and the map given has ", map.width, " and ",
                                   map.height));
  }
  HEARTH_CLIENT_TRY(ReadCell(rows, numbers + 2, "the start", map, scenario.starts));
  HEARTH_CLIENT_TRY(ReadCell(rows, numbers + 4, "the goal", map, scenario.goals));
  if (absl::SimpleAtod(rows.fields().back(), &scenario.lengths.emplace_back())) {
    return absl::OkStatus();
  }
  return rows.Error(absl::StrCat("the length ", Quote(rows.fields().back()), " is not a number"));
}

}  // namespace

absl::StatusOr<Scenario> ReadScenario(const std::string& path, const GridMap& map) {
  HEARTH_CLIENT_LET(file, TextFile::ReadTable(path));
  return ReadScenario(file, map);
}

absl::StatusOr<Scenario> ReadScenario(const TextFile& file, const GridMap& map) {
  Scenario scenario;
  bool has_version = false;
  Rows rows(file);
  while (rows.Next()) {
    if (!rows.FieldIs(0, "version")) {
      HEARTH_CLIENT_TRY(ReadQuery(rows, map, scenario));
      continue;
    }
    // Files that were joined have several.
    has_version = true;
    if (rows.size() != 2 || rows.Whole(1, "the version").value_or(0) != 1) {
      return rows.Expected("version 1");
    }
  }
  if (!has_version && scenario.starts.empty()) return rows.Error("the file has no queries");
  return scenario;
}

}  // namespace hearth::formats
