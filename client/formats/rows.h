// Walks over the rows of a table of numbers, as programs and spreadsheets write one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/decimal.h"
#include "client/formats/lines.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// A row's fields are parted by whatever follows its first: a comma, a semicolon, a bar, or else
// white space. So "1;2;3,5" has three. A field may be in double quotes. `#` and `%` start a comment
// where a field would start, and empty fields at the end of a row do not count.
class Rows {
 public:
  explicit Rows(const TextFile& file) : lines_(file, Lines::Comments::kAtLineStart) {}

  // Moves to the next row that has a field, if there is one.
  bool Next();

  // These describe that row. At the end, the first two describe the last line.
  size_t line() const { return lines_.number(); }
  absl::Status Error(absl::string_view cause) const { return lines_.Error(cause); }
  absl::string_view text() const { return lines_.text(); }
  size_t size() const { return fields_.size(); }
  Words fields() const { return fields_; }
  bool FieldIs(size_t field, absl::string_view word_in_any_case) const;
  // "expected FORM, not ROW".
  absl::Status Expected(absl::string_view form) const;

  // Messages call the field `what`, as in "the weight". `round_to` is as for ParseDecimal.
  absl::StatusOr<Decimal> Number(size_t field, absl::string_view what,
                                 std::optional<int> round_to = std::nullopt) const;
  absl::StatusOr<uint64_t> Whole(size_t field, absl::string_view what) const;
  absl::Status AppendTo(DecimalColumn& column, size_t field, absl::string_view what,
                        std::optional<int> round_to = std::nullopt) const;

 private:
  void Split();
  absl::Status FieldError(size_t field, absl::string_view what, absl::string_view cause) const;

  Lines lines_;
  std::vector<absl::string_view> fields_;
};

// How many rows a file says that it has, which is how a file that was cut short is told.
struct DeclaredCount {
  // Call before taking a row, with the number taken so far.
  absl::Status CheckRoom(const Rows& rows, size_t found) const;
  absl::Status CheckComplete(const Rows& rows, size_t found) const;

  absl::string_view things;
  uint64_t count = 0;
  size_t line = 0;
};

}  // namespace hearth::formats
