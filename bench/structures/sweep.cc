// The rows of `hearth_bench sweep`: rates by size, and the size below which one CPU thread wins.
#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/structures/median_work.h"
#include "bench/structures/path_work.h"
#include "bench/structures/queue_peers.h"
#include "bench/structures/suite.h"
#include "bench/structures/trie_peer.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kLargestBatch = 1 << 20;
// A batch size is timed over this many batches, or this many rows if that is fewer.
constexpr uint64_t kMostBatches = 1024;
constexpr uint64_t kMostRows = 1 << 21;
// What a structure holds before the timed batches.
constexpr uint64_t kHeldEntries = 1 << 22;
constexpr uint64_t kHeldVersions = 1 << 20;

constexpr uint64_t kSmallestProblem = 1 << 8;
constexpr uint64_t kMostKeys = 1 << 23;
constexpr uint64_t kMostVertices = 1 << 20;

// Resident figures are the better of two, so that memory is mapped already.
constexpr std::array kRoutes = {Route::kResident, Route::kResident, Route::kGrpc};

// One operation's seconds for a row, as sizes grow.
class Curve {
 public:
  explicit Curve(std::string name) : name_(std::move(name)) {}

  // `peer` is 0 if it was not run.
  void Begin(uint64_t size, double peer) { points_.push_back({size, peer}); }
  void Add(Route route, const Timing& timing, uint64_t rows) {
    double& best = route == Route::kResident ? points_.back().resident : points_.back().grpc;
    best = std::min(best, timing.wall / rows);
  }

  std::string Last() const {
    const Point& point = points_.back();
    return absl::StrFormat("%s %.4g %.4g %s  ", name_, 1e-6 / point.resident, 1e-6 / point.grpc,
                           point.peer > 0 ? absl::StrFormat("%.4g", 1e-6 / point.peer) : "-");
  }

  void ReportCrossings(Rig& rig) const {
    if (points_.empty() || points_.back().peer == 0) return;
    rig.Report("the CPU wins at " + name_, absl::StrCat("resident: ", Crossing(&Point::resident),
                                                        "  by gRPC: ", Crossing(&Point::grpc)));
  }

 private:
  struct Point {
    uint64_t size;
    double peer;
    double resident = INFINITY;
    double grpc = INFINITY;
  };

  std::string Crossing(double Point::* seconds) const {
    auto lead = points_.end();
    while (lead != points_.begin() && lead[-1].*seconds < lead[-1].peer) --lead;
    if (lead == points_.begin()) return "no size";
    if (lead == points_.end()) return absl::StrCat("even ", points_.back().size);
    return absl::StrCat("below ", lead->size);
  }

  std::string name_;
  std::vector<Point> points_;
};

// Measures a size, adding to the curves.
using Measure = absl::FunctionRef<absl::Status(uint64_t size)>;

absl::Status Sweep(Rig& rig, uint64_t least, uint64_t most, const std::vector<Curve*>& curves,
                   Measure measure) {
  for (uint64_t size = least; size <= std::min(most, rig.Scaled(most)); size *= 2) {
    HEARTH_CLIENT_TRY(measure(size));
    std::string figures;
    for (const Curve* curve : curves) figures += curve->Last();
    absl::PrintF("%8d  %s\n", size, absl::StripTrailingAsciiWhitespace(figures));
  }
  for (const Curve* curve : curves) curve->ReportCrossings(rig);
  return absl::OkStatus();
}

uint64_t RowsFor(const Rig& rig, uint64_t batch_rows) {
  return std::min(batch_rows * kMostBatches, rig.Scaled(kMostRows));
}

absl::Status SweepQueue(Rig& rig) {
  const uint64_t held = rig.Scaled(kHeldEntries);
  const uint64_t most_rows = rig.Scaled(kMostRows);
  HEARTH_CLIENT_LET(peer, rig.peers()
                              ? StandardInThenOut(RandomEntries(held + most_rows), most_rows)
                              : QueueTimes());
  Curve insert("insert");
  Curve delete_min("delete-min");
  return Sweep(rig, 1, kLargestBatch, {&insert, &delete_min}, [&](uint64_t size) {
    const uint64_t rows = RowsFor(rig, size);
    RandomEntries entries(held + rows);
    insert.Begin(size, peer.in.wall / most_rows);
    delete_min.Begin(size, peer.out.wall / most_rows);
    for (const Route route : kRoutes) {
      HEARTH_CLIENT_LET(times, entries.InThenOut(rig, {rows, size, route}));
      insert.Add(route, times.in, rows);
      delete_min.Add(route, times.out, rows);
    }
    return absl::OkStatus();
  });
}

absl::Status SweepArray(Rig& rig) {
  const uint64_t held = rig.Scaled(kHeldVersions);
  HEARTH_CLIENT_LET(peer, rig.peers() ? MeasureTrie(Shape::kBushy, held) : std::nullopt);
  Curve update("update");
  Curve lookup("lookup");
  return Sweep(rig, 1, kLargestBatch, {&update, &lookup}, [&](uint64_t size) {
    const uint64_t rows = RowsFor(rig, size);
    HEARTH_CLIENT_LET(tree, VersionTree::Create(rig));
    HEARTH_CLIENT_TRY(tree.Grow(Shape::kBushy, held, Route::kResident).status());
    update.Begin(size, peer ? peer->update : 0);
    lookup.Begin(size, peer ? peer->lookup : 0);
    for (const Route route : kRoutes) {
      HEARTH_CLIENT_LET(updating, tree.Branch({rows, size, route}));
      HEARTH_CLIENT_LET(looking, tree.LookUp({rows, size, route}));
      update.Add(route, updating, rows);
      lookup.Add(route, looking, rows);
    }
    return absl::OkStatus();
  });
}

absl::Status SweepSelection(Rig& rig) {
  Curve median("median");
  return Sweep(rig, kSmallestProblem, kMostKeys, {&median}, [&](uint64_t size) {
    MedianWork work(KeyOrder::kRandom, size);
    HEARTH_CLIENT_LET(peer, rig.peers() ? work.NthElement() : PeerTime());
    median.Begin(size, peer.seconds / size);
    for (const Route route : kRoutes) {
      HEARTH_CLIENT_LET(timing, work.InOneCall(rig, route));
      median.Add(route, timing, size);
    }
    return absl::OkStatus();
  });
}

absl::Status SweepPaths(Rig& rig) {
  Curve search("Dijkstra");
  return Sweep(rig, kSmallestProblem, kMostVertices, {&search}, [&](uint64_t size) {
    const GeneratedGraph work = GeneratedGraph::Random(size);
    HEARTH_CLIENT_LET(resident, work.Create(rig));
    HEARTH_CLIENT_LET(peer, rig.peers() ? work.HeapDijkstra(0) : PeerTime());
    search.Begin(size, peer.seconds / size);
    for (uint32_t source = 0; source < kRoutes.size(); ++source) {
      HEARTH_CLIENT_LET(timing, work.Search(rig, resident.graph, source, kRoutes[source]));
      search.Add(kRoutes[source], timing, size);
    }
    return absl::OkStatus();
  });
}

absl::Status SweepRows(Rig& rig, const std::string& piece) {
  absl::PrintF("%s: a size, then millions a second resident, by gRPC and on one CPU thread\n",
               piece);
  if (piece == "queue") return SweepQueue(rig);
  if (piece == "array") return SweepArray(rig);
  return piece == "selection" ? SweepSelection(rig) : SweepPaths(rig);
}

}  // namespace

Suite SweepSuite() {
  return {"sweep",
          "Find the batch, or the problem, below which a CPU is faster",
          {"queue", "array", "selection", "paths"},
          [](Rig& rig) -> Suite::Runner { return std::bind_front(SweepRows, std::ref(rig)); }};
}

}  // namespace hearth::bench
