#include "client/formats/pla_cubes.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

using CubeRows = std::span<const CubeRow>;

size_t Symbols(CubeRows rows) {
  size_t symbols = 0;
  for (const CubeRow& row : rows) symbols += row.symbols;
  return symbols;
}

// How many symbols come before each separator that lies between two symbols of the row.
std::vector<size_t> Gaps(const CubeRow& row) {
  std::vector<size_t> gaps;
  size_t seen = 0;
  for (const char c : row.text) {
    if (IsCubeSymbol(c)) {
      ++seen;
    } else if (seen > 0 && seen < row.symbols && (gaps.empty() || gaps.back() != seen)) {
      gaps.push_back(seen);
    }
  }
  return gaps;
}

class CubeJoiner {
 public:
  CubeJoiner(const TextFile& file, uint32_t input_count, uint32_t output_count)
      : file_(file), inputs_(input_count), width_(inputs_ + output_count), outputs_(output_count) {}

  absl::StatusOr<Cubes> Join(CubeRows rows) {
    // A lost row can leave the rest adding up, out of step, until much later in the file.
    absl::Status out_of_step;
    CubeRows previous;
    while (!rows.empty()) {
      const CubeRows cube = FirstCube(rows);
      if (Symbols(cube) != width_) {
        HEARTH_CLIENT_TRY(out_of_step);
        return BlameLength(rows, previous.empty() ? SecondCube(rows) : previous);
      }
      if (out_of_step.ok() && IsRotated(cube, previous)) out_of_step = BlameLength(rows, previous);
      if (const absl::Status added = Add(cube); !added.ok()) {
        return out_of_step.ok() ? added : out_of_step;
      }
      previous = cube;
      rows = rows.subspan(cube.size());
    }
    for (const std::vector<uint32_t>& output : outputs_) cubes_.on_set.AddOutput(output);
    return std::move(cubes_);
  }

 private:
  // The fewest rows that have a cube's worth of symbols, or all of them.
  CubeRows FirstCube(CubeRows rows) const {
    size_t count = 0;
    for (size_t symbols = 0; symbols < width_ && count < rows.size(); ++count) {
      symbols += rows[count].symbols;
    }
    return rows.first(count);
  }

  // The cube after a damaged first one, if that has as many rows. It shows how the file wraps.
  CubeRows SecondCube(CubeRows rows) const {
    const size_t reach = FirstCube(rows).size();
    for (const size_t count : {reach - 1, reach, reach + 1}) {
      if (2 * count > rows.size()) break;
      if (Symbols(rows.subspan(count, count)) == width_) return rows.subspan(count, count);
    }
    return {};
  }

  static bool IsRotated(CubeRows cube, CubeRows previous) {
    return cube.size() == previous.size() && cube[0].symbols != previous[0].symbols &&
           cube.back().symbols == previous[0].symbols;
  }

  std::string Needs() const {
    return absl::StrCat(".i ", inputs_, " and .o ", outputs_.size(), " call for ", width_);
  }

  // Finds the row at fault in the cube that `rows` start with, by comparing it to a whole one.
  absl::Status BlameLength(CubeRows rows, CubeRows whole) const {
    if (whole.size() > 1) {
      for (size_t i = 0; i < whole.size() && i < rows.size(); ++i) {
        if (rows[i].symbols == whole[i].symbols) continue;
        return file_.Error(rows[i].line,
                           absl::StrCat("this part of a cube has ", rows[i].symbols,
                                        " symbols, where the same part of another, on line ",
                                        whole[i].line, ", has ", whole[i].symbols));
      }
    }
    const CubeRows cube = FirstCube(rows);
    if (Symbols(cube) < width_) {
      return file_.Error(cube[0].line, absl::StrCat("the last cube has only ", Symbols(cube),
                                                    " symbols, but ", Needs()));
    }
    return BlameRow(cube[0]);
  }

  absl::Status BlameRow(const CubeRow& row) const {
    return file_.Error(row.line,
                       absl::StrCat("the cube has ", row.symbols, " symbols, but ", Needs()));
  }

  // Separators may lie anywhere, but if none parts the inputs from the outputs, the symbols add up
  // by accident. So they do if each row of a wrapped cube looks like a narrower cube.
  absl::Status CheckSeparators(CubeRows cube) const {
    std::optional<size_t> first_gap;
    bool parted = false;
    bool like_narrow_cubes = cube.size() > 1;
    size_t before = 0;
    for (const CubeRow& row : cube) {
      if (before == inputs_) return absl::OkStatus();
      const std::vector<size_t> gaps = Gaps(row);
      if (!first_gap && !gaps.empty()) first_gap = before + gaps[0];
      parted |= before < inputs_ && std::ranges::binary_search(gaps, inputs_ - before);
      like_narrow_cubes &= gaps.size() == 1;
      before += row.symbols;
    }
    if (like_narrow_cubes) return BlameRow(cube[0]);
    if (parted || !first_gap) return absl::OkStatus();
    return file_.Error(cube[0].line,
                       absl::StrCat("the cube is divided after ", *first_gap,
                                    " symbols, but not after the ", inputs_, " inputs of .i"));
  }

  absl::Status Add(CubeRows cube) {
    HEARTH_CLIENT_TRY(CheckSeparators(cube));
    literals_.clear();
    std::optional<uint32_t> position;  // Set by the first output that has the cube.
    uint32_t column = 0;
    for (const CubeRow& row : cube) {
      for (const char c : row.text) {
        if (!IsCubeSymbol(c)) continue;
        if (column >= inputs_) {
          if (c == '1' || c == '4') {
            if (!position) position = cubes_.on_set.AddCube(literals_);
            outputs_[column - inputs_].push_back(*position);
          }
        } else if (c == '0' || c == '1') {
          literals_.push_back(CubeList::Literal(column, c == '1'));
        } else if (c != '-' && c != '2') {
          return file_.Error(row.line, absl::StrCat("input ", column + 1, " is ", Quote({&c, 1}),
                                                    ", but an input must be 0, 1 or -"));
        }
        ++column;
      }
    }
    ++cubes_.count;
    return absl::OkStatus();
  }

  const TextFile& file_;
  const size_t inputs_;
  const size_t width_;
  std::vector<std::vector<uint32_t>> outputs_;  // The cubes of each.
  std::vector<uint32_t> literals_;
  Cubes cubes_;
};

}  // namespace

absl::StatusOr<Cubes> JoinCubes(const TextFile& file, CubeRows rows, uint32_t input_count,
                                uint32_t output_count) {
  return CubeJoiner(file, input_count, output_count).Join(rows);
}

}  // namespace hearth::formats
