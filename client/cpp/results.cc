#include <hearth/results.h>

#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/reply.h"
#include "client/cpp/wire.h"

namespace hearth {
namespace {

std::string Describe(ResultRef ref) {
  return absl::StrCat("column ", ref.column, " of instruction ", ref.instruction);
}

absl::StatusOr<const v1::Result*> FindResult(const internal::Reply& reply,
                                             const absl::Status& status, ResultRef ref) {
  const v1::Results& message = reply.message.get();
  if (ref.instruction < static_cast<uint32_t>(message.results_size())) {
    return &message.results(static_cast<int>(ref.instruction));
  }
  HEARTH_CLIENT_TRY(status);
  if (reply.ended_early) {
    return internal::FailArgument(absl::StrCat("instruction ", ref.instruction,
                                               " has no result: the Guard at instruction ",
                                               message.results_size() - 1, " ended the program"));
  }
  return internal::FailArgument(absl::StrCat("the program has no instruction ", ref.instruction));
}

absl::StatusOr<const v1::Column*> FindColumn(const internal::Reply& reply,
                                             const absl::Status& status, ResultRef ref) {
  HEARTH_CLIENT_LET(result, FindResult(reply, status, ref));
  if (ref.column < static_cast<uint32_t>(result->columns_size())) {
    return &result->columns(static_cast<int>(ref.column));
  }
  return internal::FailArgument(
      absl::StrCat("the reply has no ", Describe(ref),
                   result->columns().empty() ? ", whose result is empty or was discarded" : ""));
}

absl::Status WrongForm(const v1::Column& column, const absl::Status& status, ResultRef ref,
                       const char* form) {
  // A column that could not be fetched is still resident.
  if (column.has_vector()) HEARTH_CLIENT_TRY(status);
  return internal::FailType(absl::StrCat(Describe(ref), " was not delivered as ", form));
}

absl::StatusOr<std::string_view> FindBytes(const internal::Reply& reply, const absl::Status& status,
                                           ResultRef ref, ElementType type) {
  HEARTH_CLIENT_LET(column, FindColumn(reply, status, ref));
  const std::optional<internal::Elements> elements = reply.ElementsOf(*column);
  if (!elements) return WrongForm(*column, status, ref, "values");
  if (elements->type == type) return elements->bytes;
  return internal::FailType(absl::StrCat(Describe(ref), " is of ",
                                         std::string(ElementTypeName(elements->type)), ", not ",
                                         std::string(ElementTypeName(type))));
}

}  // namespace

Results::Results(std::unique_ptr<internal::Reply> reply, absl::Status status)
    : reply_(std::move(reply)), status_(std::move(status)) {}
Results::Results(Results&& other) noexcept = default;
Results& Results::operator=(Results&& other) noexcept = default;
Results::~Results() = default;

uint32_t Results::size() const { return reply_->message.get().results_size(); }

bool Results::ended_early() const { return reply_->ended_early; }

template <Element T>
absl::StatusOr<absl::Span<const T>> Results::View(ResultRef ref) const& {
  HEARTH_CLIENT_LET(bytes, FindBytes(*reply_, status_, ref, kElementTypeOf<T>));
  // A string that holds a whole element is aligned for it, on the heap or in its own object.
  return absl::MakeConstSpan(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
}

template <Element T>
absl::StatusOr<std::vector<T>> Results::Get(ResultRef ref) const {
  HEARTH_CLIENT_LET(values, View<T>(ref));
  return std::vector<T>(values.begin(), values.end());
}

template <Element T>
absl::StatusOr<T> Results::One(ResultRef ref) const {
  HEARTH_CLIENT_LET(values, View<T>(ref));
  if (values.size() == 1) return values[0];
  return internal::FailArgument(
      absl::StrCat(Describe(ref), " has ", values.size(), " rows, not one"));
}

absl::StatusOr<std::vector<std::string>> Results::Text(ResultRef ref) const {
  HEARTH_CLIENT_LET(column, FindColumn(*reply_, status_, ref));
  if (!column->has_text_list()) return WrongForm(*column, status_, ref, "text");
  const auto& values = column->text_list().values();
  return std::vector<std::string>(values.begin(), values.end());
}

absl::StatusOr<ResidentColumn> Results::Resident(ResultRef ref) const {
  HEARTH_CLIENT_LET(column, FindColumn(*reply_, status_, ref));
  if (!column->has_vector()) return WrongForm(*column, status_, ref, "a vector");
  return ResidentColumn{column->vector().vector().handle(), column->vector().length()};
}

absl::StatusOr<NameInfo> Results::Name(ResultRef ref) const {
  HEARTH_CLIENT_LET(result, FindResult(*reply_, status_, ref));
  if (result->has_name()) return internal::DecodeName(result->name());
  return internal::FailType(absl::StrCat("instruction ", ref.instruction, " opened no name"));
}

absl::StatusOr<uint64_t> Results::Claim(ResultRef ref) const {
  HEARTH_CLIENT_LET(result, FindResult(*reply_, status_, ref));
  return result->claim();
}

absl::StatusOr<bool> Results::Drained(ResultRef ref) const {
  HEARTH_CLIENT_LET(result, FindResult(*reply_, status_, ref));
  return result->drained();
}

absl::StatusOr<NestVerdict> Results::Verdict(ResultRef ref) const {
  HEARTH_CLIENT_LET(result, FindResult(*reply_, status_, ref));
  if (!result->has_verdict()) {
    return internal::FailType(absl::StrCat("instruction ", ref.instruction, " called no nest"));
  }
  const v1::NestVerdict& wire = result->verdict();
  NestVerdict verdict{.way = static_cast<NestWay>(wire.way()),
                      .reason = wire.reason(),
                      .estimate = absl::Nanoseconds(wire.estimated_nanos())};
  for (const v1::NestPart& part : wire.parts()) {
    verdict.parts.push_back({{part.statements().begin(), part.statements().end()},
                             {part.parallel_loops().begin(), part.parallel_loops().end()}});
  }
  return verdict;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define HEARTH_INSTANTIATE(T)                                                      \
  template absl::StatusOr<absl::Span<const T>> Results::View<T>(ResultRef) const&; \
  template absl::StatusOr<std::vector<T>> Results::Get<T>(ResultRef) const;        \
  template absl::StatusOr<T> Results::One<T>(ResultRef) const
// NOLINTEND(bugprone-macro-parentheses)
HEARTH_INSTANTIATE(uint8_t);
HEARTH_INSTANTIATE(uint32_t);
HEARTH_INSTANTIATE(uint64_t);
HEARTH_INSTANTIATE(int32_t);
HEARTH_INSTANTIATE(int64_t);
HEARTH_INSTANTIATE(float);
HEARTH_INSTANTIATE(double);
#undef HEARTH_INSTANTIATE

}  // namespace hearth
