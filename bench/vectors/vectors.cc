// The rows of `hearth_bench vectors`.
#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "bench/structures/suite.h"
#include "bench/vectors/references.h"
#include "bench/vectors/vector_peer.h"
#include "bench/vectors/workshop.h"

namespace hearth::bench {
namespace vectors {
namespace {

using enum ElementType;
using enum Formula;
using Refs = std::vector<ResultRef>;

struct Outcome {
  Timing timing;
  uint64_t checksum;
  uint64_t expected;
  uint64_t items;  // For the rate.
  // The peer does other work, checks it itself, and gives the number of its faults.
  bool peer_counts_faults = false;
};

Outcome Measure(Workshop& shop, Workshop::Operation operation, bool floats, uint64_t items,
                absl::FunctionRef<uint64_t()> expected) {
  return {shop.BestTime(operation), shop.Checksum(operation, floats), expected(), items};
}

VectorSlice KeepDraws(Workshop& shop, ElementType type, Stream stream, uint64_t rows, int bits) {
  return shop.Keep(type, [&](Program& p) { return TopDraws(p, stream, rows, bits); });
}

VectorSlice KeepIntegers(Workshop& shop, uint64_t rows) {
  return KeepDraws(shop, kU32, Stream::kKeys, rows, 32);
}

VectorSlice KeepFlags(Workshop& shop, uint64_t rows, int bits) {
  return shop.Keep(kU8, [&](Program& p) {
    return p.VectorCompute(kEqual, TopDraws(p, Stream::kHeads, rows, bits), 0);
  });
}

VectorSlice KeepRows(Workshop& shop, uint64_t rows) {
  return shop.Keep(kU64, [&](Program& p) { return p.VectorIota(kU64, rows); });
}

Outcome TimeReduce(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice values = KeepIntegers(shop, rows);
  const auto reduce = [&](Program& p) { return Refs{p.VectorReduce(values)}; };
  return Measure(shop, reduce, false, rows, [&] { return ReduceChecksum(rows); });
}

Outcome TimeScan(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice values = KeepIntegers(shop, rows);
  const auto scan = [&](Program& p) { return Refs{p.VectorScan(values)}; };
  return Measure(shop, scan, false, rows, [&] { return ScanChecksum(rows, false); });
}

Outcome TimeSegmentedScan(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice values = KeepIntegers(shop, rows);
  const VectorSlice heads = KeepFlags(shop, rows, kHeadBits);
  const auto scan = [&](Program& p) {
    return Refs{p.VectorScan(values, Fold::kSum, {.segments = Segments::Heads(heads)})};
  };
  return Measure(shop, scan, false, rows, [&] { return ScanChecksum(rows, true); });
}

Outcome TimeCompact(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice values = KeepIntegers(shop, rows);
  const VectorSlice flags = KeepFlags(shop, rows, 1);
  const auto compact = [&](Program& p) { return Refs{p.VectorCompact(values, flags)}; };
  return Measure(shop, compact, false, rows, [&] { return CompactChecksum(rows); });
}

template <ElementType kType>
Outcome TimeFloatScan(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice values = shop.Keep(kType, [&](Program& p) {
    return p.VectorCompute(kSubtract, p.VectorCast(kF64, TopDraws(p, Stream::kKeys, rows, 3)), 3.5);
  });
  const auto scan = [&](Program& p) { return Refs{p.VectorScan(values)}; };
  return Measure(shop, scan, true, rows, [&] { return FloatScanChecksum(rows); });
}

Outcome TimeKeySort(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice keys = KeepIntegers(shop, rows);
  const auto sort = [&](Program& p) { return Refs{p.VectorSort(keys)}; };
  return Measure(shop, sort, false, rows, [&] { return SortChecksum(rows, false); });
}

Outcome TimePairSort(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice keys = KeepDraws(shop, kU64, Stream::kKeys, rows, 64);
  const VectorSlice values = KeepRows(shop, rows);
  const auto sort = [&](Program& p) {
    const Program::PairRefs sorted = p.VectorSort(keys, values);
    return Refs{sorted.keys, sorted.values};
  };
  return Measure(shop, sort, false, rows, [&] { return SortChecksum(rows, true); });
}

ResultRef MatrixOffsets(Program& p, const SparseMatrix& matrix) {
  if (matrix.side != 0) return p.VectorIota(kU64, matrix.rows + 1, 0, SparseMatrix::kPoints);
  const ResultRef ranks =
      p.VectorCompute(kRemainder, p.VectorIota(kU64, matrix.rows + 1, 0, kScrambler), matrix.rows);
  const ResultRef lengths = p.VectorCompute(kDivide, matrix.rows, p.VectorCompute(kAdd, ranks, 1));
  return p.VectorScan(lengths, Fold::kSum, {.exclusive = true});
}

ResultRef MatrixColumns(Program& p, const SparseMatrix& matrix, uint64_t entries) {
  if (matrix.side == 0) {
    return p.VectorCompute(kRemainder, Draws(p, Stream::kIndices, entries), matrix.rows);
  }
  std::vector<uint32_t> reaches(SparseMatrix::kPoints);
  for (uint32_t point = 0; point < reaches.size(); ++point) reaches[point] = matrix.Reach(point);
  const ResultRef each = p.VectorIota(kU32, entries);
  const ResultRef rows = p.VectorCompute(kDivide, each, SparseMatrix::kPoints);
  const ResultRef points = p.VectorCompute(kRemainder, each, SparseMatrix::kPoints);
  return p.VectorCompute(kRemainder, p.VectorCompute(kAdd, rows, p.VectorGather(reaches, points)),
                         matrix.rows);
}

template <SparseMatrix (*kMake)(double)>
Outcome TimeProduct(Workshop& shop, double scale) {
  const SparseMatrix matrix = kMake(scale);
  const std::vector<uint32_t> starts = matrix.Offsets();
  const uint64_t entries = starts.back();
  const VectorSlice offsets = shop.Keep(kU32, [&](Program& p) { return MatrixOffsets(p, matrix); });
  const VectorSlice columns =
      shop.Keep(kU32, [&](Program& p) { return MatrixColumns(p, matrix, entries); });
  const VectorSlice values = KeepDraws(shop, kF64, Stream::kWeights, entries, 3);
  const VectorSlice x = KeepDraws(shop, kF64, Stream::kKeys, matrix.rows, 3);
  const auto multiply = [&](Program& p) { return Refs{p.VectorSpmv(offsets, columns, values, x)}; };
  return Measure(shop, multiply, true, entries, [&] { return ProductChecksum(matrix, starts); });
}

template <ElementType kType>
Outcome TimeTridiagonal(Workshop& shop, double scale) {
  const uint64_t rows = uint64_t{Systems(scale)} * kSystemSize;
  const auto beside_diagonal = [&](Stream stream, uint32_t without) {
    return shop.Keep(kType, [&](Program& p) {
      const ResultRef places = p.VectorCompute(kRemainder, p.VectorIota(kU32, rows), kSystemSize);
      const ResultRef absent = p.VectorCompute(kEqual, places, without);
      return p.VectorChoose(absent, 0, TopDraws(p, stream, rows, 3));
    });
  };
  const VectorSlice lower = beside_diagonal(Stream::kParents, 0);
  const VectorSlice upper = beside_diagonal(Stream::kIndices, kSystemSize - 1);
  const VectorSlice diagonal = shop.Keep(kType, [&](Program& p) {
    return p.VectorCompute(kAdd, TopDraws(p, Stream::kWeights, rows, 3), kLeastDiagonal);
  });
  const VectorSlice right = shop.Keep(kType, [&](Program& p) {
    const auto term = [&](const VectorSlice& band, int64_t shift) {
      const ResultRef x = p.VectorCast(kType, TopDraws(p, Stream::kKeys, rows, 3, shift));
      return p.VectorCompute(kMultiply, band, x);
    };
    const ResultRef beside = p.VectorCompute(kAdd, term(lower, -1), term(upper, 1));
    return p.VectorCompute(kAdd, beside, term(diagonal, 0));
  });
  const auto solve = [&](Program& p) {
    return Refs{p.VectorTridiagonal(lower, diagonal, upper, right, kSystemSize).x};
  };
  return Measure(shop, solve, true, rows, [&] { return UnknownsChecksum(rows); });
}

Outcome TimeRandom(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const auto draw = [&](Program& p) {
    return Refs{p.VectorRandom(kU32, rows, {.seed = kRandomSeed})};
  };
  Outcome outcome = Measure(shop, draw, false, rows, [&] { return PhiloxChecksum(rows); });
  outcome.peer_counts_faults = true;
  return outcome;
}

Outcome TimeFind(Workshop& shop, double scale) {
  const uint64_t rows = Elements(scale);
  const VectorSlice keys = KeepDraws(shop, kU64, Stream::kKeys, rows, 64);
  const VectorSlice values = KeepRows(shop, rows);
  const Handle table = shop.NewTable(rows);
  shop.Time([&](Program& p) { return Refs{p.TableInsert(table, keys, values)}; }, 1);
  const auto find = [&](Program& p) {
    const Program::LookupRefs found = p.TableFind(table, keys);
    return Refs{found.values, found.found};
  };
  Outcome outcome =
      Measure(shop, find, false, rows, [&] { return RowsChecksum(rows) + OnesChecksum(rows); });
  outcome.peer_counts_faults = true;
  return outcome;
}

// Each insert needs an empty table, which is made off the clock.
Outcome TimeInsert(Workshop& shop, double scale) {
  constexpr int kTimedTables = 3;
  const uint64_t rows = Elements(scale);
  const VectorSlice keys = KeepDraws(shop, kU64, Stream::kKeys, rows, 64);
  const VectorSlice values = KeepRows(shop, rows);
  Handle table = shop.NewTable(rows);
  const auto insert = [&](Program& p) { return Refs{p.TableInsert(table, keys, values)}; };
  uint64_t checksum = shop.Checksum(insert, false);
  Timings timings;
  for (int run = 0; run < kTimedTables; ++run) {
    table = shop.NewTable(rows);
    timings.Add(shop.Time(insert, 1));
  }
  checksum +=
      shop.Checksum([&](Program& p) { return Refs{p.TableFind(table, keys).values}; }, false);
  return {timings.best, checksum, OnesChecksum(rows) + RowsChecksum(rows), rows, true};
}

Outcome TimeChain(Workshop& shop, double /*scale*/) {
  const VectorSlice input = KeepIntegers(shop, kChainLength);
  const auto chain = [&](Program& p) {
    const auto scrambled = [&](const Operand& a) {
      return p.VectorCompute(kMultiply, a, kScrambler);
    };
    const ResultRef a = scrambled(input);
    const ResultRef b = p.VectorCompute(kXor, p.VectorCompute(kShiftRight, a, kChainShift), a);
    const ResultRef c = scrambled(p.VectorSort(p.VectorScan(b)));
    const ResultRef d = p.VectorScan(p.VectorCompute(kSubtract, Repeat(p.VectorReduce(c)), c));
    const ResultRef e = p.VectorCompact(d, p.VectorCompute(kLess, d, c));
    const ResultRef f = p.VectorCompute(kXor, p.VectorSort(scrambled(e)), e);
    const ResultRef g = p.VectorCompute(kAdd, f, Repeat(p.VectorReduce(f)));
    return p.VectorReduce(p.VectorCompute(kXor, scrambled(p.VectorScan(g)), g));
  };
  const auto [timing, answer] = shop.MedianTime(chain, kChainRuns);
  return {timing, answer, ChainAnswer(), 0};
}

struct Piece {
  const char* name;
  double target;  // Hearth's rate, as a multiple of the peer's.
  Outcome (*measure)(Workshop& shop, double scale);
};

constexpr Piece kPieces[] = {
    {"reduce", 0.9, TimeReduce},
    {"scan", 0.9, TimeScan},
    {"segmented-scan", 0.9, TimeSegmentedScan},
    {"compact", 0.9, TimeCompact},
    {"scan-f32", 0.6, TimeFloatScan<kF32>},
    {"scan-f64", 0.6, TimeFloatScan<kF64>},
    {"sort-keys", 0.8, TimeKeySort},
    {"sort-pairs", 0.8, TimePairSort},
    {"spmv-stencil", 0.9, TimeProduct<SparseMatrix::Stencil>},
    {"spmv-power-law", 0.9, TimeProduct<SparseMatrix::PowerLaw>},
    {"tridiagonal-f32", 0.9, TimeTridiagonal<kF32>},
    {"tridiagonal-f64", 0.9, TimeTridiagonal<kF64>},
    {"random", 0.9, TimeRandom},
    {"table-find", 0.5, TimeFind},
    {"table-insert", 0.5, TimeInsert},
    {"chain", 2, TimeChain},
};

std::vector<std::string> PieceNames() {
  std::vector<std::string> names;
  for (const Piece& piece : kPieces) names.emplace_back(piece.name);
  return names;
}

PeerRow PeerOf(const Rig& rig, const std::string& piece) {
  if (!rig.peers()) return {};
  // It runs once, even if a failure brings a new daemon.
  static const std::map<std::string, PeerRow> kRows = RunVectorPeer(
      rig.flags().pieces.empty() ? PieceNames() : rig.flags().pieces, rig.flags().scale);
  return kRows.at(piece);
}

absl::Status RunPiece(Rig& rig, const Client& client, const std::string& name) {
  const Piece& piece = *std::ranges::find(kPieces, name, &Piece::name);
  const PeerRow peer = PeerOf(rig, name);
  Workshop shop(rig, client);
  const Outcome outcome = piece.measure(shop, rig.flags().scale);
  HEARTH_CLIENT_TRY(shop.status());
  HEARTH_CLIENT_TRY(Expect(outcome.checksum == outcome.expected, "Hearth's checksum"));
  rig.Report(name, absl::StrCat(Describe(outcome.timing, outcome.items),
                                rig.Against(peer.best, outcome.timing.wall, piece.target),
                                peer.trouble.empty() ? "" : "  peer: ", peer.trouble));
  for (const uint64_t checksum : peer.checksums) {
    HEARTH_CLIENT_TRY(Expect(checksum == (outcome.peer_counts_faults ? 0 : outcome.expected),
                             "the peer's checksum"));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace vectors

Suite VectorsSuite() {
  return {"vectors", "Time the operations on vectors, and tables, beside CUB, cuSPARSE and cuRAND",
          vectors::PieceNames(), [](Rig& rig) -> Suite::Runner {
            return [&rig, client = rig.daemon().ConnectOnSameHost()](const std::string& piece) {
              return vectors::RunPiece(rig, client, piece);
            };
          }};
}

}  // namespace hearth::bench
