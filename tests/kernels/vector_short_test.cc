// Sequences of operations on short columns, which the machine does together.
#include <algorithm>

#include "tests/kernels/vector_fixture.h"

namespace hearth::vector_test {
namespace {

// A random program on one type, with what each of its instructions must give.
class ShortProgram {
 public:
  ShortProgram(Random& random, Type type, size_t size) : random_(random), type_(type) {
    for (int input = 0; input < 2; ++input) {
      v1::Instruction& instruction = *program_.add_instructions();
      instruction.set_delivery(v1::DELIVERY_PACKED);
      expected_.push_back(DrawWhole(random, type, size, -50, 50));
      v1::PackedColumn& packed =
          *instruction.mutable_vector_part()->mutable_values()->mutable_packed();
      packed.set_type(type);
      packed.set_data(Pack(expected_.back()));
    }
  }

  const v1::Program& program() const { return program_; }
  const std::vector<Elements>& expected() const { return expected_; }

  void AddAny() {
    const size_t a = Pick([](const Elements&) { return true; });
    const size_t b = Pick([&](const Elements& other) {
      return other.bits.size() == expected_[a].bits.size() || other.bits.size() == 1;
    });
    const uint64_t choice = random_() % 8;
    if (choice < 3) return AddCompute(a, b, OneOf({v1::FORMULA_ADD, v1::FORMULA_MAX}));
    // The others of floats depend on the order.
    const v1::Fold fold = IsFloat(type_) ? OneOf({v1::FOLD_MIN, v1::FOLD_MAX})
                                         : OneOf({v1::FOLD_SUM, v1::FOLD_MIN, v1::FOLD_OR});
    if (choice == 3) return AddFold(a, fold, /*reduces=*/true);
    if (choice == 4) return AddFold(a, fold, /*reduces=*/false);
    if (choice == 5) return AddSort(a);
    AddCompute(a, b, OneOf({v1::FORMULA_GREATER_OR_EQUAL, v1::FORMULA_NOT_EQUAL}));
    if (choice == 6) AddCompact(a, expected_.size() - 1);
  }

 private:
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  template <typename Suits>
  size_t Pick(Suits suits) {
    for (;;) {
      const size_t which = random_() % expected_.size();
      if (expected_[which].type == type_ && suits(expected_[which])) return which;
    }
  }

  void Add(const std::string& instruction, Elements expected) {
    program_.MergeFrom(server_test::ParseProgram("packed " + instruction));
    expected_.push_back(std::move(expected));
  }

  void AddCompute(size_t a, size_t b, v1::Formula formula) {
    const bool repeats = expected_[b].bits.size() == 1;
    Elements out{formula >= v1::FORMULA_EQUAL ? kU8 : type_, expected_[a].bits};
    for (size_t row = 0; row < out.bits.size(); ++row) {
      out.bits[row] = Apply(formula, type_, out.bits[row], expected_[b].bits[repeats ? 0 : row]);
    }
    Add(StrCat("vector_compute { formula: ", v1::Formula_Name(formula), " a @", a, " b @", b,
               repeats ? "* }" : " }"),
        std::move(out));
  }

  void AddFold(size_t a, v1::Fold fold, bool reduces) {
    Elements out = expected_[a];
    Bits total = FoldOfNone(fold, type_);
    for (Bits& bits : out.bits) bits = total = Apply(fold, type_, total, bits);
    if (reduces) out.bits = {total};
    Add(StrCat(reduces ? "vector_reduce" : "vector_scan", " { values @", a,
               " fold: ", v1::Fold_Name(fold), " }"),
        std::move(out));
  }

  void AddSort(size_t a) {
    Elements out = expected_[a];
    std::ranges::sort(out.bits, {}, [&](Bits bits) { return SortRank(type_, bits); });
    for (Bits& bits : out.bits) bits = Canonical(type_, bits);
    Add(StrCat("vector_sort { keys @", a, " }"), std::move(out));
  }

  void AddCompact(size_t a, size_t flags) {
    Elements out{type_, {}};
    for (size_t row = 0; row < expected_[a].bits.size(); ++row) {
      if (expected_[flags].bits[row] != 0) out.bits.push_back(expected_[a].bits[row]);
    }
    Add(StrCat("vector_compact { values @", a, " flags @", flags, " }"), std::move(out));
  }

  Random& random_;
  Type type_;
  v1::Program program_;
  std::vector<Elements> expected_;
};

TEST_P(VectorTest, RandomSequencesOfShortOperationsMatchTheModel) {
  for (const Type type : {kU32, kI32, kU64, kI64, kF32, kF64}) {
    for (const size_t size : {1, 7, 100, 101, 1500, 4096, 4097}) {
      SCOPED_TRACE(StrCat(size, " of type ", type));
      ShortProgram sequence(random_, type, size);
      for (int step = 0; step < (size <= 100 ? 130 : 30); ++step) sequence.AddAny();
      const v1::Results results = peer_.Execute(sequence.program());
      ASSERT_FALSE(results.has_failure()) << results.failure().message();
      ASSERT_EQ(results.results().size(), sequence.expected().size());
      for (int i = 0; i < results.results().size(); ++i) {
        ASSERT_EQ(Unpack(results.results(i).columns(0).packed()).bits, sequence.expected()[i].bits)
            << "instruction " << i;
      }
    }
  }
}

TEST_P(VectorTest, AShortOperationFailsWhereItWouldAlone) {
  const std::string start =
      "vector_scan { values u[1,0,2] }; vector_compute { formula: FORMULA_LESS a @0 b u[3]* };"
      "vector_compact { values @0 flags @1 };";
  const std::string after = "; vector_reduce { values @0 }";
  const auto last_of = [&](const std::string& instruction) {
    const v1::Results results =
        peer_.Execute(server_test::ParseProgram(start + instruction + after));
    EXPECT_EQ(results.results().size(), 3);
    return results.failure().reason();
  };
  EXPECT_EQ(last_of("vector_compute { formula: FORMULA_ADD a @0 b @2 }"),
            v1::REASON_UNEQUAL_LENGTHS);
  EXPECT_EQ(last_of("vector_compute { formula: FORMULA_ADD a @0 b @2* }"),
            v1::REASON_UNEQUAL_LENGTHS);
  EXPECT_EQ(last_of("vector_sort { keys @0 values @2 }"), v1::REASON_UNEQUAL_LENGTHS);
  EXPECT_EQ(last_of("vector_compute { formula: FORMULA_DIVIDE a @2 b u[1,0] }"),
            v1::REASON_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace hearth::vector_test
