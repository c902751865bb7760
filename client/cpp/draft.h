// A program under construction: its wire form, and the sizes that decide what travels in pages.
#pragma once

#include <hearth/operand.h>
#include <hearth/program.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "client/cpp/arena_message.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

class Draft {
 public:
  // An upper bound on an instruction's result.
  struct Shape {
    uint64_t rows = 1;
    // Of all its columns. 0: the result is too small to page, or cannot stay resident.
    uint32_t row_bytes = 0;
  };
  struct Binding {
    const Operand& operand;
    v1::Column* column;
  };

  v1::Program& wire() { return wire_.get(); }
  // The first mistake in an argument that the daemon could not have been told about.
  const absl::Status& status() const { return status_; }
  absl::Span<v1::Column* const> packed_columns() const { return packed_columns_; }
  // At most how many bytes the instruction adds to the reply.
  uint64_t ReplyBytes(int instruction) const;

  v1::Instruction& Add(Delivery delivery = Delivery::kReturn);
  // The first column of the newest instruction, which has this shape.
  ResultRef Result(Shape shape);
  ResultRef SmallResult() { return Result({}); }

  std::string Name(std::string_view name);
  void Set(const StructureRef& structure, v1::StructureRef* wire);
  // These two return an upper bound on the number of rows.
  uint64_t Set(const VectorSlice& slice, v1::VectorSlice* wire);
  uint64_t SetBatch(std::initializer_list<Binding> batch);

 private:
  uint64_t Set(const Operand& operand, v1::Column* column);

  ArenaMessage<v1::Program> wire_;
  absl::Status status_;
  absl::InlinedVector<Shape, 4> shapes_;
  absl::InlinedVector<v1::Column*, 4> packed_columns_;  // They point into `wire_`.
};

}  // namespace hearth::internal
