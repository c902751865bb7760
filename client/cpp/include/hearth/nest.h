// A loop nest that the daemon has checked, to be called many times. Thread-safe.
#pragma once

#include <hearth/buffer.h>
#include <hearth/nest_builder.h>
#include <hearth/structure.h>
#include <hearth/vector.h>

#include <cstdint>
#include <memory>
#include <ranges>
#include <utility>
#include <variant>
#include <vector>

namespace hearth {

// One of a call's arrays. Like an Operand, use it only as an argument. Arrays may overlap, but
// not by two handles to one vector.
class NestArgument {
 public:
  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  template <Element T>
  NestArgument(const Vector<T>& vector) : NestArgument(vector, 0, vector.size()) {}
  template <Element T>
  NestArgument(const Vector<T>& vector, uint64_t offset, uint64_t length)
      : type_(kNestTypeOf<T>), vector_(vector.handle()), offset_(offset), length_(length) {}
  template <Element T>
  NestArgument(const Buffer<T>& buffer) : NestArgument(absl::MakeSpan(buffer)) {
    block_ = std::get<Operand::Packed>(Operand(buffer).source()).block;
  }
  // A std::vector, array or span. One that the nest stores to cannot be const.
  template <std::ranges::contiguous_range Range>
    requires NestScalar<std::ranges::range_value_t<Range>> &&
                 (!requires(Range buffer) { buffer.Slice(0, 0); })
  NestArgument(Range&& values)
      : type_(kNestTypeOf<std::ranges::range_value_t<Range>>),
        offset_(reinterpret_cast<uintptr_t>(std::ranges::data(values))),
        length_(std::ranges::size(values)),
        is_const_(std::is_const_v<std::remove_pointer_t<decltype(std::ranges::data(values))>>) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Nest;

  NestType type_;
  // With no vector, `offset_` is an address.
  Handle vector_ = 0;
  uint64_t offset_;
  uint64_t length_;
  bool is_const_ = false;
  const std::shared_ptr<const internal::Block>* block_ = nullptr;
};

// A call's parameter. It is converted, or refused if it would change, except that a double is
// rounded for a float.
class NestNumber {
 public:
  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  template <std::unsigned_integral T>
  NestNumber(T number) : number_(uint64_t{number}) {}
  template <std::signed_integral T>
  NestNumber(T number) : number_(int64_t{number}) {}
  NestNumber(float number) : number_(number) {}
  NestNumber(double number) : number_(number) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Nest;

  std::variant<uint64_t, int64_t, float, double> number_;
};

class NestOutcome {
 public:
  const NestVerdict& verdict() const { return verdict_; }
  // That of the `which`th AddResult, whose type T must be. There is none if the nest was not run.
  template <NestScalar T>
  absl::StatusOr<T> result(size_t which) const {
    T value{};
    const absl::Status status = CopyResult(which, kNestTypeOf<T>, &value);
    return status.ok() ? absl::StatusOr<T>(value) : status;
  }

 private:
  friend class Nest;

  NestOutcome(NestVerdict verdict, std::vector<NestType> types, std::vector<uint64_t> bits)
      : verdict_(std::move(verdict)), types_(std::move(types)), bits_(std::move(bits)) {}
  absl::Status CopyResult(size_t which, NestType type, void* value) const;

  NestVerdict verdict_;
  std::vector<NestType> types_;
  std::vector<uint64_t> bits_;
};

class Nest : public Structure {
 public:
  static absl::StatusOr<Nest> Create(const Client& client, const NestBuilder& builder,
                                     const CallOptions& call = {});

  // The nest runs on copies. Only if it succeeds are the arrays that it stores to overwritten,
  // whole.
  absl::StatusOr<NestOutcome> Call(const std::vector<NestArgument>& arrays,
                                   const std::vector<NestNumber>& parameters = {},
                                   const NestOptions& options = {},
                                   const CallOptions& call = {}) const;

 private:
  class Binding;

  Nest(const Client& client, Handle handle, const NestBuilder& builder)
      : Structure(client, handle),
        arrays_(builder.arrays_),
        parameters_(builder.parameters_),
        results_(builder.results_) {}

  std::vector<NestBuilder::ArrayUse> arrays_;
  std::vector<NestType> parameters_;
  std::vector<NestType> results_;
};

}  // namespace hearth
