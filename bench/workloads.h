// The circuits that the benchmarks time and the tests count.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <vector>

namespace hearth::bench {

// Holds where each row from `first` up to `end` of an n by n board has a queen that no other on the
// board attacks. Input `r * n + c` is a queen on row r, column c.
inline Signal AddQueenRows(Circuit& circuit, uint32_t n, uint32_t first, uint32_t end) {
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
  for (uint32_t row = first; row < end; ++row) {
    std::vector<Signal> cubes(n);
    for (uint32_t column = 0; column < n; ++column) cubes[column] = cube(row, column);
    const Signal any = circuit.Or(cubes);
    board = row == first ? any : circuit.And({board, any});
  }
  return board;
}

// One output, true where n queens on an n by n board leave each other alone.
inline Circuit Queens(uint32_t n) {
  Circuit circuit(n * n);
  circuit.AddOutput(AddQueenRows(circuit, n, 0, n));
  return circuit;
}

// The operands of an and-exists: the first quarter of a board's rows, and the second.
inline Circuit QueenQuarters(uint32_t n) {
  Circuit circuit(n * n);
  circuit.AddOutput(AddQueenRows(circuit, n, 0, n / 4));
  circuit.AddOutput(AddQueenRows(circuit, n, n / 4, n / 2));
  return circuit;
}

// The variables that it quantifies, which are spread through the order.
inline std::vector<uint32_t> EveryThirdDiagonal(uint32_t n) {
  std::vector<uint32_t> cells;
  for (uint32_t cell = 0; cell < n * n; ++cell) {
    if ((cell / n + cell % n) % 3 == 0) cells.push_back(cell);
  }
  return cells;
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
