#include "server/engine/value.h"

#include <gmpxx.h>

#include <cmath>
#include <limits>
#include <type_traits>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "server/engine/error.h"

namespace hearth::server {
namespace {

// Calls f with a zero of the C++ type.
template <typename F>
auto WithType(v1::ElementType type, F f) {
  switch (type) {
    case v1::ELEMENT_TYPE_U8:
      return f(uint8_t{});
    case v1::ELEMENT_TYPE_U32:
      return f(uint32_t{});
    case v1::ELEMENT_TYPE_I32:
      return f(int32_t{});
    case v1::ELEMENT_TYPE_I64:
      return f(int64_t{});
    case v1::ELEMENT_TYPE_F32:
      return f(float{});
    case v1::ELEMENT_TYPE_F64:
      return f(double{});
    default:
      return f(uint64_t{});
  }
}

// Whether `To` holds the value exactly. A long double holds every value of every element type.
template <typename To, typename From>
bool Holds(From value) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if constexpr (std::is_same_v<To, From>) return true;
  const auto exact = static_cast<long double>(value);
  if (!std::isfinite(exact)) return std::is_floating_point_v<To>;
  return exact >= std::numeric_limits<To>::lowest() && exact <= std::numeric_limits<To>::max() &&
         static_cast<long double>(static_cast<To>(value)) == exact;
}

template <typename From>
absl::StatusOr<Value> ReadList(const google::protobuf::RepeatedField<From>& list,
                               v1::ElementType type) {
  return WithType(type, [&]<typename To>(To) -> absl::StatusOr<Value> {
    Value value{.type = type, .length = static_cast<uint64_t>(list.size())};
    value.owned.resize(value.bytes());
    for (int row = 0; row < list.size(); ++row) {
      if (!Holds<To>(list[row])) {
        return Error(v1::REASON_OUT_OF_RANGE, "row ", row, " is ",
                     absl::StrFormat("%.20g", static_cast<long double>(list[row])), ", which ",
                     TypeName(type), " cannot hold exactly");
      }
      const auto element = static_cast<To>(list[row]);
      std::memcpy(&value.owned[row * sizeof element], &element, sizeof element);
    }
    return value;
  });
}

absl::StatusOr<Value> ReadPacked(const v1::PackedColumn& packed, v1::ElementType type) {
  if (type == v1::ELEMENT_TYPE_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "it is packed, and has no type");
  }
  if (packed.type() != type) {
    return Error(v1::REASON_WRONG_TYPE, "it is packed as ", TypeName(packed.type()),
                 ", but must be ", TypeName(type));
  }
  if (packed.data().size() % ElementBytes(type) != 0) {
    return Error(v1::REASON_INVALID_ARGUMENT, "its ", packed.data().size(),
                 " bytes are not a whole number of ", TypeName(type), " elements");
  }
  return Value{.type = type,
               .length = packed.data().size() / ElementBytes(type),
               .borrowed = &packed.data()};
}

void WriteDecimals(const Value& value, v1::TextList& list) {
  mpz_class number;
  for (uint64_t first = 0; first < value.length; first += value.limbs) {
    mpz_import(number.get_mpz_t(), value.limbs, -1, sizeof(uint64_t), 0, 0,
               value.host_data().data() + first * sizeof(uint64_t));
    list.add_values(number.get_str());
  }
}

}  // namespace

uint64_t ElementBytes(v1::ElementType type) {
  if (type == v1::ELEMENT_TYPE_UNSPECIFIED) return 0;
  return WithType(type, [](auto zero) { return sizeof zero; });
}

std::string TypeName(v1::ElementType type) {
  return std::string(absl::StripPrefix(v1::ElementType_Name(type), "ELEMENT_TYPE_"));
}

absl::StatusOr<Value> ReadLiteral(const v1::Column& column, v1::ElementType type) {
  const bool any = type == v1::ELEMENT_TYPE_UNSPECIFIED;
  switch (column.source_case()) {
    case v1::Column::kUnsignedList:
      return ReadList(column.unsigned_list().values(), any ? kU64 : type);
    case v1::Column::kSignedList:
      return ReadList(column.signed_list().values(), any ? v1::ELEMENT_TYPE_I64 : type);
    case v1::Column::kDoubleList:
      return ReadList(column.double_list().values(), any ? kF64 : type);
    case v1::Column::kPacked:
      return ReadPacked(column.packed(), any ? column.packed().type() : type);
    case v1::Column::kTextList:
      return Error(v1::REASON_WRONG_TYPE, "it is text, but must be ",
                   any ? "numbers" : TypeName(type));
    default:
      return Error(v1::REASON_INVALID_ARGUMENT, "it is missing");
  }
}

uint64_t ReplyBytesEach(const Value& value, bool packed) {
  if (value.limbs != 0) return 24;  // A limb's 20 digits, and the framing of its number.
  if (packed || value.text != nullptr) return ElementBytes(value.type);
  // An element of a list has 8 bytes while the reply is built, and a 64-bit integer up to 10 in it.
  return value.type == kU64 || value.type == v1::ELEMENT_TYPE_I64 ? 10 : 8;
}

void WriteColumn(Value& value, bool packed, v1::Column& column) {
  if (value.limbs != 0) return WriteDecimals(value, *column.mutable_text_list());
  if (value.text != nullptr) {
    *column.mutable_text_list() = std::move(*value.text);
    return;
  }
  if (packed) {
    column.mutable_packed()->set_type(value.type);
    column.mutable_packed()->set_data(std::move(value.owned));
    return;
  }
  WithType(value.type, [&]<typename T>(T element) {
    auto* list = [&] {
      if constexpr (std::is_floating_point_v<T>) {
        return column.mutable_double_list()->mutable_values();
      } else if constexpr (std::is_signed_v<T>) {
        return column.mutable_signed_list()->mutable_values();
      } else {
        return column.mutable_unsigned_list()->mutable_values();
      }
    }();
    list->Reserve(static_cast<int>(value.length));
    for (uint64_t row = 0; row < value.length; ++row) {
      std::memcpy(&element, value.host_data().data() + row * sizeof element, sizeof element);
      list->AddAlreadyReserved(element);
    }
  });
}

}  // namespace hearth::server
