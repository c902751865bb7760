#include "client/cli/exact_folds.h"

#include <algorithm>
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

// Whether so many values of the type can be added up in 64 bits, whatever they are.
bool AnySumFits(ElementType type, uint64_t count) {
  return type != ElementType::kU64 && type != ElementType::kI64 && count <= uint64_t{1} << 32;
}

// Whether the values' range and number leave it open that a fold wraps round. The check for that
// takes several times their memory.
absl::StatusOr<bool> NeedsWrapCheck(const DeviceColumn& values, Fold fold,
                                    const CallOptions& call) {
  if (!MayWrap(values.type(), fold) || values.size() == 0) return false;
  if (fold == Fold::kSum && AnySumFits(values.type(), values.size())) return false;
  Program program;
  const ResultRef least = program.VectorReduce(values.slice(), Fold::kMin);
  const ResultRef greatest = program.VectorReduce(values.slice(), Fold::kMax);
  const Results results = values.client().Run(program, call);
  const ElementType type = FoldedType(values.type(), Fold::kMin);
  HEARTH_CLIENT_LET(low, ReadResult(results, least, type));
  HEARTH_CLIENT_LET(high, ReadResult(results, greatest, type));
  if (fold == Fold::kProduct) return low[0] < -1 || high[0] > 1;
  // AnyNumber rounds nothing below 2^64.
  const formats::AnyNumber most = type == ElementType::kI64 ? INT64_MAX : UINT64_MAX;
  return low[0] * values.size() < INT64_MIN || high[0] * values.size() > most;
}

// The values' upper halves add up without wrapping. So do the lower, whose sum is what is left of
// the wrapped total. They go a piece at a time, so that their copies take little memory.
absl::StatusOr<std::string> SumIntegers(const DeviceColumn& values, const CallOptions& call) {
  constexpr uint64_t kLeastPiece = uint64_t{1} << 18;
  constexpr uint64_t kMostPieces = 32;
  if (values.size() > uint64_t{1} << 32) {
    return absl::InvalidArgumentError("the limit for an exact sum is 2^32 values: give --type f64");
  }
  const ElementType type = FoldedType(values.type(), Fold::kSum);
  const bool fits = AnySumFits(values.type(), values.size());
  const uint64_t piece = std::max(kLeastPiece, values.size() / kMostPieces + 1);
  Program program;
  const ResultRef whole = program.VectorRead(values.slice(), Delivery::kDiscard);
  ResultRef total = program.VectorFill(type, 1, 0);
  ResultRef uppers = total;
  for (uint64_t first = 0; first < values.size(); first += piece) {
    ResultRef part = program.VectorPart(whole, first, std::min(piece, values.size() - first));
    if (values.type() != type) part = program.VectorCast(type, part);
    total = program.VectorCompute(Formula::kAdd, total, program.VectorReduce(part));
    if (fits) continue;
    const ResultRef halves = program.VectorCompute(Formula::kShiftRight, part, 32);
    uppers = program.VectorCompute(Formula::kAdd, uppers, program.VectorReduce(halves));
  }
  program.ReturnOnly({total, uppers});
  const Results results = values.client().Run(program, call);
  HEARTH_CLIENT_LET(wrapped, ReadResult(results, total, type));
  if (fits) return wrapped.Text(0);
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
  if (fold == Fold::kSum && MayWrap(values.type(), fold)) return SumIntegers(values, call);
  HEARTH_CLIENT_LET(may_wrap, NeedsWrapCheck(values, fold, call));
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
  HEARTH_CLIENT_LET(may_wrap, NeedsWrapCheck(values, fold, call));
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
