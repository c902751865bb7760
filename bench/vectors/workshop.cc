#include "bench/vectors/workshop.h"

#include "bench/timing.h"
#include "bench/vectors/inputs.h"

namespace hearth::bench::vectors {

ResultRef Draws(Program& program, Stream stream, uint64_t rows, uint64_t first) {
  const uint64_t start = ((static_cast<uint64_t>(stream) << 48) + first) * kDrawStep;
  ResultRef bits = program.VectorIota(ElementType::kU64, rows, start, kDrawStep);
  const auto folded = [&](uint32_t shift) {
    return program.VectorCompute(Formula::kXor, bits,
                                 program.VectorCompute(Formula::kShiftRight, bits, shift));
  };
  bits = program.VectorCompute(Formula::kMultiply, folded(30), kFirstMixer);
  bits = program.VectorCompute(Formula::kMultiply, folded(27), kSecondMixer);
  return folded(31);
}

ResultRef TopDraws(Program& program, Stream stream, uint64_t rows, int bits, uint64_t first) {
  return program.VectorCompute(Formula::kShiftRight, Draws(program, stream, rows, first),
                               64 - bits);
}

Results Workshop::Run(Program& program) {
  if (!status_.ok()) program.Clear();
  Results results = client_.Run(program, rig_.call());
  status_.Update(results.status());
  return results;
}

VectorSlice Workshop::Keep(ElementType type, Maker make) {
  Program program;
  const ResultRef made = make(program);
  program.ReturnOnly({});
  const ResultRef kept = program.VectorCast(type, made, Delivery::kResident);
  const ResidentColumn column = ValueOf(Run(program).Resident(kept));
  if (status_.ok()) vectors_.emplace_back(client_, column.vector);
  return {column.vector, 0, column.length};
}

Handle Workshop::NewTable(uint64_t keys) {
  tables_.clear();
  status_.Update(client_.FlushReleases(rig_.call()));
  Program program;
  const ResultRef table =
      program.TableCreate(TableKind::kMap, ElementType::kU64, ElementType::kU64, keys);
  const Handle handle = ValueOf(Run(program).One(table));
  if (status_.ok()) tables_.emplace_back(client_, handle);
  return handle;
}

uint64_t Workshop::Checksum(Operation operation, bool floats) {
  Program program;
  std::vector<ResultRef> sums;
  for (ResultRef column : operation(program)) {
    if (floats) {
      column = program.VectorCast(ElementType::kF64, column);
      column = program.VectorCompute(Formula::kMultiply, column, kFloatScale);
      column = program.VectorCompute(Formula::kAdd, column, kFloatBias);
    }
    column = program.VectorCast(ElementType::kU64, column);
    const ResultRef weights =
        program.VectorIota(ElementType::kU64, program.VectorLength(column), 1U, kWeightStep);
    sums.push_back(
        program.VectorReduce(program.VectorCompute(Formula::kMultiply, column, weights)));
  }
  program.ReturnOnly(sums);
  const Results results = Run(program);
  uint64_t checksum = 0;
  for (const ResultRef sum : sums) checksum += ValueOf(results.One(sum));
  return checksum;
}

Timing Workshop::Time(Operation operation, int calls) {
  Program program;
  for (int call = 0; call < calls; ++call) operation(program);
  program.ReturnOnly({});
  status_.Update(client_.FlushReleases(rig_.call()));
  const double before = DeviceSeconds();
  // Both ends have slept while the metrics were read.
  Program nothing;
  for (int round = 0; round < 2; ++round) Run(nothing).status().IgnoreError();
  const Stopwatch stopwatch;
  Run(program).status().IgnoreError();
  const double wall = stopwatch.Seconds();
  return {wall / calls, (DeviceSeconds() - before) / calls};
}

Timing Workshop::BestTime(Operation operation) {
  Timings timings;
  for (uint32_t run = 0; run <= rig_.flags().repetitions; ++run) {
    timings.Add(Time(operation, kCalls));
  }
  return timings.best;
}

std::pair<Timing, uint32_t> Workshop::MedianTime(Maker make, int runs) {
  std::vector<double> seconds;
  uint32_t first = 0;
  const double before = DeviceSeconds();
  for (int run = 0; run < runs; ++run) {
    Program program;
    const ResultRef ref = make(program);
    program.ReturnOnly({ref});
    const Stopwatch stopwatch;
    const auto answer = ValueOf(Run(program).One<uint32_t>(ref));
    seconds.push_back(stopwatch.Seconds());
    if (run == 0) first = answer;
    status_.Update(Expect(answer == first, "two runs differ"));
  }
  return {{Median(seconds), (DeviceSeconds() - before) / runs}, first};
}

}  // namespace hearth::bench::vectors
