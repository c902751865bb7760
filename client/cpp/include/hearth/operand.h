// The ways to give an instruction a column of values, or the structure to work on.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>

namespace hearth {
namespace internal {
struct Block;
}

// An opaque number that stands for a structure, a version or a BDD function within one lease.
using Handle = uint64_t;

// The numbers are those of hearth.v1.ElementType.
enum class ElementType : int32_t { kUnspecified, kU8, kU32, kU64, kI32, kI64, kF32, kF64 };

// "u8", "u32", "u64", "i32", "i64", "f32", "f64", or "" for any other.
std::string_view ElementTypeName(ElementType type);

template <typename T>
inline constexpr ElementType kElementTypeOf = std::same_as<T, uint8_t>    ? ElementType::kU8
                                              : std::same_as<T, uint32_t> ? ElementType::kU32
                                              : std::same_as<T, uint64_t> ? ElementType::kU64
                                              : std::same_as<T, int32_t>  ? ElementType::kI32
                                              : std::same_as<T, int64_t>  ? ElementType::kI64
                                              : std::same_as<T, float>    ? ElementType::kF32
                                              : std::same_as<T, double>   ? ElementType::kF64
                                                                        : ElementType::kUnspecified;

template <typename T>
concept Element = (kElementTypeOf<T> != ElementType::kUnspecified);

// The keys of queues and selections.
template <typename T>
concept OrderedKey = Element<T> && sizeof(T) >= 4;

// One column of the result of an earlier instruction in the same program.
struct ResultRef {
  uint32_t instruction = 0;
  uint32_t column = 0;
};

// A structure, by handle, by name, or as an earlier instruction returned it.
class StructureRef {
 public:
  using Source = std::variant<Handle, std::string, ResultRef>;

  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  StructureRef(Handle handle) : source_(handle) {}
  StructureRef(std::string name) : source_(std::move(name)) {}
  StructureRef(const char* name) : source_(std::string(name)) {}
  StructureRef(ResultRef result) : source_(result) {}
  // NOLINTEND(google-explicit-constructor)

  const Source& source() const { return source_; }

 private:
  Source source_;
};

// A StructureRef to a queue whose entries are wanted. From a Queue object it learns how large they
// are. Otherwise they are taken to be the widest, so that their reply is paged sooner.
class QueueRef {
 public:
  static constexpr uint32_t kMaxPayloadBytes = 256;

  template <typename T>
    requires std::convertible_to<const T&, StructureRef>
  // NOLINTNEXTLINE(google-explicit-constructor): the forms are written in place, as arguments.
  QueueRef(const T& queue) : structure_(queue) {
    if constexpr (requires { queue.options(); }) payload_bytes_ = queue.options().payload_bytes;
  }

  const StructureRef& structure() const { return structure_; }
  // An upper bound, or 0 if payloads are numbers.
  uint32_t payload_bytes() const { return payload_bytes_; }

 private:
  StructureRef structure_;
  uint32_t payload_bytes_ = kMaxPayloadBytes;
};

// Elements of a resident vector.
struct VectorSlice {
  StructureRef vector;
  uint64_t offset = 0;
  std::optional<uint64_t> length = std::nullopt;  // Absent: to the end.
};

template <Element T>
class Buffer;

// A column. Like std::string_view it does not own the values, so use it only as an argument.
class Operand {
 public:
  struct Packed {
    ElementType type;
    const void* data;
    size_t length;
    const std::shared_ptr<const internal::Block>* block = nullptr;  // Set for a Buffer.
  };
  using Source = std::variant<Packed, uint64_t, int64_t, double, VectorSlice, ResultRef>;

  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.

  // A std::vector, array or span, whose element type must be the one that the instruction takes.
  template <std::ranges::contiguous_range Range>
    requires Element<std::ranges::range_value_t<Range>>
  Operand(const Range& values)
      : source_(Packed{kElementTypeOf<std::ranges::range_value_t<Range>>, std::ranges::data(values),
                       std::ranges::size(values)}) {}
  template <Element T>
  Operand(const Buffer<T>& values)
      : source_(Packed{kElementTypeOf<T>, values.data(), values.size(), &values.block_}) {}

  // One value that stands for every row. The daemon converts it, or refuses if it would change.
  template <std::unsigned_integral T>
  Operand(T value) : source_(uint64_t{value}), repeat_(true) {}
  template <std::signed_integral T>
  Operand(T value) : source_(int64_t{value}), repeat_(true) {}
  Operand(double value) : source_(value), repeat_(true) {}

  Operand(VectorSlice slice) : source_(std::move(slice)) {}
  Operand(ResultRef result) : source_(result) {}
  // NOLINTEND(google-explicit-constructor)

  // Makes a column of one value, such as an earlier result, stand for every row.
  friend Operand Repeat(Operand operand);

  const Source& source() const { return source_; }
  bool repeat() const { return repeat_; }

 private:
  friend class Nest;

  explicit Operand(Packed packed) : source_(packed) {}

  Source source_;
  bool repeat_ = false;
};

inline Operand Repeat(Operand operand) {
  operand.repeat_ = true;
  return operand;
}

template <Element T>
class Vector;

// An operand whose element type the compiler checks: a braced list, a std::vector, array or span,
// a Buffer, one value for every row, or a resident vector.
template <Element T>
class Values : public Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  Values(std::initializer_list<T> values) : Operand(values) {}
  template <std::ranges::contiguous_range Range>
    requires std::same_as<std::ranges::range_value_t<Range>, T>
  Values(const Range& values) : Operand(values) {}
  Values(T value) : Operand(value) {}
  Values(const Vector<T>& vector) : Operand(vector.slice()) {}
  // NOLINTEND(google-explicit-constructor)
};

// The BDD variables that assignments range over, in the order of an assignment's values. Like an
// Operand, use it only as an argument. `{}` is no variables.
class Domain {
 public:
  // All the manager's, from 0 up.
  static Domain All() { return Domain(std::nullopt); }

  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  Domain(std::initializer_list<uint32_t> variables) : list_(Operand(variables)) {}
  template <std::ranges::contiguous_range Range>
    requires std::same_as<std::ranges::range_value_t<Range>, uint32_t>
  Domain(const Range& variables) : list_(Operand(variables)) {}
  Domain(VectorSlice variables) : list_(Operand(std::move(variables))) {}
  Domain(ResultRef variables) : list_(Operand(variables)) {}
  // NOLINTEND(google-explicit-constructor)

  // Absent for All().
  const std::optional<Operand>& list() const { return list_; }

 private:
  explicit Domain(std::nullopt_t all) : list_(all) {}

  std::optional<Operand> list_;
};

}  // namespace hearth
