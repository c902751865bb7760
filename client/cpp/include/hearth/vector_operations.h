// The choices that the operations on columns offer. proto/hearth/v1/vector.proto defines them.
#pragma once

#include <hearth/operand.h>

#include <cstdint>
#include <utility>

namespace hearth {
namespace internal {
struct SegmentsEncoder;
}

// The numbers are those of hearth.v1.Formula.
enum class Formula : int32_t {
  kAdd = 1,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  // These are for integers.
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  // These give flags.
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  // These take one operand.
  kNegate,
  kAbsolute,
  kSquareRoot,
};

// The numbers are those of hearth.v1.Fold. Integers wrap round.
enum class Fold : int32_t { kSum = 1, kProduct, kMin, kMax, kAnd, kOr };

// Ascending, -0 comes before 0, and NaN after infinity.
enum class SortOrder : uint8_t { kAscending, kDescending };

// Divides a column into runs that are folded separately. `{}` is the whole column. Like an Operand,
// use it only as an argument.
class Segments {
 public:
  Segments() = default;
  // A flag for each value, true where a segment starts.
  static Segments Heads(Operand flags) { return {Form::kHeads, std::move(flags)}; }
  // Where each segment starts, and then the column's length.
  static Segments Offsets(Operand offsets) { return {Form::kOffsets, std::move(offsets)}; }
  // The rows of a matrix that lies row after row.
  static Segments Rows(uint64_t row_length) { return {Form::kRows, row_length}; }

 private:
  friend struct internal::SegmentsEncoder;

  enum class Form : uint8_t { kWhole, kHeads, kOffsets, kRows };

  Segments(Form form, Operand operand) : form_(form), operand_(std::move(operand)) {}

  Form form_ = Form::kWhole;
  Operand operand_ = 0;
};

struct ScanOptions {
  Segments segments = {};
  bool exclusive = false;  // Each row's own value is left out.
  bool backward = false;   // From the end of each segment.
};

struct SearchOptions {
  SortOrder order = SortOrder::kAscending;
  bool after_equal = false;  // Those that equal the key count as coming before it.
};

// Where in the sequence of Philox4x32-10 to start. A block is 16 bytes. Like an Operand, use it
// only as an argument.
struct RandomOptions {
  uint64_t seed = 0;
  // One number each, such as a loop's variable.
  Operand stream = 0;
  Operand first_block = 0;
};

}  // namespace hearth
