#include "client/formats/knapsack_file.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

constexpr uint64_t kMaxItems = uint64_t{1} << 28;
constexpr uint64_t kMaxSum = std::numeric_limits<int64_t>::max();

// A column that is refused at the line where its sum passes the limit.
class SummedColumn {
 public:
  absl::Status Append(const Rows& rows, size_t field, absl::string_view what) {
    HEARTH_CLIENT_TRY(rows.AppendTo(column_, field, what));
    if (column_.places != places_) {  // The earlier numbers have changed.
      places_ = column_.places;
      sum_ = 0;
      summed_ = 0;
    }
    for (; summed_ < column_.units.size(); ++summed_) {
      if (column_.units[summed_] > kMaxSum - sum_) {
        return rows.Error(absl::StrCat("the sum of ", what, "s overflows: the limit is ",
                                       WithPoint(absl::StrCat(kMaxSum), places_)));
      }
      sum_ += column_.units[summed_];
    }
    return absl::OkStatus();
  }

  DecimalColumn Take() { return std::move(column_); }

 private:
  DecimalColumn column_;
  int places_ = 0;
  size_t summed_ = 0;
  uint64_t sum_ = 0;
};

// Rounded down, and at most what 64 bits hold. Neither changes which items fit.
uint64_t InUnits(Decimal capacity, int places) {
  for (; capacity.places > places; --capacity.places) capacity.units /= 10;
  for (; capacity.places < places; ++capacity.places) {
    if (__builtin_mul_overflow(capacity.units, 10, &capacity.units)) return kMaxSum;
  }
  return capacity.units;
}

enum class ItemForm : uint8_t { kPlain, kGenerated, kCsv };

class KnapsackReader {
 public:
  explicit KnapsackReader(const TextFile& file) : rows_(file) {}

  absl::StatusOr<std::vector<KnapsackInstance>> Read() {
    if (!rows_.Next()) return rows_.Error("the file is empty: expected ITEMS CAPACITY");
    if (!StartsNamedInstance()) {
      HEARTH_CLIENT_TRY(ReadPlain());
      return std::move(instances_);
    }
    do {
      if (absl::StartsWith(rows_.text(), "--")) continue;
      if (!StartsNamedInstance()) {
        return rows_.Expected(absl::StrCat("the end of the ", items_.count, " items that line ",
                                           items_.line, " declares, or another instance"));
      }
      HEARTH_CLIENT_TRY(ReadNamed());
    } while (rows_.Next());
    return std::move(instances_);
  }

 private:
  bool StartsNamedInstance() const {
    Rows ahead = rows_;
    return !LooksLikeNumber(rows_.fields()[0]) && ahead.Next() && ahead.FieldIs(0, "n");
  }

  absl::Status ReadPlain() {
    if (rows_.size() > 2) return rows_.Expected("ITEMS CAPACITY");
    HEARTH_CLIENT_TRY(ReadCount(0));
    if (rows_.size() == 1) {
      if (Rows ahead = rows_; ahead.Next() && ahead.size() == 3) return ReadGenerated();
      HEARTH_CLIENT_TRY(MoveToLoneCapacity());
    }
    HEARTH_CLIENT_LET(capacity, rows_.Number(rows_.size() - 1, "the capacity"));
    HEARTH_CLIENT_TRY(ReadItems(ItemForm::kPlain));
    SetCapacity(capacity);
    if (!rows_.Next()) return absl::OkStatus();
    const auto is_flag = [](absl::string_view field) { return field == "0" || field == "1"; };
    if (std::ranges::all_of(rows_.fields(), is_flag)) {  // A solution, which is not used.
      if (rows_.size() != items_.count) {
        return rows_.Error(absl::StrCat("the solution has ", rows_.size(), " choices for the ",
                                        items_.count, " items that line ", items_.line,
                                        " declares"));
      }
      if (!rows_.Next()) return absl::OkStatus();
    }
    return items_.CheckRoom(rows_, items_.count);
  }

  // The items and then the capacity, as Pisinger's generators write them.
  absl::Status ReadGenerated() {
    HEARTH_CLIENT_TRY(ReadItems(ItemForm::kGenerated));
    HEARTH_CLIENT_TRY(MoveToLoneCapacity());
    HEARTH_CLIENT_LET(capacity, rows_.Number(0, "the capacity"));
    SetCapacity(capacity);
    return rows_.Next() ? rows_.Expected("nothing after the capacity") : absl::OkStatus();
  }

  absl::Status MoveToLoneCapacity() {
    if (!rows_.Next()) return rows_.Error("the file ends before the capacity");
    return rows_.size() == 1 ? absl::OkStatus() : rows_.Expected("CAPACITY");
  }

  // A name; the lines n, c, z and time; and then the items.
  absl::Status ReadNamed() {
    rows_.Next();
    if (rows_.size() != 2) return rows_.Expected("n ITEMS");
    HEARTH_CLIENT_TRY(ReadCount(1));
    if (!rows_.Next()) return rows_.Error("the file ends before the capacity");
    if (rows_.size() != 2 || !rows_.FieldIs(0, "c")) return rows_.Expected("c CAPACITY");
    HEARTH_CLIENT_LET(capacity, rows_.Number(1, "the capacity"));
    for (Rows ahead = rows_; ahead.Next() && (ahead.FieldIs(0, "z") || ahead.FieldIs(0, "time"));) {
      rows_.Next();
    }
    HEARTH_CLIENT_TRY(ReadItems(ItemForm::kCsv));
    SetCapacity(capacity);
    return absl::OkStatus();
  }

  absl::Status ReadCount(size_t field) {
    HEARTH_CLIENT_LET(count, rows_.Whole(field, "the number of items"));
    if (count > kMaxItems) return rows_.Error(absl::StrCat("the limit is ", kMaxItems, " items"));
    items_ = {.things = "items", .count = count, .line = rows_.line()};
    return absl::OkStatus();
  }

  absl::Status ReadItems(ItemForm form) {
    const bool numbered = form != ItemForm::kPlain;
    SummedColumn profits;
    SummedColumn weights;
    for (size_t item = 0; item < items_.count; ++item) {
      if (!rows_.Next()) return items_.CheckComplete(rows_, item);
      if (form == ItemForm::kCsv &&
          (rows_.size() != 4 || rows_.Whole(0, "the item").value_or(0) != item + 1)) {
        return rows_.Expected(absl::StrCat(item + 1, ",PROFIT,WEIGHT,CHOSEN"));
      }
      if (form != ItemForm::kCsv && rows_.size() != (numbered ? 3 : 2)) {
        return rows_.Expected(absl::StrCat(numbered ? "NUMBER " : "", "PROFIT WEIGHT for item ",
                                           item + 1, " of ", items_.count));
      }
      HEARTH_CLIENT_TRY(profits.Append(rows_, numbered ? 1 : 0, "the profit"));
      HEARTH_CLIENT_TRY(weights.Append(rows_, numbered ? 2 : 1, "the weight"));
    }
    KnapsackInstance& instance = instances_.emplace_back();
    instance.profits = profits.Take();
    instance.weights = weights.Take();
    return absl::OkStatus();
  }

  // Of the instance whose items have just been read.
  void SetCapacity(Decimal capacity) {
    instances_.back().capacity = InUnits(capacity, instances_.back().weights.places);
  }

  Rows rows_;
  DeclaredCount items_;
  std::vector<KnapsackInstance> instances_;
};

}  // namespace

absl::StatusOr<std::vector<KnapsackInstance>> ReadKnapsacks(const std::string& path) {
  HEARTH_CLIENT_LET(file, TextFile::ReadTable(path));
  return ReadKnapsacks(file);
}

absl::StatusOr<std::vector<KnapsackInstance>> ReadKnapsacks(const TextFile& file) {
  return KnapsackReader(file).Read();
}

}  // namespace hearth::formats
