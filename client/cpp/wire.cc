#include "client/cpp/wire.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"

namespace hearth::internal {
namespace {

static_assert(std::endian::native == std::endian::little, "packed columns are copied as they lie");

bool IsUtf8(std::string_view text) {
  static constexpr std::array<uint32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length == 1 || length > 4 || length > text.size()) return false;
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; ++i) {
      const auto next = static_cast<uint8_t>(text[i]);
      if (std::countl_one(next) != 1) return false;
      code = code << 6 | (next & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < kLeastOfLength[length] || code > 0x10FFFF || surrogate) return false;
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return true;
}

}  // namespace

size_t ElementBytes(ElementType type) {
  if (type == ElementType::kU8) return 1;
  return type == ElementType::kU32 || type == ElementType::kI32 || type == ElementType::kF32 ? 4
                                                                                             : 8;
}

void SetPacked(const Elements& elements, v1::PackedColumn& packed) {
  packed.set_type(static_cast<v1::ElementType>(elements.type));
  if (!elements.bytes.empty()) packed.set_data(elements.bytes.data(), elements.bytes.size());
}

absl::Status CheckName(std::string_view name) {
  if (IsUtf8(name)) return absl::OkStatus();
  return FailArgument(
      absl::StrCat("the name \"", absl::CHexEscape(std::string(name)), "\" is not UTF-8"));
}

bool LeftNoEffect(const v1::Program& program, const v1::Results& reply) {
  if (!reply.results().empty()) return false;
  // The first instruction may have failed in a later round than its first.
  return !reply.failure().has_instruction() ||
         std::ranges::none_of(program.instructions(), [](const v1::Instruction& instruction) {
           return instruction.has_repeat() && instruction.repeat().first() == 0;
         });
}

NameInfo DecodeName(const v1::NameInfo& info) {
  return {.name = info.name(),
          .kind = static_cast<StructureKind>(info.kind()),
          .revision = info.revision(),
          .element_type = static_cast<ElementType>(info.element_type()),
          .memory_bytes = info.memory_bytes(),
          .length = info.length(),
          .greatest_first = info.greatest_first(),
          .payload_bytes = info.payload_bytes(),
          .width = info.width(),
          .table_kind = static_cast<TableKind>(info.table_kind()),
          .value_type = static_cast<ElementType>(info.value_type())};
}

}  // namespace hearth::internal
