// Joins a PLA's rows into cubes. A cube may wrap over several rows but must end with one, so a
// missing symbol is caught where it is, and never shifts the cubes that follow.
#pragma once

#include <hearth/circuit.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

constexpr bool IsCubeSymbol(char c) { return (c >= '0' && c <= '4') || c == '-' || c == '~'; }
constexpr bool IsCubeSeparator(char c) { return c == ' ' || c == '\t' || c == '|'; }

// A line that has only symbols and separators.
struct CubeRow {
  size_t line;
  absl::string_view text;
  size_t symbols;  // At least one.
};

struct Cubes {
  size_t count = 0;  // With those that are in no output.
  CubeList on_set;
};

absl::StatusOr<Cubes> JoinCubes(const TextFile& file, std::span<const CubeRow> rows,
                                uint32_t input_count, uint32_t output_count);

}  // namespace hearth::formats
