// The rows of `hearth_bench routes`.
#include <cmath>
#include <numbers>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "bench/structures/a_star.h"
#include "bench/structures/batches.h"
#include "bench/structures/suite.h"
#include "client/formats/grid_map.h"
#include "client/formats/scenario.h"

namespace hearth::bench {
namespace {

// The published lengths have six digits.
constexpr double kTolerance = 1e-5;

bool Near(double length, double expected) {
  return std::abs(length - expected) <= kTolerance * expected;
}

// Spreads `rows` evenly over the file's queries, which go from short to long. More repeat them.
formats::Scenario Resample(const formats::Scenario& all, uint64_t rows) {
  formats::Scenario some;
  for (uint64_t row = 0; row < rows; ++row) {
    const uint64_t query =
        (rows > all.starts.size() ? row : row * all.starts.size() / rows) % all.starts.size();
    some.starts.push_back(all.starts[query]);
    some.goals.push_back(all.goals[query]);
    some.lengths.push_back(all.lengths[query]);
  }
  return some;
}

class RouteWork {
 public:
  RouteWork(const formats::GridMap& map, const formats::Scenario& queries)
      : map_(map),
        queries_(queries),
        starts_(size(), [&](uint64_t row) { return queries.starts[row]; }),
        goals_(size(), [&](uint64_t row) { return queries.goals[row]; }) {}

  uint64_t size() const { return queries_.starts.size(); }

  absl::StatusOr<Timing> Search(const Rig& rig, const Owned& grid, bool with_cells, Route route) {
    HEARTH_CLIENT_TRY(Load(rig, route, starts_, goals_));
    const auto search = [&](Batch& batch) -> std::vector<ResultRef> {
      const Operand starts = batch.Of(starts_);
      const Operand goals = batch.Of(goals_);
      if (!with_cells) return {batch.program.GridLengths(grid, starts, goals, batch.delivery)};
      const auto refs = batch.program.GridRoutes(grid, starts, goals, batch.delivery);
      return {refs.lengths, refs.counts, refs.cells};
    };
    HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {size(), size(), route}, search));
    HEARTH_CLIENT_LET(lengths, outcome.Read<double>(0));
    HEARTH_CLIENT_TRY(CheckLengths(lengths));
    if (with_cells) HEARTH_CLIENT_TRY(CheckCells(outcome));
    return outcome.timing();
  }

  absl::StatusOr<PeerTime> Peer() const {
    if (map_.terrain.size() > kMostAStarCells) {
      return absl::InvalidArgumentError("the map is too large for the peer: use --no-peers");
    }
    const AStarAnswer answer = AStarOnAllCores(map_, queries_.starts, queries_.goals);
    PeerTime time{absl::StrCat("A* on ", Cores(), " threads"), answer.seconds};
    if (!time.capped()) HEARTH_CLIENT_TRY(CheckLengths(answer.lengths));
    return time;
  }

 private:
  absl::Status CheckLengths(absl::Span<const double> lengths) const {
    return Expect(std::ranges::equal(lengths, queries_.lengths, Near), "a route's length");
  }

  absl::Status CheckCells(const Outcome& outcome) const {
    HEARTH_CLIENT_LET(ends, outcome.Read<uint64_t>(1));
    HEARTH_CLIENT_LET(cells, outcome.Read<uint32_t>(2));
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const auto walks = [&](uint64_t query) {
      uint64_t place = query == 0 ? 0 : ends[query - 1];
      if (place == ends[query] || cells[place] != queries_.starts[query]) return false;
      double length = 0;
      for (; place + 1 < ends[query]; ++place) {
        const uint32_t from = cells[place];
        const uint32_t to = cells[place + 1];
        if (!IsStep(map_, from, to)) return false;
        const bool straight =
            from % map_.width == to % map_.width || from / map_.width == to / map_.width;
        length += straight ? 1 : std::numbers::sqrt2;
      }
      return cells[place] == queries_.goals[query] && Near(length, queries_.lengths[query]);
    };
    return Expect(ends.size() == size() && ends.back() == cells.size() && All(size(), walks, 64),
                  "a route's cells");
  }

  const formats::GridMap& map_;
  const formats::Scenario& queries_;
  Column<uint32_t> starts_;
  Column<uint32_t> goals_;
};

// `peer` is kept from one piece to the next.
absl::Status RouteRows(Rig& rig, PeerTime& peer, const std::string& piece) {
  const std::string& name = rig.flags().map;
  const std::string path = absl::StrCat(rig.flags().data, "/grids/", name, ".map");
  HEARTH_CLIENT_LET(map, formats::ReadGridMap(path));
  HEARTH_CLIENT_LET(scenario, formats::ReadScenario(path + ".scen", map));
  if (scenario.starts.empty()) return absl::InvalidArgumentError("the scenario has no query");
  const formats::Scenario queries = Resample(scenario, rig.Scaled(scenario.starts.size()));
  RouteWork work(map, queries);

  Program program;
  const ResultRef created = program.GridCreate(map.width, map.height, map.terrain);
  HEARTH_CLIENT_LET(create, rig.Time(program));
  const Owned grid(rig.client(), *create.results.One(created));
  rig.Report("create", absl::StrCat(Describe(create.timing, 0), "  ", name, ", for ", work.size(),
                                    " queries"));
  const bool with_cells = piece == "cells";
  Timings timings;
  for (uint32_t repetition = 0; repetition < rig.flags().repetitions; ++repetition) {
    HEARTH_CLIENT_LET(timing, work.Search(rig, grid, with_cells, Route::kResident));
    timings.Add(timing);
  }
  if (rig.peers() && peer.name.empty()) {
    HEARTH_CLIENT_LET(measured, work.Peer());
    peer = measured;
  }
  const double best = timings.best.wall;
  rig.Report(piece, Describe(timings, 0) + (name == SuiteFlags().map ? rig.Against(peer, best, 5)
                                                                     : Beside(peer, best)));
  if (!rig.grpc()) return absl::OkStatus();
  HEARTH_CLIENT_LET(call, work.Search(rig, grid, with_cells, Route::kGrpc));
  rig.Report(piece + " by gRPC", Describe(call, 0) + Beside(peer, call.wall));
  return absl::OkStatus();
}

}  // namespace

Suite RoutesSuite() {
  return {"routes",
          "Time A* for all the queries on a map: for their lengths, and with their cells",
          {"lengths", "cells"},
          [](Rig& rig) -> Suite::Runner {
            return std::bind_front(RouteRows, std::ref(rig), PeerTime());
          }};
}

}  // namespace hearth::bench
