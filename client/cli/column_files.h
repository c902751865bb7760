// The files that commands read columns of numbers from, and write them to.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/commands.h"
#include "client/cli/output_file.h"
#include "client/formats/column_file.h"
#include "client/formats/number_column.h"

namespace hearth::cli {

// `type` is as --type gives it, or empty.
absl::StatusOr<formats::ColumnFile> ReadNumbers(const Invocation& invocation,
                                                const std::string& path, const std::string& type);

// The text of a number, as JSON. What is not finite is a string.
std::string NumberAsJson(const std::string& text);

class ColumnOutput {
 public:
  // Standard output, if no file is named. Makes no file.
  static absl::StatusOr<ColumnOutput> Prepare(const Invocation& invocation,
                                              const VectorArguments& asked);

  bool is_standard_output() const { return file_.is_standard_output(); }

  // With --json and no file, it adds `values` to the answer. Otherwise it writes them, and clears
  // the answer if they have taken its place.
  absl::Status Write(const formats::NumberColumn& values, const Invocation& invocation,
                     Answer& answer) const;

 private:
  ColumnOutput(OutputFile file, bool npy) : file_(std::move(file)), npy_(npy) {}

  OutputFile file_;
  bool npy_;
};

}  // namespace hearth::cli
