#include "client/cli/exact_folds.h"

#include <cstdint>
#include <sstream>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

bool MayWrap(ElementType type, Fold fold) {
  return !formats::IsFloatingPoint(type) && (fold == Fold::kSum || fold == Fold::kProduct);
}

absl::Status CheckFoldApplies(ElementType type, Fold fold) {
  if (!formats::IsFloatingPoint(type) || (fold != Fold::kAnd && fold != Fold::kOr)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("--op ", fold == Fold::kAnd ? "and" : "or",
                                                 " is for integers, but the numbers are ",
                                                 std::string(ElementTypeName(type))));
}

ElementType FoldedType(ElementType type, Fold fold) {
  if (!MayWrap(type, fold) && type != ElementType::kU8) return type;
  return type == ElementType::kI32 || type == ElementType::kI64 ? ElementType::kI64
                                                                : ElementType::kU64;
}

Operand Widened(Program& program, const DeviceColumn& values, ElementType type) {
  if (values.type() == type) return values.slice();
  return program.VectorCast(type, values.slice());
}

// A flag: whether some integer has wrapped round. The first to do so is 2^64 or more from the same
// fold in f64, and those before it are far nearer. An estimate is NaN only in a product with a 0.
ResultRef AnyWrapped(Program& program, ResultRef integers, ResultRef estimates) {
  const ResultRef gaps = program.VectorCompute(
      Formula::kSubtract, program.VectorCast(ElementType::kF64, integers), estimates);
  const ResultRef far = program.VectorCompute(
      Formula::kGreater, program.VectorCompute(Formula::kAbsolute, gaps), 0x1p62);
  return program.VectorReduce(far, Fold::kOr);
}

absl::Status CheckNotWrapped(const Results& results, ResultRef wrapped, Fold fold,
                             ElementType type) {
  HEARTH_CLIENT_LET(any, results.One(wrapped));
  if (any == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(fold == Fold::kSum ? "a sum" : "a product",
                                                 " overflows ", std::string(ElementTypeName(type)),
                                                 ". If a rounded answer will do, give --type f64"));
}

// The values' upper halves add up without wrapping. So do the lower, whose sum is what is left of
// the wrapped total.
absl::StatusOr<std::string> SumIntegers(const DeviceColumn& values, const CallOptions& call) {
  if (values.size() > uint64_t{1} << 32) {
    return absl::InvalidArgumentError("the limit for an exact sum is 2^32 values: give --type f64");
  }
  const ElementType type = FoldedType(values.type(), Fold::kSum);
  Program program;
  const Operand wide = Widened(program, values, type);
  const ResultRef total = program.VectorReduce(wide);
  const ResultRef uppers =
      program.VectorReduce(program.VectorCompute(Formula::kShiftRight, wide, 32));
  program.ReturnOnly({total, uppers});
  const Results results = values.client().Run(program, call);
  HEARTH_CLIENT_LET(wrapped, ReadResult(results, total, type));
  HEARTH_CLIENT_LET(upper, ReadResult(results, uppers, type));
  const absl::int128 high = static_cast<__int128_t>(upper[0]) * (int64_t{1} << 32);
  const uint64_t low = absl::Int128Low64(static_cast<__int128_t>(wrapped[0]) - high);
  std::ostringstream text;
  text << high + low;
  return text.str();
}

}  // namespace

absl::StatusOr<std::string> ReduceExactly(const DeviceColumn& values, Fold fold,
                                          const CallOptions& call) {
  HEARTH_CLIENT_TRY(CheckFoldApplies(values.type(), fold));
  const bool may_wrap = MayWrap(values.type(), fold);
  if (may_wrap && fold == Fold::kSum) return SumIntegers(values, call);
  const ElementType type = FoldedType(values.type(), fold);
  Program program;
  const ResultRef total = program.VectorReduce(Widened(program, values, type), fold);
  ResultRef wrapped = total;
  if (may_wrap) {
    wrapped = AnyWrapped(program, total,
                         program.VectorReduce(Widened(program, values, ElementType::kF64), fold));
  }
  program.ReturnOnly({total, wrapped});
  const Results results = values.client().Run(program, call);
  if (may_wrap) HEARTH_CLIENT_TRY(CheckNotWrapped(results, wrapped, fold, type));
  HEARTH_CLIENT_LET(column, ReadResult(results, total, type));
  return column.Text(0);
}

absl::StatusOr<DeviceColumn> ScanExactly(const DeviceColumn& values, Fold fold,
                                         const ScanOptions& options, const CallOptions& call) {
  HEARTH_CLIENT_TRY(CheckFoldApplies(values.type(), fold));
  const bool may_wrap = MayWrap(values.type(), fold);
  const ElementType type = FoldedType(values.type(), fold);
  Program program;
  const ResultRef totals =
      program.VectorScan(Widened(program, values, type), fold, options, Delivery::kResident);
  ResultRef wrapped = totals;
  if (may_wrap) {
    wrapped =
        AnyWrapped(program, totals,
                   program.VectorScan(Widened(program, values, ElementType::kF64), fold, options));
  }
  program.ReturnOnly({wrapped});
  const Results results = values.client().Run(program, call);
  HEARTH_CLIENT_LET(resident, results.Resident(totals));
  DeviceColumn scanned(values.client(), resident, type);
  if (may_wrap) HEARTH_CLIENT_TRY(CheckNotWrapped(results, wrapped, fold, type));
  return scanned;
}

}  // namespace hearth::cli
