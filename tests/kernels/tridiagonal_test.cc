#include <hearth/hearth.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::testing {
namespace {

using client_test::Must;

enum class Matrix : uint8_t { kDominant, kPoisson, kGeneral, kWave, kNeumann, kScaledNeumann };

// Every value is also a float, so both types get the same systems.
struct Tridiagonals {
  size_t size;
  std::vector<double> lower = {};
  std::vector<double> diagonal = {};
  std::vector<double> upper = {};
  std::vector<double> right = {};

  void Add(Matrix kind, std::mt19937_64& random) {
    const auto draw = [&] { return static_cast<double>(random() >> 44) * 0x1p-19 - 1; };
    for (size_t i = 0; i < size; ++i) {
      const double a = draw();
      const double b = draw();
      const double c = draw();
      const double scale = kind == Matrix::kScaledNeumann ? 1.5 + a : 1;
      const bool drawn = kind == Matrix::kDominant || kind == Matrix::kGeneral;
      double middle = scale * ((i > 0 ? 1 : 0) + (i + 1 < size ? 1 : 0));
      if (kind == Matrix::kDominant) middle = std::copysign(std::abs(a) + std::abs(c) + 0.25, b);
      if (kind == Matrix::kPoisson) middle = 2;
      if (kind == Matrix::kGeneral) middle = b;
      if (kind == Matrix::kWave) middle = 1.25;
      lower.push_back(i == 0 ? NAN : drawn ? a : -scale);
      diagonal.push_back(middle);
      upper.push_back(i + 1 == size ? NAN : drawn ? c : -scale);
      right.push_back(draw());
    }
  }

  // Of one system: the largest residual, beside the largest sum of a row's terms.
  double Residual(size_t system, const std::vector<double>& x) const {
    double worst = 0;
    double scale = 0;
    for (size_t i = system * size; i < (system + 1) * size; ++i) {
      if (!std::isfinite(x[i])) return INFINITY;
      const double before = i % size == 0 ? 0 : lower[i] * x[i - 1];
      const double after = (i + 1) % size == 0 ? 0 : upper[i] * x[i + 1];
      worst = std::max(worst, std::abs(before + diagonal[i] * x[i] + after - right[i]));
      scale = std::max(scale, std::abs(before) + std::abs(diagonal[i] * x[i]) + std::abs(after));
    }
    return worst / scale;
  }

  // The Thomas algorithm, for the first system.
  std::vector<double> SolvePlainly() const {
    std::vector<double> pivots(diagonal.begin(), diagonal.begin() + size);
    std::vector<double> x(right.begin(), right.begin() + size);
    for (size_t i = 1; i < size; ++i) {
      pivots[i] -= lower[i] / pivots[i - 1] * upper[i - 1];
      x[i] -= lower[i] / pivots[i - 1] * x[i - 1];
    }
    for (size_t i = size; i-- > 0;) {
      x[i] = (x[i] - (i + 1 < size ? upper[i] * x[i + 1] : 0)) / pivots[i];
    }
    return x;
  }
};

struct Unknowns {
  std::vector<double> x;
  std::vector<uint8_t> singular;
};

// The parameter is DaemonOptions::tiny.
class TridiagonalTest : public ::testing::TestWithParam<bool> {
 protected:
  template <typename T>
  Unknowns SolveIn(const Tridiagonals& systems) {
    const auto typed = [](const std::vector<double>& band) {
      return std::vector<T>(band.begin(), band.end());
    };
    Program program;
    const auto refs =
        program.VectorTridiagonal(typed(systems.lower), typed(systems.diagonal),
                                  typed(systems.upper), typed(systems.right), systems.size);
    const Results results = client_.Run(program);
    const std::vector<T> x = Must(results.Get<T>(refs.x));
    return {{x.begin(), x.end()}, Must(results.Get<uint8_t>(refs.singular))};
  }
  Unknowns Solve(const Tridiagonals& systems, bool narrow) {
    return narrow ? SolveIn<float>(systems) : SolveIn<double>(systems);
  }

  TestDaemon daemon_{{.tiny = GetParam()}};
  Client client_ = Must(Client::Connect({.address = daemon_.address()}));
};

INSTANTIATE_TEST_SUITE_P(Tuning, TridiagonalTest, ::testing::Bool());

TEST_P(TridiagonalTest, SolvesMixedBatchesWithTheSameBitsEverywhere) {
  std::mt19937_64 random(1);
  uint64_t digest = 0;
  for (const size_t size : {1, 2, 3, 15, 16, 17, 33, 100, 256, 257, 511, 512, 513, 993, 8200}) {
    Tridiagonals systems{size};
    const size_t count = std::clamp<size_t>(6000 / size, 6, 70);
    for (size_t i = 0; i < count; ++i) systems.Add(static_cast<Matrix>(i % 6), random);
    for (const bool narrow : {false, true}) {
      const Unknowns solved = Solve(systems, narrow);
      ASSERT_EQ(solved.singular.size(), count);
      ASSERT_EQ(solved.x.size(), count * size);
      for (size_t i = 0; i < count; ++i) {
        SCOPED_TRACE(::testing::Message()
                     << "system " << i << " of size " << size << " " << narrow);
        const bool singular = static_cast<Matrix>(i % 6) >= Matrix::kNeumann;
        ASSERT_EQ(solved.singular[i], singular ? 1 : 0);
        if (singular) {
          const auto first = solved.x.begin() + i * size;
          EXPECT_TRUE(std::all_of(first, first + size, [](double x) { return std::isnan(x); }));
        } else {
          EXPECT_LT(systems.Residual(i, solved.x), narrow ? 2e-6 : 2e-14);
        }
      }
      for (const double x : solved.x) {
        digest = (std::rotl(digest, 23) ^ std::bit_cast<uint64_t>(x)) * 0x9e3779b97f4a7c15;
      }
    }
  }
  EXPECT_EQ(digest, 178290650610023648U);
}

TEST_P(TridiagonalTest, AgreesWithAPlainSolverWhateverItsNeighbours) {
  std::mt19937_64 random(2);
  for (const size_t size : {7, 40, 512, GetParam() ? 1100 : 140'000}) {
    Tridiagonals systems{size};
    systems.Add(Matrix::kDominant, random);
    const std::vector<double> expected = systems.SolvePlainly();
    const std::vector<double> alone = Solve(systems, false).x;
    for (size_t i = 0; i < size; ++i) ASSERT_NEAR(alone[i], expected[i], 1e-13) << size;

    systems.Add(Matrix::kDominant, random);
    systems.right[size] = INFINITY;
    Unknowns both = Solve(systems, false);
    EXPECT_EQ(both.singular, (std::vector<uint8_t>{0, 1}));
    both.x.resize(size);
    EXPECT_TRUE(both.x == alone) << size;
  }
}

TEST_P(TridiagonalTest, SaysWhichSmallSystemsAreSingular) {
  const Tridiagonals exchanged{2, {0, 1}, {0, 0}, {1, 0}, {3, 4}};
  const Tridiagonals tiny_pivot{2, {0, 1}, {0x1p-80, 1}, {1, 0}, {1, 2}};
  const std::vector<Tridiagonals> singular = {
      {1, {0}, {0}, {0}, {0}},
      {2, {0, 3}, {1, 6}, {2, 0}, {1, 3}},
      {3, {0, 1, 1}, {0, 0, 0}, {1, 1, 0}, {1, 1, 1}},
      {4, {0, 3, 1, 1}, {7, 3, 5, 5}, {7, 0, 1, 0}, {1, 1, 1, 1}},
      {5, {0, 7, 6, 6, 1}, {-1, -10, -8, -7, -1}, {1, 3, 2, 1, 0}, {1, 1, 1, 1, 1}},
      {2, {0, 1}, {INFINITY, 4}, {1, 0}, {1, 1}},
      {2, {0, NAN}, {4, 4}, {1, 0}, {1, 1}},
      {2, {0, 1}, {4, 4}, {1, 0}, {1, NAN}}};
  for (const bool narrow : {false, true}) {
    EXPECT_EQ(Solve(exchanged, narrow).x, (std::vector<double>{4, 3}));
    EXPECT_EQ(Solve(tiny_pivot, narrow).x, (std::vector<double>{1, 1}));
    for (size_t i = 0; i < singular.size(); ++i) {
      EXPECT_EQ(Solve(singular[i], narrow).singular, std::vector<uint8_t>{1}) << i;
    }
  }
  const Tridiagonals huge{1, {0}, {0x1p-90}, {0}, {0x1p90}};
  EXPECT_EQ(Solve(huge, true).singular, std::vector<uint8_t>{1});
  EXPECT_EQ(Solve(huge, false).x, std::vector<double>{0x1p180});
  EXPECT_EQ(Solve({1, {0}, {0x1p-140}, {0}, {0x1p-139}}, true).x, std::vector<double>{2});
}

// Of a chain of births and deaths, whose rows add up to 0.
Tridiagonals BirthsAndDeaths(size_t size, size_t count, std::mt19937_64& random) {
  Tridiagonals systems{size};
  for (size_t i = 0; i < size * count; ++i) {
    systems.lower.push_back(i % size == 0 ? 0 : 1 + random() % 9);
    systems.upper.push_back((i + 1) % size == 0 ? 0 : 1 + random() % 9);
    systems.diagonal.push_back(-systems.lower[i] - systems.upper[i]);
    systems.right.push_back(1);
  }
  return systems;
}

TEST_P(TridiagonalTest, FindsSingularSystemsWhoseErrorsGrowFromRowToRow) {
  std::mt19937_64 random(4);
  for (const size_t size : {5, 16, 64, 512, 3000}) {
    const size_t count = 30'000 / size;
    Tridiagonals systems = BirthsAndDeaths(size, count, random);
    for (const bool narrow : {false, true}) {
      EXPECT_EQ(std::ranges::count(Solve(systems, narrow).singular, 1), count) << size;
    }
    // Their transposes, with a right side that has many solutions.
    std::ranges::rotate(systems.lower, systems.lower.begin() + 1);
    std::ranges::rotate(systems.upper, systems.upper.end() - 1);
    std::swap(systems.lower, systems.upper);
    std::ranges::fill(systems.right, 0);
    EXPECT_EQ(std::ranges::count(Solve(systems, false).singular, 1), count) << size;
  }
}

TEST_P(TridiagonalTest, AgreesWithExactDeterminantsHoweverRowsAndColumnsAreScaled) {
  constexpr size_t kSize = 7;
  constexpr size_t kCount = 3000;
  std::mt19937_64 random(5);
  const auto draw = [&](int most) { return static_cast<int>(random() % (2 * most + 1)) - most; };
  for (const int spread : {0, 200}) {
    Tridiagonals systems{kSize};
    std::vector<uint8_t> singular;
    for (size_t system = 0; system < kCount; ++system) {
      std::vector<int> columns(kSize + 2);
      for (int& exponent : columns) exponent = draw(spread);
      int64_t earlier = 0;
      int64_t determinant = 1;
      int upper = 0;
      for (size_t i = 0; i < kSize; ++i) {
        const int lower = draw(5);
        const int diagonal = draw(5);
        earlier = std::exchange(determinant, diagonal * determinant - lower * upper * earlier);
        upper = draw(5);
        const int row = draw(spread);
        systems.lower.push_back(std::ldexp(lower, row + columns[i]));
        systems.diagonal.push_back(std::ldexp(diagonal, row + columns[i + 1]));
        systems.upper.push_back(std::ldexp(upper, row + columns[i + 2]));
        systems.right.push_back(std::ldexp(1, row));
      }
      singular.push_back(determinant == 0 ? 1 : 0);
    }
    const Unknowns solved = Solve(systems, false);
    for (size_t i = 0; i < kCount; ++i)
      ASSERT_EQ(solved.singular[i], singular[i]) << spread << " " << i;
  }
}

TEST_P(TridiagonalTest, TakesRepeatedDiagonalsAndWholeSystemsOnly) {
  std::mt19937_64 random(3);
  for (const size_t size : {5, 600}) {
    Tridiagonals systems{size};
    for (int i = 0; i < 3; ++i) systems.Add(Matrix::kPoisson, random);
    Program program;
    const ResultRef x = program.VectorTridiagonal(-1.0, 2.0, -1.0, systems.right, size).x;
    EXPECT_TRUE(Must(client_.Run(program).Get<double>(x)) == Solve(systems, false).x);

    program.VectorTridiagonal(-1.0, 2.0, -1.0, program.VectorCompact(systems.right, 1), size + 1);
    const Results partial = client_.Run(program);
    EXPECT_EQ(partial.status().code(), absl::StatusCode::kInvalidArgument) << partial.status();
  }
  EXPECT_TRUE(Solve({4}, false).singular.empty());
}

}  // namespace
}  // namespace hearth::testing
