#include "client/cpp/placement.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "absl/functional/function_ref.h"
#include "client/cpp/failure.h"
#include "client/cpp/paging.h"
#include "client/cpp/wire.h"

namespace hearth::internal {
namespace {

// Operands that come to more leave too little of a ring's slot for the rest of the program.
constexpr uint64_t kMostInlineOperandBytes = uint64_t{28} << 10;
// The daemon answers sooner if a column that is this short is in the program itself.
constexpr uint64_t kShortColumnBytes = 1024;
// A result of up to a few slots comes sooner through the ring than through a buffer.
constexpr uint64_t kMostInlineResultBytes = uint64_t{128} << 10;
// As the protocol aligns results, which have at most four columns.
constexpr uint64_t kColumnAlignment = 256;
constexpr uint64_t kRoomPaddingBytes = 4 * kColumnAlignment;

uint64_t AlignColumn(uint64_t bytes) {
  return (bytes + kColumnAlignment - 1) / kColumnAlignment * kColumnAlignment;
}

// The fewest of `count` items to leave out so that the rest come to at most `limit` bytes.
std::vector<int> ChooseLargest(size_t count, absl::FunctionRef<uint64_t(int)> bytes,
                               uint64_t limit) {
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), 0);
  uint64_t total = 0;
  for (const int item : items) total += bytes(item);
  if (total <= limit) return {};
  std::ranges::sort(items, std::greater(), bytes);
  size_t chosen = 0;
  while (total > limit) total -= bytes(items[chosen++]);
  items.resize(chosen);
  return items;
}

template <typename Source>
std::vector<int> ChooseLargest(const std::vector<Source>& sources, uint64_t limit) {
  return ChooseLargest(
      sources.size(), [&](int item) { return sources[item].elements.bytes.size(); }, limit);
}

template <typename Source>
void EraseChosen(std::vector<Source>& sources, const std::vector<int>& chosen) {
  for (const int item : chosen) sources[item].column = nullptr;
  std::erase_if(sources, [](const Source& source) { return source.column == nullptr; });
}

}  // namespace

bool Placement::IsNeeded(const Draft& draft, const ClientOptions& options) {
  return !draft.loans().empty() ||
         draft.packed_bytes() > std::min<uint64_t>(kMostInlineOperandBytes, options.page_bytes) ||
         draft.reply_bytes() > std::min<uint64_t>(kMostInlineResultBytes, options.page_bytes);
}

Placement::~Placement() { Restore(); }

absl::Status Placement::Arrange(Reply& reply, const CallBudget& budget) {
  std::vector<Source> sources;
  for (v1::Column* column : draft_.packed_columns()) {
    const v1::PackedColumn& packed = column->packed();
    sources.push_back(
        {column, {static_cast<ElementType>(packed.type()), packed.data()}, nullptr, true});
  }
  for (const Draft::Loan& loan : draft_.loans()) {
    sources.push_back({loan.column, loan.elements, loan.block.get(), false});
  }
  ReferToBuffers(sources);
  CopyToSharedMemory(sources, budget);
  HEARTH_CLIENT_TRY(WhileDoing("staging a large operand", Stage(sources, budget)));
  for (const Source& source : sources) {
    if (source.in_draft) continue;
    auto* packed = New<v1::PackedColumn>();
    SetPacked(source.elements, *packed);
    Vacate(source).unsafe_arena_set_allocated_packed(packed);
  }

  v1::Program& wire = draft_.wire();
  std::vector<uint64_t> bounds(wire.instructions_size());
  for (int index = 0; index < wire.instructions_size(); ++index) {
    bounds[index] = draft_.ReplyBytes(index);
  }
  MakeRooms(bounds, budget);
  reply.room = room_;
  paged_ = ChooseLargest(
      bounds.size(), [&](int index) { return bounds[index]; }, session_.options().page_bytes);
  for (const int index : paged_) {
    wire.mutable_instructions(index)->set_delivery(v1::DELIVERY_RESIDENT);
  }
  return absl::OkStatus();
}

void Placement::ReferToBuffers(std::vector<Source>& sources) {
  std::vector<int> chosen;
  for (int item = 0; item < std::ssize(sources); ++item) {
    const Source& source = sources[item];
    if (source.block == nullptr || source.block->handle == 0 ||
        source.block->lease != lease_.id() || source.elements.bytes.size() <= kShortColumnBytes) {
      continue;
    }
    const auto* first = reinterpret_cast<const std::byte*>(source.elements.bytes.data());
    Refer(source, *source.block, first - source.block->data.get());
    chosen.push_back(item);
  }
  EraseChosen(sources, chosen);
}

void Placement::CopyToSharedMemory(std::vector<Source>& sources, const CallBudget& budget) {
  std::vector<int> chosen = ChooseLargest(sources, kMostInlineOperandBytes);
  std::erase_if(chosen,
                [&](int item) { return sources[item].elements.bytes.size() <= kShortColumnBytes; });
  if (chosen.empty()) return;
  uint64_t total = 0;
  for (const int item : chosen) total += AlignColumn(sources[item].elements.bytes.size());
  operands_ = session_.Borrow(lease_, total, budget);
  if (operands_ == nullptr) return;
  uint64_t offset = 0;
  for (const int item : chosen) {
    const std::string_view bytes = sources[item].elements.bytes;
    std::memcpy(operands_->data.get() + offset, bytes.data(), bytes.size());
    Refer(sources[item], *operands_, offset);
    offset += AlignColumn(bytes.size());
  }
  EraseChosen(sources, chosen);
}

absl::Status Placement::Stage(std::vector<Source>& sources, const CallBudget& budget) {
  const std::vector<int> chosen = ChooseLargest(sources, session_.options().page_bytes);
  for (const int item : chosen) {
    HEARTH_CLIENT_LET(vector, Upload(client_, sources[item].elements, budget));
    auto* slice = New<v1::VectorSlice>();
    slice->mutable_vector()->set_handle(vector.handle());
    Vacate(sources[item]).unsafe_arena_set_allocated_vector(slice);
    staged_.push_back(std::move(vector));
  }
  EraseChosen(sources, chosen);
  return absl::OkStatus();
}

// A bound that does not follow from an operand's length may be far more than the result, and pinned
// memory is too dear to stake more than a page on those.
void Placement::MakeRooms(std::vector<uint64_t>& bounds, const CallBudget& budget) {
  const auto room_bytes = [&](int index) { return AlignColumn(bounds[index]) + kRoomPaddingBytes; };
  std::vector<int> chosen;
  uint64_t total = 0;
  uint64_t stake = session_.options().page_bytes;
  for (int index = 0; index < std::ssize(bounds); ++index) {
    // The daemon has no bound on a listing, and so never finds it sure to fit. It takes no room in
    // a loop's body.
    if (bounds[index] <= kMostInlineResultBytes || draft_.IsInALoop(index) ||
        draft_.wire().instructions(index).has_array_range()) {
      continue;
    }
    if (!draft_.HasRowsOfAnOperand(index)) {
      if (bounds[index] > stake) continue;
      stake -= bounds[index];
    }
    chosen.push_back(index);
    total += room_bytes(index);
  }
  if (chosen.empty()) return;
  room_ = session_.Borrow(lease_, total, budget);
  if (room_ == nullptr) return;
  with_room_ = std::move(chosen);
  uint64_t offset = 0;
  for (const int index : with_room_) {
    auto* room = New<v1::BufferRoom>();
    room->set_buffer(room_->handle);
    room->set_offset_bytes(offset);
    room->set_bytes(room_bytes(index));
    draft_.wire().mutable_instructions(index)->unsafe_arena_set_allocated_into(room);
    offset += room->bytes();
    bounds[index] = 0;
  }
}

v1::Column& Placement::Vacate(const Source& source) {
  edits_.push_back({source.column, source.column->unsafe_arena_release_packed()});
  return *source.column;
}

void Placement::Refer(const Source& source, const Block& block, uint64_t offset) {
  auto* slice = New<v1::BufferSlice>();
  slice->set_buffer(block.handle);
  slice->set_offset_bytes(offset);
  slice->set_type(static_cast<v1::ElementType>(source.elements.type));
  slice->set_length(source.elements.length());
  Vacate(source).unsafe_arena_set_allocated_buffer(slice);
}

// The draft's messages are in an arena, and so free nothing that they are made to let go of.
void Placement::Restore() {
  v1::Program& wire = draft_.wire();
  for (const Edit& edit : edits_) edit.column->unsafe_arena_set_allocated_packed(edit.original);
  for (const int index : with_room_) wire.mutable_instructions(index)->unsafe_arena_release_into();
  for (const int index : paged_) {
    wire.mutable_instructions(index)->set_delivery(v1::DELIVERY_PACKED);
  }
}

void Placement::Spoil() const {
  if (operands_ != nullptr) operands_->spoiled = true;
  if (room_ != nullptr) room_->spoiled = true;
  for (const Draft::Loan& loan : draft_.loans()) {
    if (loan.block != nullptr) loan.block->spoiled = true;
  }
}

absl::Status Placement::Collect(Reply& reply) {
  staged_.clear();
  operands_.reset();
  room_.reset();
  reply.ShedRoom();
  v1::Results& results = reply.message.get();
  absl::Status status;
  for (const int index : paged_) {
    if (index >= results.results_size()) continue;
    status.Update(FetchColumns(client_, *results.mutable_results(index)));
  }
  return WhileDoing("fetching a large result", status);
}

}  // namespace hearth::internal
