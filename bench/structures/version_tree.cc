#include "bench/structures/version_tree.h"

#include <algorithm>
#include <numeric>

namespace hearth::bench {
namespace {

constexpr uint64_t kGrowthRows = 1 << 20;
// The model walks up a version's history, which in a chain takes as many steps as there are
// indices. So it answers this many lookups, and the rest must only be possible.
constexpr uint64_t kModelledLookups = 2048;
// In a shallow tree a random index has seldom been updated. So every other modelled lookup asks for
// that of an ancestor, fewer than this many steps up.
constexpr uint32_t kAimedSteps = 8;

}  // namespace

absl::StatusOr<uint64_t> MemoryBytes(const Rig& rig, const Structure& structure) {
  constexpr const char* kName = "measured";
  Program program;
  program.Bind(kName, structure);
  const ResultRef opened = program.Open(kName).structure;
  program.Release(opened);
  program.Drop(kName);
  HEARTH_CLIENT_LET(results, rig.Run(program));
  HEARTH_CLIENT_LET(info, results.Name(opened));
  return info.memory_bytes;
}

absl::StatusOr<VersionTree> VersionTree::Create(const Rig& rig) {
  std::vector<uint32_t> indices(kArrayEntries);
  std::iota(indices.begin(), indices.end(), 0);
  Program program;
  const auto created = program.ArrayCreate();
  const ResultRef root = program.ArrayWrite(created.structure, created.member, indices,
                                            std::vector<uint64_t>(indices.begin(), indices.end()));
  HEARTH_CLIENT_LET(results, rig.Run(program));
  return VersionTree(rig, Owned(rig.client(), *results.One(created.structure)), *results.One(root));
}

std::vector<uint64_t> VersionTree::NewestValues() const {
  std::vector<uint64_t> values(kArrayEntries);
  std::iota(values.begin(), values.end(), 0);
  for (uint64_t version = size() - 1; version != 0; version = parents_[version]) {
    values[IndexOf(version)] = std::max(values[IndexOf(version)], ValueOf(version));
  }
  return values;
}

absl::StatusOr<Timing> VersionTree::Grow(Shape shape, uint64_t rows, Route route) {
  const uint64_t last = size() + rows;
  handles_.reserve(last);
  parents_.reserve(last);
  Timing total;
  while (size() < last) {
    parents_.resize(std::min(last, size() + kGrowthRows));
    ForEach(parents_.size() - size(),
            [&](uint64_t row) { parents_[size() + row] = ParentOf(shape, size() + row); });
    HEARTH_CLIENT_LET(timing, Update(kGrowthRows, route));
    total = total + timing;
  }
  return total;
}

absl::StatusOr<Timing> VersionTree::Branch(const Batching& batching) {
  parents_.resize(size() + batching.rows);
  ForEach(batching.rows, [&](uint64_t row) {
    parents_[size() + row] = DrawBelow(Stream::kParents, size() + row, size());
  });
  return Update(batching.batch_rows, batching.route);
}

absl::StatusOr<Timing> VersionTree::Update(uint64_t batch_rows, Route route) {
  const uint64_t first = size();
  const uint64_t rows = parents_.size() - first;
  Column<Handle> versions(rows, [&](uint64_t row) {
    return handles_[parents_[first + row] < first ? parents_[first + row] : 0];
  });
  Column<uint32_t> follows(rows, [&](uint64_t row) {
    return parents_[first + row] < first ? 0 : first + row - parents_[first + row];
  });
  Column<uint32_t> indices(rows, [&](uint64_t row) { return IndexOf(first + row); });
  Column<uint64_t> values(rows, [&](uint64_t row) { return ValueOf(first + row); });
  HEARTH_CLIENT_TRY(Load(rig_, route, versions, follows, indices, values));
  const auto update = [&](Batch& batch) {
    return std::vector{batch.program.ArrayUpdate(array_, batch.Of(versions), batch.Of(indices),
                                                 batch.Of(values), batch.Of(follows),
                                                 batch.delivery)};
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig_, {rows, batch_rows, route}, update));
  HEARTH_CLIENT_LET(made, outcome.Read<Handle>(0));
  HEARTH_CLIENT_TRY(Expect(made.size() == outcome.rows_done(), "how many versions were made"));
  handles_.insert(handles_.end(), made.begin(), made.end());
  parents_.resize(size());
  return outcome.timing();
}

uint64_t VersionTree::ModelValue(uint64_t version, uint32_t index) const {
  while (version != 0 && IndexOf(version) != index) version = parents_[version];
  return version == 0 ? index : ValueOf(version);
}

absl::StatusOr<Timing> VersionTree::LookUp(const Batching& batching) const {
  const uint64_t stride = std::max<uint64_t>(1, batching.rows / kModelledLookups);
  const auto version_of = [&](uint64_t row) {
    return DrawBelow(Stream::kAskedVersions, row, size());
  };
  const auto index_of = [&](uint64_t row) {
    if (row % (2 * stride) != 0) return DrawBelow(Stream::kAskedIndices, row, kArrayEntries);
    uint32_t version = version_of(row);
    for (uint32_t steps = DrawBelow(Stream::kAskedIndices, row, kAimedSteps); steps > 0; --steps) {
      version = parents_[version];
    }
    return IndexOf(version);
  };
  Column<Handle> versions(batching.rows, [&](uint64_t row) { return handles_[version_of(row)]; });
  Column<uint32_t> indices(batching.rows, index_of);
  HEARTH_CLIENT_TRY(Load(rig_, batching.route, versions, indices));
  const auto look_up = [&](Batch& batch) {
    const auto refs =
        batch.program.ArrayLookup(array_, batch.Of(versions), batch.Of(indices), batch.delivery);
    return std::vector{refs.values, refs.found};
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig_, batching, look_up));
  HEARTH_CLIENT_LET(values, outcome.Read<uint64_t>(0));
  HEARTH_CLIENT_LET(found, outcome.Read<uint8_t>(1));

  const uint64_t rows = outcome.rows_done();
  const auto possible = [&](uint64_t row) {
    if (found[row] != 1) return false;
    if (values[row] < kArrayEntries) return values[row] == index_of(row);
    const uint64_t writer = values[row] - kArrayEntries;
    return writer <= version_of(row) && IndexOf(writer) == index_of(row);
  };
  const auto exact = [&](uint64_t sample) {
    const uint64_t row = sample * stride;
    return values[row] == ModelValue(version_of(row), index_of(row));
  };
  HEARTH_CLIENT_TRY(Expect(values.size() == rows && found.size() == rows && All(rows, possible),
                           "a lookup gave what was never written there"));
  HEARTH_CLIENT_TRY(Expect(All(rows / stride, exact, 64), "a lookup gave another version's value"));
  return outcome.timing();
}

}  // namespace hearth::bench
