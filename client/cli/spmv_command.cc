// `spmv`, which multiplies a Matrix Market file's matrix by a vector.
#include <cmath>
#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "client/cli/column_files.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/daemon_job.h"
#include "client/cli/device_column.h"
#include "client/cli/exact_folds.h"
#include "client/formats/matrix_market.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// The matrix's values and x are of one type.
struct Factors {
  formats::SparseMatrix matrix;
  std::optional<formats::NumberColumn> x;  // Absent: 1, 2, 3 and so on.
};

// Of integers. Below 2^64 AnyNumber rounds nothing.
bool RowsFitInI64(const Factors& factors) {
  const auto& [matrix, x] = factors;
  for (size_t row = 0; x && row < x->size(); ++row) {
    if ((*x)[row] > INT64_MAX) return false;
  }
  for (uint32_t row = 0; row < matrix.row_count(); ++row) {
    formats::AnyNumber gains = 0;
    formats::AnyNumber losses = 0;
    for (uint32_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      const uint32_t column = matrix.columns[entry];
      const formats::AnyNumber term = matrix.values[entry] * (x ? (*x)[column] : column + 1);
      (term > 0 ? gains : losses) += term;
    }
    if (gains > INT64_MAX || losses < INT64_MIN) return false;
  }
  return true;
}

absl::Status ChooseOneType(Factors& factors) {
  auto& [matrix, x] = factors;
  bool integers =
      matrix.values.type() == ElementType::kI64 && !(x && formats::IsFloatingPoint(x->type()));
  if (integers && !RowsFitInI64(factors)) {
    Complain("warning: the product may overflow i64, so it is computed in f64, and rounded");
    integers = false;
  }
  const ElementType type = integers ? ElementType::kI64 : ElementType::kF64;
  HEARTH_CLIENT_LET(values, std::move(matrix.values).As(type));
  matrix.values = std::move(values);
  if (!x) return absl::OkStatus();
  HEARTH_CLIENT_LET(converted, std::move(*x).As(type));
  x = std::move(converted);
  return absl::OkStatus();
}

absl::StatusOr<Factors> ReadFactors(const Invocation& invocation, const VectorArguments& asked) {
  if (asked.source == "-" && asked.x_file == "-") {
    return absl::InvalidArgumentError("the matrix and --x cannot both be standard input");
  }
  std::optional<formats::NumberColumn> x;
  if (asked.x_file) {
    HEARTH_CLIENT_LET(read, ReadNumbers(invocation, *asked.x_file, asked.type));
    x = std::move(read.values);
  }
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(matrix, formats::ReadMatrixMarket(*asked.source));
  if (x && x->size() != matrix.column_count) {
    return absl::InvalidArgumentError(absl::StrCat(*asked.x_file, " has ", x->size(),
                                                   " values, but the matrix has ",
                                                   matrix.column_count, " columns"));
  }
  Factors factors{std::move(matrix), std::move(x)};
  HEARTH_CLIENT_TRY(ChooseOneType(factors));
  return factors;
}

Operand OperandOf(const formats::NumberColumn& values) {
  return std::visit([](const auto& elements) { return Operand(elements); }, values.storage());
}

absl::StatusOr<DeviceColumn> Multiply(const Client& client, const Factors& factors,
                                      const CallOptions& call) {
  const auto& [matrix, x] = factors;
  const ElementType type = matrix.values.type();
  Program program;
  const Operand multiplier =
      x ? OperandOf(*x) : program.VectorIota(type, matrix.column_count, 1, 1, Delivery::kDiscard);
  const ResultRef product = program.VectorSpmv(
      matrix.offsets, matrix.columns, OperandOf(matrix.values), multiplier, Delivery::kResident);
  HEARTH_CLIENT_LET(column, client.Run(program, call).Resident(product));
  return DeviceColumn(client, column, type);
}

}  // namespace

absl::StatusOr<Answer> MultiplyMatrix(Invocation& invocation, const Arguments& arguments) {
  const VectorArguments& asked = arguments.vector;
  HEARTH_CLIENT_LET(output, ColumnOutput::Prepare(invocation, asked));
  HEARTH_CLIENT_LET(factors, ReadFactors(invocation, asked));
  Fields fields;
  fields.Add("rows", factors.matrix.row_count());
  fields.Add("columns", factors.matrix.column_count);
  std::optional<formats::NumberColumn> values;
  const auto multiply = [&](const Client& client, ProgressLine& progress) -> absl::Status {
    progress.Watch(Timing("multiplying"));
    HEARTH_CLIENT_LET(product, Multiply(client, factors, invocation.call()));
    HEARTH_CLIENT_LET(sum, ReduceExactly(product, Fold::kSum, invocation.call()));
    fields.Add("sum", Verbatim(NumberAsJson(sum)), sum);
    if (!asked.output) return absl::OkStatus();
    HEARTH_CLIENT_LET(fetched, product.Download(invocation.call()));
    values = std::move(fetched);
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunOnDaemon(invocation, arguments.daemon, multiply));
  summary.AddTo(fields);
  Answer answer = std::move(fields).ToAnswer();
  if (values) HEARTH_CLIENT_TRY(output.Write(*values, invocation, answer));
  return answer;
}

}  // namespace hearth::cli
