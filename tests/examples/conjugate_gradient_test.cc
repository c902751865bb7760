#include <cmath>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/examples/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;

constexpr const char* kSymmetricBanner = "%%MatrixMarket matrix coordinate real symmetric\n";

// The five-point Laplacian of a square grid.
std::string LaplacianFile(int side) {
  std::string text = absl::StrCat(kSymmetricBanner, side * side, " ", side * side, " ",
                                  side * side + 2 * side * (side - 1), "\n");
  for (int cell = 1; cell <= side * side; ++cell) {
    absl::StrAppend(&text, cell, " ", cell, " 4\n");
    if (cell % side != 1) absl::StrAppend(&text, cell, " ", cell - 1, " -1\n");
    if (cell > side) absl::StrAppend(&text, cell, " ", cell - side, " -1\n");
  }
  return text;
}

class ConjugateGradientTest : public ExampleTest {
 protected:
  Outcome Solve(const std::vector<std::string>& arguments, const std::string& input = "") const {
    return RunExample("hearth_conjugate_gradient", arguments, input);
  }

  static std::vector<double> Solution(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream lines(outcome.out.substr(outcome.out.find('\n') + 1));
    std::vector<double> x;
    for (double value = 0; lines >> value;) x.push_back(value);
    return x;
  }
};

TEST_F(ConjugateGradientTest, TheResidualOfAPoissonProblemIsSmall) {
  constexpr int kSide = 24;
  const std::vector<double> x = Solution(Solve({"-"}, LaplacianFile(kSide)));
  ASSERT_EQ(x.size(), kSide * kSide);
  const auto at = [&](int row, int column) {
    return row < 0 || row == kSide || column < 0 || column == kSide ? 0 : x[row * kSide + column];
  };
  double squares = 0;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const double around =
          at(row - 1, column) + at(row + 1, column) + at(row, column - 1) + at(row, column + 1);
      squares += std::pow(1 - (4 * at(row, column) - around), 2);
    }
  }
  EXPECT_LT(std::sqrt(squares) / kSide, 1e-9);
}

TEST_F(ConjugateGradientTest, TheWallsBearTheWholeLoadOfTheSample) {
  const std::vector<double> x = Solution(Solve({testing::SourcePath() / "examples/springs.mtx"}));
  ASSERT_EQ(x.size(), 5);
  EXPECT_NEAR(1 * x.front() + 4 * x.back(), 5, 1e-9);
}

TEST_F(ConjugateGradientTest, ItSaysWhyThereIsNoSolution) {
  const auto failure = [](const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  EXPECT_THAT(failure(Solve({"-", "3"}, LaplacianFile(8))), HasSubstr("found in 3 rounds"));
  // The second shows it only in its second round.
  for (const char* entries : {"2 2 2\n1 1 1\n2 2 -1\n", "2 2 2\n1 1 3\n2 2 -1\n"}) {
    EXPECT_THAT(failure(Solve({"-"}, absl::StrCat(kSymmetricBanner, entries))),
                HasSubstr("not positive definite"));
  }
  EXPECT_THAT(failure(Solve({"-"}, "%%MatrixMarket matrix array real general\n1 2\n1\n1\n")),
              HasSubstr("square"));
}

}  // namespace
}  // namespace hearth::client_test
