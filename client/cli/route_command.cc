// `route`, which answers a scenario's queries on a grid.
#include <hearth/grid.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/daemon_job.h"
#include "client/cli/number.h"
#include "client/cli/output_file.h"
#include "client/cli/route_picture.h"
#include "client/formats/grid_map.h"
#include "client/formats/scenario.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using Routes = std::vector<Grid::Route>;

struct Queries {
  formats::GridMap map;
  std::vector<uint32_t> starts;
  std::vector<uint32_t> goals;
  size_t skipped = 0;  // How many of the file's come before these.
};

absl::StatusOr<Queries> ReadQueries(const Invocation& invocation, const SearchArguments& asked) {
  if (asked.file == "-" && asked.scenario_file == "-") {
    return absl::InvalidArgumentError("standard input can be read only once");
  }
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(map, formats::ReadGridMap(asked.file));
  HEARTH_CLIENT_LET(all, formats::ReadScenario(asked.scenario_file, map));
  if (!asked.only) return Queries{std::move(map), std::move(all.starts), std::move(all.goals)};
  HEARTH_CLIENT_LET(row, ParsePlace("--query", *asked.only, all.starts.size(), "queries"));
  return Queries{std::move(map), {all.starts[row]}, {all.goals[row]}, row};
}

absl::StatusOr<std::optional<OutputFile>> PreparePicture(const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  const std::string extension = std::filesystem::path(*path).extension();
  if (*path != "-" && (extension.empty() || absl::EqualsIgnoreCase(extension, ".png"))) {
    return OutputFile::Prepare(*path);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--picture writes a PNG file, so \"", *path, "\" should end in .png"));
}

absl::StatusOr<Routes> Search(const Grid& grid, const Queries& queries, bool with_cells,
                              const CallOptions& call) {
  if (with_cells) return grid.Routes(queries.starts, queries.goals, call);
  HEARTH_CLIENT_LET(lengths, grid.Lengths(queries.starts, queries.goals, call));
  Routes routes;
  routes.reserve(lengths.size());
  for (const double length : lengths) routes.push_back({.length = length});
  return routes;
}

bool Exists(const Grid::Route& route) { return std::isfinite(route.length); }

// The first of the longest, or the first of all if none exists.
size_t Longest(const Routes& routes) {
  const auto length = [](const Grid::Route& route) { return Exists(route) ? route.length : -1; };
  return std::ranges::max_element(routes, {}, length) - routes.begin();
}

absl::StatusOr<PicturedSearch> Trace(const Grid& grid, uint32_t start, uint32_t goal,
                                     const Invocation& invocation) {
  HEARTH_CLIENT_LET(explored, grid.Explored(start, goal, invocation.call()));
  HEARTH_CLIENT_LET(routes, grid.Routes({start}, {goal}, invocation.call()));
  return PicturedSearch{start, goal, std::move(explored), std::move(routes.at(0).cells)};
}

absl::StatusOr<std::string> Draw(const Invocation& invocation, const formats::GridMap& map,
                                 const std::optional<PicturedSearch>& search) {
  const LocalWork drawing(invocation);
  return DrawRoute(map, search ? &*search : nullptr);
}

Json LengthsToJson(const Routes& routes) {
  Json lengths = Json::array();
  for (const Grid::Route& route : routes) {
    lengths.push_back(Exists(route) ? Json(route.length) : Json());
  }
  return lengths;
}

Json CellsToJson(const Routes& routes, uint32_t width) {
  std::string text = "[";
  for (const Grid::Route& route : routes) {
    if (text.size() > 1) text += ',';
    const char* before = "[";
    for (const uint32_t cell : route.cells) {
      absl::StrAppend(&text, std::exchange(before, ","), "[", cell % width, ",", cell / width, "]");
    }
    text += route.cells.empty() ? "null" : "]";
  }
  text += ']';
  return Verbatim(text);
}

std::string ToText(const Routes& routes, uint32_t width) {
  std::string text;
  for (const Grid::Route& route : routes) {
    text += Exists(route) ? FormatNumber(route.length) : "unreachable";
    for (const uint32_t cell : route.cells)
      absl::StrAppend(&text, " ", cell % width, ",", cell / width);
    text += '\n';
  }
  return text;
}

}  // namespace

absl::StatusOr<Answer> FindRoutes(Invocation& invocation, const Arguments& arguments) {
  const SearchArguments& asked = arguments.search;
  HEARTH_CLIENT_LET(picture, PreparePicture(asked.picture_file));
  HEARTH_CLIENT_LET(queries, ReadQueries(invocation, asked));
  const formats::GridMap& map = queries.map;

  Routes routes;
  std::optional<PicturedSearch> pictured;
  const auto search = [&](const Client& client, ProgressLine& progress) {
    HEARTH_CLIENT_LET(grid,
                      Grid::Create(client, map.width, map.height, map.terrain, invocation.call()));
    progress.Watch(Timing("searching", grid));
    HEARTH_CLIENT_LET(found, Search(grid, queries, asked.routes, invocation.call()));
    routes = std::move(found);
    if (!picture || routes.empty()) return absl::OkStatus();
    const size_t row = Longest(routes);
    HEARTH_CLIENT_LET(traced, Trace(grid, queries.starts[row], queries.goals[row], invocation));
    pictured = std::move(traced);
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunOnDaemon(invocation, arguments.daemon, search));

  Fields fields;
  fields.json["lengths"] = LengthsToJson(routes);
  if (asked.routes) fields.json["routes"] = CellsToJson(routes, map.width);
  if (picture) {
    HEARTH_CLIENT_LET(png, Draw(invocation, map, pictured));
    HEARTH_CLIENT_TRY(picture->Write(png, invocation));
    fields.json["pictured"] = pictured ? Json(queries.skipped + Longest(routes) + 1) : Json();
  }
  summary.AddTo(fields);
  return Answer{std::move(fields.json), ToText(routes, map.width),
                std::ranges::all_of(routes, Exists)};
}

}  // namespace hearth::cli
