// Usage: hearth_conjugate_gradient FILE.mtx [MOST_ROUNDS]
//
// Solves A x = (1, 1, ...) for a symmetric, positive definite matrix such as springs.mtx, by the
// method of conjugate gradients. The whole solver is one program, which the daemon that
// $HEARTH_SERVER names runs to the end. Only x comes back, and it is printed a value to a line.
#include <hearth/hearth.h>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "client/formats/matrix_market.h"
#include "examples/or_throw.h"

namespace {

using hearth::ElementType;
using hearth::Formula;
using hearth::Operand;
using hearth::Program;
using hearth::ResultRef;

// The residual's length at which to stop, as a share of the right side's.
constexpr double kTolerance = 1e-10;

ResultRef Dot(Program& program, const Operand& a, const Operand& b) {
  return program.VectorReduce(program.VectorCompute(Formula::kMultiply, a, b));
}

// `factor` is a column of one value.
ResultRef Scale(Program& program, ResultRef factor, const Operand& values) {
  return program.VectorCompute(Formula::kMultiply, hearth::Repeat(factor), values);
}

void Solve(hearth::formats::SparseMatrix matrix, uint64_t most_rounds) {
  const uint32_t size = matrix.row_count();
  if (size == 0 || size != matrix.column_count) {
    throw std::runtime_error("the matrix must be square, and have a row");
  }
  const auto entries = OrThrow(std::move(matrix.values).As(ElementType::kF64));
  const auto client = OrThrow(hearth::Client::Connect());
  const auto offsets = OrThrow(hearth::Vector<uint32_t>::Upload(client, matrix.offsets));
  const auto columns = OrThrow(hearth::Vector<uint32_t>::Upload(client, matrix.columns));
  const auto values = OrThrow(
      hearth::Vector<double>::Upload(client, std::get<std::vector<double>>(entries.storage())));

  Program program;
  const ResultRef b = program.VectorFill(ElementType::kF64, size, 1);
  const auto x = program.NewVariable(program.VectorFill(ElementType::kF64, size, 0));
  const auto residual = program.NewVariable(b);
  const auto direction = program.NewVariable(b);
  const auto error = program.NewVariable(Dot(program, b, b));  // The residual's length, squared.

  const auto loop = program.BeginLoop();
  const ResultRef image = program.VectorSpmv(offsets, columns, values, direction);
  const ResultRef curvature = Dot(program, direction, image);
  program.Guard(program.VectorCompute(Formula::kGreater, curvature, 0));
  const ResultRef step = program.VectorCompute(Formula::kDivide, error, curvature);
  const ResultRef next_x = program.VectorCompute(Formula::kAdd, x, Scale(program, step, direction));
  const ResultRef next_residual =
      program.VectorCompute(Formula::kSubtract, residual, Scale(program, step, image));
  const ResultRef next_error = Dot(program, next_residual, next_residual);
  const ResultRef turn = program.VectorCompute(Formula::kDivide, next_error, error);
  const ResultRef next_direction =
      program.VectorCompute(Formula::kAdd, next_residual, Scale(program, turn, direction));
  const ResultRef too_far =
      program.VectorCompute(Formula::kGreater, next_error, kTolerance * kTolerance * size);
  const auto [rounds, unfinished] = program.Repeat(
      loop, too_far, most_rounds,
      {{x, next_x}, {residual, next_residual}, {direction, next_direction}, {error, next_error}});
  program.ReturnOnly({next_x, next_error, rounds});

  const hearth::Results results = client.Run(program);
  if (results.ended_early()) throw std::runtime_error("the matrix is not positive definite");
  const std::string count = std::to_string(OrThrow(results.One(rounds)));
  if (OrThrow(results.One<uint8_t>(unfinished)) != 0 ||
      std::isnan(OrThrow(results.One<double>(next_error)))) {
    throw std::runtime_error("no solution was found in " + count + " rounds");
  }
  std::cout.precision(std::numeric_limits<double>::max_digits10);
  std::cout << "# " << count << " rounds\n";
  for (const double value : OrThrow(results.View<double>(next_x))) std::cout << value << "\n";
}

}  // namespace

int main(int count, char** arguments) try {
  uint64_t most_rounds = 10'000;
  if (count < 2 || count > 3 || (count == 3 && !absl::SimpleAtoi(arguments[2], &most_rounds))) {
    throw std::runtime_error("usage: hearth_conjugate_gradient FILE.mtx [MOST_ROUNDS]");
  }
  Solve(OrThrow(hearth::formats::ReadMatrixMarket(arguments[1])), most_rounds);
} catch (const std::exception& error) {
  std::cerr << "conjugate_gradient: " << error.what() << "\n";
  return EXIT_FAILURE;
}
