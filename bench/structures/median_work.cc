#include "bench/structures/median_work.h"

#include <algorithm>

#include "bench/structures/draws.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kUploadRows = 1 << 20;
// Ordered keys are this far apart, so that they differ in most of their bits.
constexpr uint64_t kKeyStep = 2'654'435'761;

}  // namespace

MedianWork::MedianWork(KeyOrder order, uint64_t size)
    : order_(order),
      size_(size),
      keys_(size, [=](uint64_t row) { return Key(order, size, row); }) {}

inline uint64_t MedianWork::Key(KeyOrder order, uint64_t size, uint64_t row) {
  if (order == KeyOrder::kRandom) return Draw(Stream::kKeys, row);
  if (order == KeyOrder::kEqual) return kKeyStep;
  return (order == KeyOrder::kSorted ? row : size - row) * kKeyStep;
}

absl::Status MedianWork::Check(uint64_t rank, const absl::StatusOr<uint64_t>& key) const {
  HEARTH_CLIENT_TRY(key.status());
  const uint64_t found = *key;
  const uint64_t less = Sum(size_, [&](uint64_t row) { return Key(order_, size_, row) < found; });
  const uint64_t more = Sum(size_, [&](uint64_t row) { return Key(order_, size_, row) > found; });
  return Expect(less <= rank && rank < size_ - more, "the key of a rank");
}

absl::StatusOr<MedianWork::Stages> MedianWork::InStages(const Rig& rig, bool last) {
  HEARTH_CLIENT_TRY(keys_.Upload(rig));
  Program program;
  const ResultRef created = program.SelectionCreate(ElementType::kU64, keys_.slice());
  HEARTH_CLIENT_LET(create, rig.Time(program));
  const Owned selection(rig.client(), *create.results.One(created));
  if (last) keys_.Unload();

  const auto select = [&](uint64_t rank) {
    program.Clear();
    program.SelectionSelect(selection, rank);
    return rig.Time(program);
  };
  const uint64_t next_rank = std::min(size_ / 2 + 1, size_ - 1);
  HEARTH_CLIENT_LET(median, select(size_ / 2));
  HEARTH_CLIENT_LET(next, select(next_rank));
  HEARTH_CLIENT_TRY(Check(size_ / 2, median.results.One({})));
  HEARTH_CLIENT_TRY(Check(next_rank, next.results.One({})));
  return Stages{create.timing, median.timing, next.timing};
}

absl::StatusOr<Timing> MedianWork::InOneCall(const Rig& rig, Route route) {
  HEARTH_CLIENT_TRY(Load(rig, route, keys_));
  const auto select = [&](Batch& batch) {
    const ResultRef selection =
        batch.program.SelectionCreate(ElementType::kU64, batch.Of(keys_), Delivery::kDiscard);
    return std::vector{batch.program.SelectionSelect(selection, size_ / 2, batch.delivery)};
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {size_, size_, route}, select));
  HEARTH_CLIENT_LET(keys, outcome.Read<uint64_t>(0));
  HEARTH_CLIENT_TRY(Expect(keys.size() == 1, "how many keys were selected"));
  HEARTH_CLIENT_TRY(Check(size_ / 2, keys[0]));
  return outcome.timing();
}

absl::StatusOr<Timing> MedianWork::Send(const Rig& rig) const {
  HEARTH_CLIENT_LET(vector, Vector<uint64_t>::Create(rig.client(), size_));
  const auto write = [&](Batch& batch) {
    batch.program.VectorWrite(vector, batch.first, batch.Of(keys_));
    return std::vector<ResultRef>();
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {size_, kUploadRows, Route::kGrpc}, write));
  return outcome.timing();
}

absl::StatusOr<PeerTime> MedianWork::NthElement() const {
  Buffer<uint64_t> keys(size_);
  ForEach(size_, [&](uint64_t row) { keys[row] = Key(order_, size_, row); });
  const Stopwatch stopwatch;
  std::nth_element(keys.begin(), keys.begin() + size_ / 2, keys.end());
  PeerTime time{"std::nth_element", stopwatch.Seconds()};
  HEARTH_CLIENT_TRY(Check(size_ / 2, keys[size_ / 2]));
  return time;
}

}  // namespace hearth::bench
