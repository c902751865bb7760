// Every operation on columns too long to fetch. Each is compared on the device with a closed form.
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tests/kernels/vector_fixture.h"

namespace hearth::vector_test {
namespace {

struct LongShape {
  // Of a matrix that has all the elements. It is odd.
  uint64_t rows;
  // Room for eight columns of U32.
  uint64_t memory_bytes;
};

class VectorLongTest : public ::testing::TestWithParam<LongShape> {
 protected:
  static constexpr uint64_t kWidth = 509;

  void SetUp() override {
    const char* huge = std::getenv("HEARTH_TEST_HUGE");
    if (length_ > INT32_MAX && (huge == nullptr || std::string_view(huge) != "1")) {
      GTEST_SKIP() << "it needs 64 GiB of memory, and HEARTH_TEST_HUGE=1";
    }
    daemon_.emplace(testing::DaemonOptions{.memory_bytes = GetParam().memory_bytes});
    peer_.emplace(*daemon_);
    const uint64_t handle =
        peer_->One("resident vector_iota { type: ELEMENT_TYPE_U32 length u[$0] }", length_);
    up_ = StrCat("{ vector { vector #", handle, " } }");
  }

  // Adds an instruction to the program, and returns a reference to its result.
  template <typename... Arguments>
  std::string Add(const std::string& instruction, const Arguments&... arguments) {
    absl::StrAppend(&program_, "discard ", absl::Substitute(instruction, arguments...), ";");
    return StrCat("@", instructions_++);
  }
  std::string Iota(uint64_t length, uint32_t start, uint32_t step) {
    return Add("vector_iota { length u[$0] start U32[$1] step U32[$2] }", length, start, step);
  }
  std::string With(const std::string& column, const char* formula, uint64_t number) {
    return Add("vector_compute { formula: FORMULA_$0 a $1 b u[$2]* }", formula, column, number);
  }
  std::string As(const std::string& column, const char* type) {
    return Add("vector_cast { values $0 type: ELEMENT_TYPE_$1 }", column, type);
  }
  std::string Ones() { return Add("vector_fill { length u[$0] value U32[1] }", length_); }
  std::string Down() { return Iota(length_, last_, UINT32_MAX); }
  std::string RowOfEach() { return With(up_, "DIVIDE", kWidth); }
  std::string PlaceInRow() { return With(up_, "REMAINDER", kWidth); }
  std::string RowOffsets() { return Iota(rows_ + 1, 0, kWidth); }
  std::string EvensThenOdds() {
    const std::string is_even = With(up_, "LESS", (length_ + 1) / 2);
    const std::string evens = Iota(length_, 0, 2);
    return Add("vector_choose { flags $0 if_true $1 if_false $2 }", is_even, evens,
               With(evens, "SUBTRACT", length_));
  }
  // The rows, in one of the three forms of segments.
  std::string Rows(int form) {
    if (form == 0) return StrCat("row_length: ", kWidth);
    return form == 1 ? "offsets " + RowOffsets() : "heads " + With(PlaceInRow(), "EQUAL", 0);
  }

  // These run the program, and begin another.
  uint64_t Number(const std::string& column) {
    instructions_ = 0;
    return peer_->One(std::exchange(program_, {}) + "vector_part { values $0 }", column);
  }
  uint64_t Differences(const std::string& a, const std::string& b) {
    const std::string flags = Add("vector_compute { formula: FORMULA_NOT_EQUAL a $0 b $1 }", a, b);
    return Number(
        Add("vector_length { values $0 }", Add("vector_compact { values $0 flags $0 }", flags)));
  }

  const uint64_t rows_ = GetParam().rows;
  const uint64_t length_ = rows_ * kWidth;
  const uint64_t last_ = length_ - 1;
  // Counts from 0.
  std::string up_;

 private:
  std::optional<testing::TestDaemon> daemon_;
  std::optional<server_test::Peer> peer_;
  std::string program_;
  int instructions_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Sizes, VectorLongTest,
                         ::testing::Values(LongShape{4121, 80 << 20},
                                           LongShape{4'219'223, uint64_t{64} << 30}),
                         [](const auto& test) {
                           return test.index == 0 ? "Millions" : "Billions";
                         });

// The other tests rest on these.
TEST_P(VectorLongTest, ElementsAreMadeComparedAndCounted) {
  for (const uint64_t row : {length_ / 2, last_}) {
    EXPECT_EQ(Number(Add("vector_part { values $0 offset u[$1] length u[1] }", up_, row)), row);
  }
  EXPECT_EQ(Number(Add("vector_reduce { values $0 }", up_)),
            static_cast<uint32_t>(length_ * last_ / 2));
  EXPECT_EQ(Number(Add("vector_reduce { values $0 }", As(up_, "U64"))), length_ * last_ / 2);
  EXPECT_EQ(Number(Add("vector_reduce { values $0 fold: FOLD_MAX }", up_)), last_);
  EXPECT_EQ(Differences(With(up_, "MIN", 9), up_), length_ - 10);
  EXPECT_EQ(Differences(With(up_, "MIN", last_ - 1), up_), 1);
}

TEST_P(VectorLongTest, RandomNumbersEndAsAShortRunFromThereDoes) {
  constexpr char kDraw[] =
      "vector_random { type: ELEMENT_TYPE_U32 length u[$0] first_block u[$1] }";
  const uint64_t block = length_ / 4 - 1000;
  const std::string end =
      Add("vector_part { values $0 offset u[$1] }", Add(kDraw, length_, 0), 4 * block);
  EXPECT_EQ(Differences(end, Add(kDraw, length_ - 4 * block, block)), 0);
}

TEST_P(VectorLongTest, GatherAndScatterReachEveryRow) {
  EXPECT_EQ(Differences(Add("vector_gather { source $0 indices $0 }", Down()), up_), 0);
  EXPECT_EQ(Differences(Add("vector_scatter { base $0 indices $0 values $0 }", Down()), up_), 0);
}

TEST_P(VectorLongTest, ScansCountTheRows) {
  EXPECT_EQ(Differences(Add("vector_scan { values $0 exclusive: true }", Ones()), up_), 0);
  const std::string back = Add("vector_scan { values $0 exclusive: true backward: true }", Ones());
  EXPECT_EQ(Differences(back, Down()), 0);
  const std::string sums = Add("vector_scan { values $0 exclusive: true }", As(Ones(), "F64"));
  EXPECT_EQ(Differences(As(sums, "U32"), up_), 0);
}

TEST_P(VectorLongTest, SegmentsAreFoldedInEveryForm) {
  for (int form = 0; form < 3; ++form) {
    std::string rows = Rows(form);
    const std::string places =
        Add("vector_scan { values $0 exclusive: true segments { $1 } }", Ones(), rows);
    EXPECT_EQ(Differences(places, PlaceInRow()), 0) << form;
    rows = Rows(form);
    const std::string ends =
        Add("vector_reduce { values $0 fold: FOLD_MAX segments { $1 } }", up_, rows);
    EXPECT_EQ(Differences(ends, Iota(rows_, kWidth - 1, kWidth)), 0) << form;
  }
}

TEST_P(VectorLongTest, SummedAreasCountTheCells) {
  const std::string areas = Add("vector_summed_area { values $0 row_length: $1 }", Ones(), kWidth);
  const std::string heights = With(RowOfEach(), "ADD", 1);
  const std::string widths = With(PlaceInRow(), "ADD", 1);
  EXPECT_EQ(Differences(areas, Add("vector_compute { formula: FORMULA_MULTIPLY a $0 b $1 }",
                                   heights, widths)),
            0);
}

TEST_P(VectorLongTest, CompactKeepsAllButOneRowOrOneInMany) {
  constexpr char kCompact[] = "vector_compact { values $0 flags $1 }";
  std::string kept = Add(kCompact, up_, With(up_, "NOT_EQUAL", 0));
  EXPECT_EQ(Differences(kept, Iota(last_, 1, 1)), 0);
  kept = Add(kCompact, up_, With(PlaceInRow(), "EQUAL", 0));
  EXPECT_EQ(Differences(kept, Iota(rows_, 0, kWidth)), 0);
}

TEST_P(VectorLongTest, ExpandMakesAndTakesThatManyRows) {
  constexpr char kExpand[] = "vector_expand { values $0 counts u[$1]* }";
  std::string copies = Add(kExpand, Iota(rows_, 0, 1), kWidth);
  EXPECT_EQ(Differences(copies, RowOfEach()), 0);
  copies = Add(kExpand, Iota(rows_, 0, 1), kWidth);
  EXPECT_EQ(Differences(copies + ".1", PlaceInRow()), 0);
  EXPECT_EQ(Differences(Add(kExpand, up_, 1), up_), 0);
}

TEST_P(VectorLongTest, SplitAndSortAreStable) {
  EXPECT_EQ(Differences(Add("vector_sort { keys $0 }", Down()), up_), 0);
  const std::string pairs = Add("vector_sort { keys $0 values $1 }", With(up_, "AND", 1), up_);
  EXPECT_EQ(Differences(pairs + ".1", EvensThenOdds()), 0);
  const std::string halves =
      Add("vector_split { values $0 ways $1 }", up_, As(With(up_, "AND", 1), "U8"));
  EXPECT_EQ(Differences(halves, EvensThenOdds()), 0);
}

// A merge's scratch is eight times the size of these keys.
TEST_P(VectorLongTest, MergeInterleavesHalfAsManyKeys) {
  const uint64_t count = length_ / 2;
  const std::string evens = Iota((count + 1) / 2, 0, 2);
  const std::string odds = Iota(count / 2, 1, 2);
  const std::string merged = Add("vector_merge { a_keys $0 b_keys $1 }", evens, odds);
  EXPECT_EQ(Differences(merged, Add("vector_part { values $0 length u[$1] }", up_, count)), 0);
}

TEST_P(VectorLongTest, SearchFindsEveryPlace) {
  EXPECT_EQ(Differences(As(Add("vector_search { sorted $0 keys $0 }", up_), "U32"), up_), 0);
}

TEST_P(VectorLongTest, SpmvTakesThatManyEntriesAndRows) {
  constexpr char kProduct[] = "vector_spmv { offsets $0 columns $1 values $2 x $3 }";
  std::string ones = Ones();
  const std::string sums = Add(kProduct, RowOffsets(), up_, ones, up_);
  EXPECT_EQ(Differences(sums, Add("vector_reduce { values $0 segments { $1 } }", up_, Rows(0))), 0);
  ones = Ones();
  const std::string down = Down();
  EXPECT_EQ(Differences(Add(kProduct, Iota(length_ + 1, 0, 1), down, ones, down), up_), 0);
}

TEST_P(VectorLongTest, TridiagonalSolvesEverySystem) {
  const std::string x =
      Add("vector_tridiagonal { lower u[0]* diagonal d[0.5]* upper u[0]* right $0 size: $1 }",
          As(RowOfEach(), "F32"), kWidth);
  const std::string whole = As(x, "U32");
  EXPECT_EQ(Differences(whole, With(RowOfEach(), "MULTIPLY", 2)), 0);
}

// An instruction on a table has at most 2^30 rows.
TEST_P(VectorLongTest, ATableFindsAThirdAsManyKeys) {
  const std::string table =
      Add("table_create { key_type: ELEMENT_TYPE_U32 value_type: ELEMENT_TYPE_U32 }");
  const std::string keys = Iota(rows_, 0, 1);
  Add("table_insert { table $0 keys $1 values $2 }", table, keys, With(keys, "ADD", 7));
  const std::string sought = With(Iota(length_ / 3, 0, 3), "DIVIDE", kWidth);
  const std::string values = Add("table_find { table $0 keys $1 }", table, sought);
  EXPECT_EQ(Differences(As(values, "U64"), As(With(sought, "ADD", 7), "U64")), 0);
}

}  // namespace
}  // namespace hearth::vector_test
