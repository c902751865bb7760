// The rows of `hearth_bench nests`: the costs that the daemon's estimates rest on, and whole nests
// beside their estimates. Arrays are resident, and every answer is compared with a plain loop's.
#include <hearth/nest.h>

#include <cmath>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/structures/rig.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

using Floats = std::vector<float>;
using FloatArray = NestBuilder::Array<float>;

// A nest that loads from `in` and changes `out`, which starts as a copy of it.
struct NestWork {
  int64_t length;
  // How many times it does what its row is named for.
  double units;
  std::function<void(NestBuilder& nest, FloatArray in, FloatArray out)> write;
  // Does the same for at least the elements that it then says are right.
  std::function<int64_t(const Floats& in, Floats& out)> plainly;
};

absl::StatusOr<std::string> TimeNest(const Rig& rig, const NestWork& work) {
  NestBuilder builder;
  const FloatArray in_array = builder.NewArray<float>();
  work.write(builder, in_array, builder.NewArray<float>());
  HEARTH_CLIENT_LET(nest, Nest::Create(rig.client(), builder));
  Floats in(work.length);
  for (size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i * 7919 % 1009) / 1024;
  HEARTH_CLIENT_LET(resident, Vector<float>::Upload(rig.client(), in));
  HEARTH_CLIENT_LET(start, Vector<float>::Upload(rig.client(), in));
  Floats expected = in;
  const int64_t right = work.plainly(in, expected);

  const uint64_t bytes = in.size() * sizeof(float);
  Timings timings;
  NestVerdict verdict;
  for (uint32_t repetition = 0; repetition < rig.flags().repetitions; ++repetition) {
    Program program;
    const ResultRef call = program.NestCall(
        nest, {}, {{.values = resident}, {.values = start, .writable = true}},
        {{.bytes = bytes}, {.memory = 1, .bytes = bytes}}, {}, Delivery::kResident);
    HEARTH_CLIENT_LET(timed, rig.Time(program));
    timings.Add(timed.timing);
    HEARTH_CLIENT_LET(given, timed.results.Verdict(call));
    verdict = given;
    HEARTH_CLIENT_LET(column, timed.results.Resident({call.instruction, 2}));
    HEARTH_CLIENT_LET(out, Vector<float>::Adopt(rig.client(), column).Read(0, right));
    HEARTH_CLIENT_TRY(Expect(std::equal(out.begin(), out.end(), expected.begin()), "the elements"));
  }
  const double nanos = timings.best.device * 1e9;
  return absl::StrFormat("%s  estimated %s  %.4g ns each, %.4g a ns", Describe(timings, 0),
                         Duration(absl::ToDoubleSeconds(verdict.estimate)), nanos / work.units,
                         work.units / nanos);
}

// Each of `lanes` goes round `rounds` times, with 16 steps of arithmetic or 16 loads and sums.
NestWork Repeating(int64_t lanes, int64_t rounds, bool loads) {
  constexpr int64_t kEach = 16;
  return {lanes + rounds + kEach, static_cast<double>(lanes * rounds * kEach),
          [=](NestBuilder& nest, FloatArray in, FloatArray out) {
            nest.For(0, lanes, [&](NestIndex i) {
              const auto sum = nest.NewVariable<float>(0);
              const auto own = in[i];
              nest.For(0, rounds, [&](NestIndex k) {
                for (int64_t j = 0; j < kEach; ++j)
                  sum.Set(sum.Get() + (loads ? in[i + k + j] : own));
              });
              out.Store(i, sum.Get());
            });
          },
          [=](const Floats& in, Floats& out) {
            const int64_t checked = std::min<int64_t>(lanes, 1000);
            for (int64_t i = 0; i < checked; ++i) {
              out[i] = 0;
              for (int64_t k = 0; k < rounds * kEach; ++k) {
                out[i] += in[loads ? i + k / kEach + k % kEach : i];
              }
            }
            return checked;
          }};
}

// The five-point mean of a square grid's cells, back and forth between two halves of `out`.
NestWork Stencil(int64_t n, int64_t rounds, double units) {
  const auto mean = [n](const auto& cells, auto at) {
    return (cells[at] + cells[at - 1] + cells[at + 1] + cells[at - n] + cells[at + n]) * 0.2F;
  };
  return {2 * n * n, units,
          [=](NestBuilder& nest, FloatArray, FloatArray out) {
            nest.For(0, rounds, [&](NestIndex) {
              for (const int64_t from : {int64_t{0}, n * n}) {
                nest.For(1, n - 1, [&](NestIndex i) {
                  nest.For(1, n - 1, [&](NestIndex j) {
                    out.Store(i * n + j + (n * n - from), mean(out, i * n + j + from));
                  });
                });
              }
            });
          },
          [=](const Floats&, Floats& out) {
            for (int64_t half = 0; half < 2 * rounds; ++half) {
              const int64_t from = half % 2 * n * n;
              for (int64_t i = 1; i < n - 1; ++i) {
                for (int64_t at = i * n + 1; at < i * n + n - 1; ++at) {
                  out[at + n * n - from] = mean(out, at + from);
                }
              }
            }
            return 2 * n * n;
          }};
}

NestWork Squaring(int64_t n) {
  return {n * n, static_cast<double>(n * n * n),
          [=](NestBuilder& nest, FloatArray in, FloatArray out) {
            nest.For(0, n, [&](NestIndex i) {
              nest.For(0, n, [&](NestIndex j) {
                const auto sum = nest.NewVariable<float>(0);
                nest.For(0, n,
                         [&](NestIndex k) { sum.Set(sum.Get() + in[i * n + k] * in[k * n + j]); });
                out.Store(i * n + j, sum.Get());
              });
            });
          },
          [=](const Floats& in, Floats& out) {
            std::ranges::fill(out, 0);
            for (int64_t ik = 0; ik < n * n; ++ik) {
              const float* const row = &in[ik % n * n];
              float* const sums = &out[ik / n * n];
              for (int64_t j = 0; j < n; ++j) sums[j] += in[ik] * row[j];
            }
            return n * n;
          }};
}

absl::Status NestRows(Rig& rig, const std::string& piece) {
  const auto scaled = [&](uint64_t size) { return static_cast<int64_t>(rig.Scaled(size)); };
  const auto side = [&](uint64_t size) {
    return std::max<int64_t>(std::llround(std::sqrt(scaled(size * size))), 4);
  };
  const auto report = [&](const std::string& row, const NestWork& work) {
    rig.Report(row, TimeNest(rig, work));
  };
  if (piece == "costs") {
    report("a call", Repeating(1, 1, false));
    report("a step, in one lane", Repeating(1, scaled(5000), false));
    report("a step", Repeating(scaled(1 << 22), 200, false));
    report("a load and a step", Repeating(scaled(1 << 22), 200, true));
    report("a small sweep", Stencil(100, scaled(2000), 2.0 * static_cast<double>(scaled(2000))));
  } else if (piece == "product") {
    report(absl::StrCat("a term of a product, n = ", side(2048)), Squaring(side(2048)));
  } else {
    const int64_t n = side(2048);
    report(absl::StrCat("a cell of a stencil, n = ", n),
           Stencil(n, 50, 100.0 * static_cast<double>(n * n)));
  }
  return absl::OkStatus();
}

}  // namespace

Suite NestsSuite() {
  return {"nests",
          "Time loop nests beside the daemon's estimates",
          {"costs", "product", "stencil"},
          [](Rig& rig) -> Suite::Runner { return std::bind_front(NestRows, std::ref(rig)); }};
}

}  // namespace hearth::bench
