#include "client/cpp/draft.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/wire.h"

namespace hearth::internal {
namespace {

v1::Delivery EncodeDelivery(Delivery delivery) {
  if (delivery == Delivery::kResident) return v1::DELIVERY_RESIDENT;
  return delivery == Delivery::kDiscard ? v1::DELIVERY_DISCARD : v1::DELIVERY_PACKED;
}

}  // namespace

uint64_t Draft::ReplyBytes(int instruction) const {
  if (wire_.get().instructions(instruction).delivery() != v1::DELIVERY_PACKED) return 0;
  const Shape& shape = shapes_[instruction];
  return std::min(shape.rows, kUnboundedRows) * shape.row_bytes;
}

bool Draft::IsInALoop(int instruction) const {
  const auto& instructions = wire_.get().instructions();
  return std::any_of(
      instructions.begin() + instruction, instructions.end(), [&](const v1::Instruction& later) {
        return later.has_repeat() && later.repeat().first() <= static_cast<uint32_t>(instruction);
      });
}

v1::Instruction& Draft::Add(Delivery delivery) {
  shapes_.emplace_back();
  v1::Instruction& instruction = *wire_.get().add_instructions();
  instruction.set_delivery(EncodeDelivery(delivery));
  return instruction;
}

ResultRef Draft::Result(Shape shape) {
  shapes_.back() = shape;
  reply_bytes_ =
      std::min(reply_bytes_ + ReplyBytes(static_cast<int>(shapes_.size() - 1)), kUnboundedRows);
  return {static_cast<uint32_t>(shapes_.size() - 1), 0};
}

void Draft::ReturnOnly(absl::Span<const ResultRef> answers) {
  auto& instructions = *wire().mutable_instructions();
  absl::InlinedVector<bool, 64> wanted(instructions.size());
  for (const ResultRef answer : answers) {
    if (answer.instruction >= wanted.size() ||
        instructions[static_cast<int>(answer.instruction)].delivery() == v1::DELIVERY_DISCARD) {
      Refuse(FailArgument(absl::StrCat("instruction ", answer.instruction,
                                       " cannot be returned: it is discarded, a loop's variable, "
                                       "or not of this program")));
      return;
    }
    wanted[answer.instruction] = true;
  }
  for (int index = 0; index < instructions.size(); ++index) {
    if (!wanted[index] && instructions[index].delivery() == v1::DELIVERY_PACKED) {
      instructions[index].set_delivery(v1::DELIVERY_DISCARD);
    }
  }
  RecountReplyBytes();
}

// A bound never falls as its operands' rise. So those in a body hold for every round, unless some
// carry, of this loop or one within it, may lengthen its variable.
void Draft::AllowForCarries() {
  const auto& instructions = wire().instructions();
  const int end = instructions.size() - 1;
  const v1::Repeat& loop = instructions[end].repeat();
  const auto lengthens = [&](const v1::Carry& carry) {
    return shapes_[carry.from().instruction()].rows > shapes_[carry.to().instruction()].rows;
  };
  const auto first = static_cast<int>(std::min<uint32_t>(loop.first(), end));
  if (last_lengthening_loop_ < first && std::ranges::none_of(loop.carries(), lengthens)) return;
  last_lengthening_loop_ = end;
  for (int index = first; index <= end; ++index) {
    if (shapes_[index].row_bytes != 0) shapes_[index].rows = kUnboundedRows;
    for (const v1::Carry& carry : instructions[index].repeat().carries()) {
      shapes_[carry.to().instruction()].rows = kUnboundedRows;
    }
  }
  RecountReplyBytes();
}

void Draft::RecountReplyBytes() {
  reply_bytes_ = 0;
  for (int index = 0; index < std::ssize(shapes_); ++index) {
    reply_bytes_ = std::min(reply_bytes_ + ReplyBytes(index), kUnboundedRows);
  }
}

std::string Draft::Name(std::string_view name) {
  status_.Update(CheckName(name));
  return std::string(name);
}

void Draft::Set(const StructureRef& structure, v1::StructureRef* wire) {
  if (const auto* handle = std::get_if<Handle>(&structure.source())) {
    wire->set_handle(*handle);
  } else if (const auto* name = std::get_if<std::string>(&structure.source())) {
    wire->set_name(Name(*name));
  } else {
    SetResult(std::get<ResultRef>(structure.source()), wire->mutable_result());
  }
}

uint64_t Draft::Set(const VectorSlice& slice, v1::VectorSlice* wire) {
  Set(slice.vector, wire->mutable_vector());
  wire->set_offset(slice.offset);
  if (slice.length) wire->set_length(*slice.length);
  return slice.length.value_or(kUnboundedRows);
}

uint64_t Draft::SetBatch(std::initializer_list<Binding> batch) {
  // Single values alone make a batch of one row.
  const bool single =
      std::ranges::all_of(batch, [](const Binding& binding) { return binding.operand.repeat(); });
  uint64_t rows = kUnboundedRows;
  for (const auto& [operand, column] : batch) {
    if (column == nullptr) continue;
    const uint64_t own_rows = single ? SetList(operand, column) : Set(operand, column);
    if (!column->repeat()) rows = std::min(rows, own_rows);
  }
  return rows;
}

uint64_t Draft::Set(const Operand& operand, v1::Column* column) {
  column->set_repeat(operand.repeat());
  return SetList(operand, column);
}

uint64_t Draft::SetList(const Operand& operand, v1::Column* column) {
  const Operand::Source& source = operand.source();
  if (const auto* packed = std::get_if<Operand::Packed>(&source)) {
    const Elements elements = Elements::Of(*packed);
    NoteLength(packed->length);
    if (packed->block != nullptr) {
      Lend({column, elements, *packed->block});
    } else {
      SetPacked(elements, *column->mutable_packed());
      packed_columns_.push_back(column);
      packed_bytes_ += elements.bytes.size();
    }
    return packed->length;
  }
  if (const auto* slice = std::get_if<VectorSlice>(&source)) {
    return Set(*slice, column->mutable_vector());
  }
  if (const auto* result = std::get_if<ResultRef>(&source)) {
    SetResult(*result, column->mutable_result());
    // The daemon refuses a reference to no instruction.
    return result->instruction < shapes_.size() ? shapes_[result->instruction].rows : 0;
  }
  // A list, unlike packed bytes, is converted to the type that the instruction takes.
  if (const auto* natural = std::get_if<uint64_t>(&source)) {
    column->mutable_unsigned_list()->add_values(*natural);
  } else if (const auto* integer = std::get_if<int64_t>(&source)) {
    column->mutable_signed_list()->add_values(*integer);
  } else {
    column->mutable_double_list()->add_values(std::get<double>(source));
  }
  return 1;
}

void Draft::Lend(Loan loan) {
  SetPacked({loan.elements.type, {}}, *loan.column->mutable_packed());
  loans_.push_back(std::move(loan));
}

void SetResult(ResultRef result, v1::ResultRef* wire) {
  wire->set_instruction(result.instruction);
  wire->set_column(result.column);
}

bool IsNumber(const Operand& operand, uint32_t number) {
  if (const auto* natural = std::get_if<uint64_t>(&operand.source())) return *natural == number;
  const auto* integer = std::get_if<int64_t>(&operand.source());
  return integer != nullptr && *integer == number;
}

}  // namespace hearth::internal
