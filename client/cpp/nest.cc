#include <hearth/nest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/nest_types.h"

namespace hearth {
namespace {

template <NestScalar T, typename Number>
std::optional<uint64_t> ParameterBits(Number number) {
  using Given =
      std::conditional_t<std::floating_point<T> && std::floating_point<Number>, T, Number>;
  const internal::NestValue value = NestTerm<T>(static_cast<Given>(number)).value;
  return value.has_changed ? std::nullopt : std::optional(value.step_or_bits);
}

template <typename... Types, typename Number>
std::optional<uint64_t> ParameterBitsAs(NestType type, Number number) {
  std::optional<uint64_t> bits;
  ((bits = type == kNestTypeOf<Types> ? ParameterBits<Types>(number) : bits), ...);
  return bits;
}

}  // namespace

// A call's arrays, with those that overlap gathered into one memory.
class Nest::Binding {
 public:
  Binding(const Nest& nest, const std::vector<NestArgument>& arrays)
      : nest_(nest), arrays_(arrays), places_(arrays.size()) {}

  const std::vector<NestArrayPlace>& places() const { return places_; }
  bool stores_to_a_vector() const {
    return std::ranges::any_of(groups_, [](const Group& g) { return g.stored && g.vector != 0; });
  }

  absl::Status Gather() {
    std::vector<size_t> order(arrays_.size());
    std::iota(order.begin(), order.end(), 0);
    for (const size_t which : order) HEARTH_CLIENT_TRY(Check(which));
    std::ranges::sort(order, {}, [&](size_t which) {
      return std::pair(arrays_[which].vector_, Extent(which).first);
    });
    for (const size_t which : order) {
      const NestArgument& array = arrays_[which];
      const auto [begin, end] = Extent(which);
      if (groups_.empty() || groups_.back().vector != array.vector_ ||
          groups_.back().end <= begin) {
        groups_.push_back(
            {array.vector_, internal::BytesOf(array.type_), begin, end, array.block_});
      }
      Group& group = groups_.back();
      group.end = std::max(group.end, end);
      group.stored |= nest_.arrays_[which].stored;
      places_[which] = {static_cast<uint32_t>(groups_.size() - 1), begin - group.begin,
                        end - begin};
    }
    return absl::OkStatus();
  }

  std::vector<NestMemory> Memories() const {
    std::vector<NestMemory> memories;
    memories.reserve(groups_.size());
    for (const Group& group : groups_) {
      const uint64_t bytes = group.end - group.begin;
      memories.push_back(
          {.values = group.vector != 0
                         ? Operand(VectorSlice{group.vector, group.begin / group.element_bytes,
                                               bytes / group.element_bytes})
                         : Operand(Operand::Packed{ElementType::kU8, Address(group.begin), bytes,
                                                   group.block}),
           .writable = group.stored});
    }
    return memories;
  }

  // The columns are resident. One atomic program reads those for the host, and writes the vectors.
  // It has no deadline, which could fall between two of them.
  absl::StatusOr<std::vector<uint64_t>> WriteResident(
      const std::vector<Vector<uint8_t>>& columns) const {
    Program program;
    program.SetAtomic();
    const ResultRef bits = program.VectorRead(columns[0].slice());
    std::vector<ResultRef> reads(groups_.size());
    for (size_t i = 0; i < groups_.size(); ++i) {
      if (groups_[i].vector == 0) reads[i] = program.VectorRead(columns[1 + i].slice());
    }
    for (size_t i = 0; i < groups_.size(); ++i) {
      const Group& group = groups_[i];
      if (group.vector == 0 || !group.stored) continue;
      program.VectorWrite(group.vector, group.begin / group.element_bytes, columns[1 + i].slice());
    }
    const Results results = nest_.client().Run(program);
    HEARTH_CLIENT_TRY(results.status());
    HEARTH_CLIENT_TRY(WriteHost(results, reads));
    return results.Get<uint64_t>(bits);
  }

  // `columns` has one for each memory.
  absl::Status WriteHost(const Results& results, const std::vector<ResultRef>& columns) const {
    for (size_t which = 0; which < arrays_.size(); ++which) {
      const NestArrayPlace& place = places_[which];
      if (arrays_[which].vector_ != 0 || !nest_.arrays_[which].stored) continue;
      HEARTH_CLIENT_LET(bytes, results.View<uint8_t>(columns[place.memory]));
      std::ranges::copy(bytes.subspan(place.start_bytes, place.bytes),
                        Address(arrays_[which].offset_));
    }
    return absl::OkStatus();
  }

 private:
  // Of a vector's bytes, or of the process's.
  struct Group {
    Handle vector;
    uint32_t element_bytes;
    uint64_t begin;
    uint64_t end;
    const std::shared_ptr<const internal::Block>* block;
    bool stored = false;
  };

  static uint8_t* Address(uint64_t number) {
    return reinterpret_cast<uint8_t*>(number);  // NOLINT(performance-no-int-to-ptr)
  }

  std::pair<uint64_t, uint64_t> Extent(size_t which) const {
    const NestArgument& array = arrays_[which];
    const uint64_t each = internal::BytesOf(array.type_);
    const uint64_t begin = array.vector_ != 0 ? array.offset_ * each : array.offset_;
    return {begin, begin + array.length_ * each};
  }

  absl::Status Check(size_t which) const {
    const NestArgument& array = arrays_[which];
    const NestBuilder::ArrayUse& use = nest_.arrays_[which];
    if (array.type_ != use.type) {
      return internal::FailType(absl::StrCat("array ", which, " is of ",
                                             internal::NameOf(array.type_), ", but must be of ",
                                             internal::NameOf(use.type)));
    }
    if (use.stored && array.is_const_) {
      return internal::FailArgument(
          absl::StrCat("array ", which, " is const, but the nest stores to it"));
    }
    constexpr uint64_t kPastEveryVector = uint64_t{1} << 56;
    if (array.vector_ == 0 || std::max(array.offset_, array.length_) < kPastEveryVector) {
      return absl::OkStatus();
    }
    return internal::Fail(absl::StatusCode::kOutOfRange, Reason::kOutOfRange,
                          absl::StrCat("array ", which, " passes the end of its vector"));
  }

  const Nest& nest_;
  const std::vector<NestArgument>& arrays_;
  std::vector<NestArrayPlace> places_;
  std::vector<Group> groups_;
};

absl::Status NestOutcome::CopyResult(size_t which, NestType type, void* value) const {
  if (which >= std::min(types_.size(), bits_.size())) {
    return internal::FailArgument(absl::StrCat("the call gave no result ", which));
  }
  if (type != types_[which]) {
    return internal::FailType(absl::StrCat("result ", which, " is of ",
                                           internal::NameOf(types_[which]), ", not ",
                                           internal::NameOf(type)));
  }
  std::memcpy(value, &bits_[which], internal::BytesOf(type));
  return absl::OkStatus();
}

absl::StatusOr<Nest> Nest::Create(const Client& client, const NestBuilder& builder,
                                  const CallOptions& call) {
  if (!builder.mistake_.empty()) return internal::FailArgument(builder.mistake_);
  Program program;
  const ResultRef created = program.NestCreate(builder.steps());
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Nest(client, handle, builder);
}

absl::StatusOr<NestOutcome> Nest::Call(const std::vector<NestArgument>& arrays,
                                       const std::vector<NestNumber>& parameters,
                                       const NestOptions& options, const CallOptions& call) const {
  if (arrays.size() != arrays_.size() || parameters.size() != parameters_.size()) {
    return internal::FailArgument(
        absl::StrCat("the nest takes ", arrays_.size(), " arrays and ", parameters_.size(),
                     " parameters, but ", arrays.size(), " and ", parameters.size(), " are given"));
  }
  std::vector<uint64_t> bits;
  for (const NestNumber& parameter : parameters) {
    const NestType type = parameters_[bits.size()];
    const std::optional<uint64_t> converted = std::visit(
        [&](auto number) {
          return ParameterBitsAs<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t,
                                 uint64_t, float, double>(type, number);
        },
        parameter.number_);
    if (!converted) {
      return internal::Fail(
          absl::StatusCode::kOutOfRange, Reason::kOutOfRange,
          absl::StrCat("parameter ", bits.size(), " is no ", internal::NameOf(type)));
    }
    bits.push_back(*converted);
  }
  Binding binding(*this, arrays);
  HEARTH_CLIENT_TRY(binding.Gather());
  const std::vector<NestMemory> memories = binding.Memories();
  const bool resident = binding.stores_to_a_vector() && !options.check_only;

  Program program;
  const ResultRef first = program.NestCall(*this, bits, memories, binding.places(), options,
                                           resident ? Delivery::kResident : Delivery::kReturn);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_TRY(results.status());
  std::vector<ResultRef> columns;
  std::vector<Vector<uint8_t>> owned;
  for (uint32_t column = 0; column <= memories.size(); ++column) {
    if (column != 0) columns.push_back({first.instruction, column});
    if (!resident) continue;
    HEARTH_CLIENT_LET(vector, results.Resident({first.instruction, column}));
    owned.push_back(Vector<uint8_t>::Adopt(client(), vector));
  }
  HEARTH_CLIENT_LET(verdict, results.Verdict(first));
  if (verdict.way == NestWay::kDeclined || options.check_only) return NestOutcome(verdict, {}, {});
  if (!resident) HEARTH_CLIENT_TRY(binding.WriteHost(results, columns));
  HEARTH_CLIENT_LET(result_bits,
                    resident ? binding.WriteResident(owned) : results.Get<uint64_t>(first));
  return NestOutcome(std::move(verdict), results_, std::move(result_bits));
}

}  // namespace hearth
