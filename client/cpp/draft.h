// A program under construction: its wire form, and the sizes that decide what travels in pages.
#pragma once

#include <hearth/operand.h>
#include <hearth/program.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "client/cpp/arena_message.h"
#include "client/cpp/wire.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

// The most that an element of each kind of result takes.
inline constexpr uint32_t kFlagBytes = 1;
inline constexpr uint32_t kNumberBytes = 4;  // An index, variable, edge, vertex or cell.
inline constexpr uint32_t kWordBytes = 8;

// One of Program's structs of two to four references, to the columns of one result.
template <typename Refs>
Refs Columns(ResultRef first) {
  if constexpr (sizeof(Refs) == 2 * sizeof(ResultRef)) {
    return {first, {first.instruction, 1}};
  } else if constexpr (sizeof(Refs) == 3 * sizeof(ResultRef)) {
    return {first, {first.instruction, 1}, {first.instruction, 2}};
  } else {
    return {first, {first.instruction, 1}, {first.instruction, 2}, {first.instruction, 3}};
  }
}

class Draft {
 public:
  // More than any device holds, and little enough that sums of sizes cannot overflow.
  static constexpr uint64_t kUnboundedRows = uint64_t{1} << 36;

  // An upper bound on an instruction's result.
  struct Shape {
    // No column is longer.
    uint64_t rows = 1;
    // Times `rows`, it covers all the columns. 0: the result is too small to page, or cannot stay
    // resident.
    uint32_t row_bytes = 0;
  };
  struct Binding {
    const Operand& operand;
    v1::Column* column;  // Null: the operand is left out.
  };
  // An operand whose values are not in the wire form, and are read whenever the draft is run.
  struct Loan {
    v1::Column* column;
    Elements elements;
    std::shared_ptr<const Block> block;  // Null: they outlive the draft.
  };

  v1::Program& wire() { return wire_.get(); }
  // The first mistake in an argument that the daemon could not have been told about.
  const absl::Status& status() const { return status_; }
  absl::Span<v1::Column* const> packed_columns() const { return packed_columns_; }
  uint64_t packed_bytes() const { return packed_bytes_; }
  const std::vector<Loan>& loans() const { return loans_; }
  // At most how many bytes the instruction adds to the reply, and all of them do.
  uint64_t ReplyBytes(int instruction) const;
  uint64_t reply_bytes() const { return reply_bytes_; }
  // Whether the bound on its rows is no more than the length of some operand that the caller gave.
  bool HasRowsOfAnOperand(int instruction) const {
    return shapes_[instruction].rows <= longest_operand_;
  }
  bool IsInALoop(int instruction) const;

  v1::Instruction& Add(Delivery delivery = Delivery::kReturn);
  // The first column of the newest instruction, which has this shape.
  ResultRef Result(Shape shape);
  ResultRef SmallResult() { return Result({}); }
  // Only the daemon knows its length, so it is always fetched in pages.
  ResultRef UnboundedResult() { return Result({kUnboundedRows, kWordBytes}); }
  void ReturnOnly(absl::Span<const ResultRef> answers);
  // The newest instruction is a Repeat. Raises the bounds that its later rounds may pass.
  void AllowForCarries();

  void Refuse(const absl::Status& mistake) { status_.Update(mistake); }
  std::string Name(std::string_view name);
  void Set(const StructureRef& structure, v1::StructureRef* wire);
  // These return an upper bound on the number of rows.
  uint64_t Set(const VectorSlice& slice, v1::VectorSlice* wire);
  uint64_t SetBatch(std::initializer_list<Binding> batch);
  // A column outside the batch, which repeats if the operand does.
  uint64_t Set(const Operand& operand, v1::Column* column);
  // A column that cannot repeat: a single value is a list of one.
  uint64_t SetList(const Operand& operand, v1::Column* column);
  void Lend(Loan loan);
  // The caller has given this length, as surely as by an operand.
  void NoteLength(uint64_t rows) { longest_operand_ = std::max(longest_operand_, rows); }

 private:
  void RecountReplyBytes();

  ArenaMessage<v1::Program> wire_;
  absl::Status status_;
  absl::InlinedVector<Shape, 24> shapes_;
  absl::InlinedVector<v1::Column*, 4> packed_columns_;  // They point into `wire_`.
  std::vector<Loan> loans_;
  uint64_t packed_bytes_ = 0;
  uint64_t reply_bytes_ = 0;
  uint64_t longest_operand_ = 0;
  int last_lengthening_loop_ = -1;
};

// Of two bounds on rows.
inline uint64_t Product(uint64_t a, uint64_t b) {
  return b != 0 && a > Draft::kUnboundedRows / b ? Draft::kUnboundedRows : a * b;
}

void SetResult(ResultRef result, v1::ResultRef* wire);

// Whether the operand is this one number. An absent column that means the same costs the daemon
// less.
bool IsNumber(const Operand& operand, uint32_t number);

}  // namespace hearth::internal
