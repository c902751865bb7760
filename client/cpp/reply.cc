#include "client/cpp/reply.h"

#include <utility>
#include <vector>

namespace hearth::internal {
namespace {

// Copying this much takes a microsecond or so.
constexpr size_t kMostShedBytes = size_t{32} << 10;

}  // namespace

std::optional<Elements> Reply::ElementsOf(const v1::Column& column) const {
  if (column.has_packed()) {
    return Elements{static_cast<ElementType>(column.packed().type()), column.packed().data()};
  }
  if (!column.has_buffer() || room == nullptr) return std::nullopt;
  const v1::BufferSlice& slice = column.buffer();
  const auto type = static_cast<ElementType>(slice.type());
  if (slice.buffer() != room->handle || slice.offset_bytes() > room->bytes ||
      slice.length() > (room->bytes - slice.offset_bytes()) / ElementBytes(type)) {
    return std::nullopt;
  }
  return Elements{type,
                  {reinterpret_cast<const char*>(room->data.get()) + slice.offset_bytes(),
                   slice.length() * ElementBytes(type)}};
}

void Reply::ShedRoom() {
  if (room == nullptr) return;
  std::vector<std::pair<v1::Column*, Elements>> in_room;
  size_t bytes = 0;
  for (v1::Result& result : *message.get().mutable_results()) {
    for (v1::Column& column : *result.mutable_columns()) {
      const std::optional<Elements> elements = ElementsOf(column);
      if (!elements || !column.has_buffer()) continue;
      bytes += elements->bytes.size();
      if (bytes > kMostShedBytes) return;
      in_room.emplace_back(&column, *elements);
    }
  }
  for (const auto& [column, elements] : in_room) SetPacked(elements, *column->mutable_packed());
  room.reset();
}

}  // namespace hearth::internal
