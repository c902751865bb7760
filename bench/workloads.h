// The circuits that the benchmarks time and the tests count.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <vector>

namespace hearth::bench {

// One output, true where n queens on an n by n board leave each other alone. Input `r * n + c` is
// a queen on row r, column c.
inline Circuit Queens(uint32_t n) {
  Circuit circuit(n * n);
  // A queen on the cell, and none on any cell that it attacks.
  const auto cube = [&](uint32_t row, uint32_t column) {
    std::vector<Signal> literals;
    for (uint32_t r = 0; r < n; ++r) {
      for (uint32_t c = 0; c < n; ++c) {
        if (r != row && c != column && r + c != row + column && r + column != row + c) continue;
        const Signal queen = Circuit::Input(r * n + c);
        literals.push_back(r == row && c == column ? queen : !queen);
      }
    }
    return circuit.And(literals);
  };
  Signal board = Circuit::Constant(true);
  for (uint32_t row = 0; row < n; ++row) {
    std::vector<Signal> cubes(n);
    for (uint32_t column = 0; column < n; ++column) cubes[column] = cube(row, column);
    const Signal any = circuit.Or(cubes);
    board = row == 0 ? any : circuit.And({board, any});
  }
  circuit.AddOutput(board);
  return circuit;
}

// The 2n bits of a times b, lowest first, by rows of ripple-carry adders. The inputs are a0 b0 a1
// b1 and so on.
inline Circuit Multiplier(uint32_t n) {
  Circuit circuit(2 * n);
  std::vector<Signal> sum(2 * n, Circuit::Constant(false));
  for (uint32_t i = 0; i < n; ++i) {
    Signal carry = Circuit::Constant(false);
    for (uint32_t j = 0; j < n; ++j) {
      const Signal product = circuit.And({Circuit::Input(2 * j), Circuit::Input(2 * i + 1)});
      const Signal propagate = circuit.Xor({sum[i + j], product});
      const Signal generate = circuit.And({sum[i + j], product});
      sum[i + j] = circuit.Xor({propagate, carry});
      carry = circuit.Or({generate, circuit.And({propagate, carry})});
    }
    sum[i + n] = carry;
  }
  for (const Signal bit : sum) circuit.AddOutput(bit);
  return circuit;
}

}  // namespace hearth::bench
