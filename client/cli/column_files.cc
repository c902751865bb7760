#include "client/cli/column_files.h"

#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/complain.h"
#include "client/formats/npy.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::NumberColumn;

absl::Status AppendLines(const NumberColumn& values, OutputFile::Append append) {
  constexpr size_t kPieceBytes = size_t{1} << 16;
  std::string piece;
  const size_t length = values.size();
  for (size_t row = 0; row < length; ++row) {
    piece.append(values.Text(row)) += '\n';
    if (piece.size() < kPieceBytes) continue;
    HEARTH_CLIENT_TRY(append(piece));
    piece.clear();
  }
  return append(piece);
}

Json ColumnAsJson(const NumberColumn& values) {
  std::string list = "[";
  const size_t length = values.size();
  for (size_t row = 0; row < length; ++row) {
    absl::StrAppend(&list, row == 0 ? "" : ",", NumberAsJson(values.Text(row)));
  }
  list += ']';
  return Verbatim(list);
}

}  // namespace

absl::StatusOr<formats::ColumnFile> ReadNumbers(const Invocation& invocation,
                                                const std::string& path, const std::string& type) {
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(file, formats::ReadColumnFile(path, formats::ElementTypeNamed(type)));
  if (!file.warning.empty()) Complain("warning: " + file.warning);
  return std::move(file);
}

std::string NumberAsJson(const std::string& text) {
  return absl::ascii_isdigit(text.back()) ? text : absl::StrCat("\"", text, "\"");
}

absl::StatusOr<ColumnOutput> ColumnOutput::Prepare(const Invocation& invocation,
                                                   const VectorArguments& asked) {
  const std::string path = asked.output.value_or("-");
  if (absl::EndsWithIgnoreCase(path, ".gz") || absl::EndsWithIgnoreCase(path, ".npz")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot write ", path, ": files are not written packed. Pipe standard output to gzip"));
  }
  HEARTH_CLIENT_LET(file, path == "-" ? OutputFile::StandardOutput() : OutputFile::Prepare(path));
  const bool npy =
      asked.format.empty() ? absl::EndsWithIgnoreCase(path, ".npy") : asked.format == "npy";
  if (npy && file.is_standard_output()) {
    if (invocation.flags().json) {
      return absl::InvalidArgumentError("--json and a .npy file cannot share standard output");
    }
    if (isatty(STDOUT_FILENO) != 0) {
      return absl::InvalidArgumentError(
          "a .npy file is not text, and standard output is a terminal");
    }
  }
  return ColumnOutput(std::move(file), npy);
}

absl::Status ColumnOutput::Write(const NumberColumn& values, const Invocation& invocation,
                                 Answer& answer) const {
  if (is_standard_output() && invocation.flags().json) {
    const LocalWork formatting(invocation);
    answer.json["values"] = ColumnAsJson(values);
    return absl::OkStatus();
  }
  if (is_standard_output()) answer = {};
  return file_.Write(
      [&](OutputFile::Append append) {
        if (!npy_) return AppendLines(values, append);
        HEARTH_CLIENT_TRY(append(formats::NpyHeader(values)));
        return append(values.bytes());
      },
      invocation);
}

}  // namespace hearth::cli
