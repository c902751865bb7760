#include "tests/kernels/vector_fixture.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace hearth::vector_test {
namespace {

std::string DescribeCall(const std::string& instruction,
                         std::initializer_list<const Elements*> operands) {
  std::string text = instruction + " of";
  for (const Elements* operand : operands) {
    absl::StrAppend(&text, " ", operand->bits.size(), " ",
                    absl::StripPrefix(v1::ElementType_Name(operand->type), "ELEMENT_TYPE_"));
  }
  return text + ": ";
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Tunings, VectorTest, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Tiny" : "Normal"; });

std::vector<Case> VectorTest::Cases(bool with_bytes) {
  const std::vector<Type> types(kTypes.begin() + (with_bytes ? 0 : 1), kTypes.end());
  const bool tiny = GetParam();
  std::vector<Case> cases;
  const auto add_all = [&](size_t size) {
    for (const Type type : types) cases.push_back({type, size});
  };
  size_t turn = random_();
  const auto add_one = [&](size_t size) { cases.push_back({types[++turn % types.size()], size}); };

  add_all(0);
  add_all(1);
  for (const size_t boundary : {4, 32, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768}) {
    for (const size_t size : {boundary - 1, boundary, boundary + 1}) {
      if (!tiny || boundary <= 512) {
        add_all(size);
      } else if (boundary <= 8192) {
        add_one(size);
      }
    }
  }
  if (tiny) return cases;
  for (const size_t size : {131'071, 131'073, 262'144, 262'145, 600'011}) add_one(size);
  return cases;
}

v1::Results VectorTest::Execute(const std::string& instruction, Operands operands) {
  constexpr char kJunk = 0x5b;
  constexpr size_t kMostSkew = 3;
  v1::Program program;
  std::string text = "packed " + instruction;
  int number = 0;
  for (const Elements* operand : operands) {
    const size_t skew = random_() % 2 == 0 ? 0 : 1 + random_() % kMostSkew;
    const std::string junk(skew * Width(operand->type) / 8, kJunk);
    v1::Instruction& whole = *program.add_instructions();
    whole.set_delivery(skew == 0 ? v1::DELIVERY_DISCARD : v1::DELIVERY_RESIDENT);
    v1::PackedColumn& packed = *whole.mutable_vector_part()->mutable_values()->mutable_packed();
    packed.set_type(operand->type);
    packed.set_data(StrCat(junk, Pack(*operand), junk));
    program.MergeFrom(server_test::ParseProgram(
        absl::Substitute("discard vector_part { values @$0 offset u[$1] length u[$2] }", 2 * number,
                         skew, operand->bits.size())));
    absl::StrReplaceAll({{StrCat("$", number), StrCat("@", 2 * number + 1)}}, &text);
    ++number;
  }
  program.MergeFrom(server_test::ParseProgram(text));
  return peer_.Execute(program);
}

std::vector<Elements> VectorTest::Run(const std::string& instruction, Operands operands) {
  const v1::Results results = Execute(instruction, operands);
  if (results.has_failure()) {
    throw std::runtime_error(DescribeCall(instruction, operands) + results.failure().message());
  }
  std::vector<Elements> columns;
  for (const v1::Column& column : results.results().rbegin()->columns()) {
    columns.push_back(Unpack(column.packed()));
  }
  return columns;
}

::testing::AssertionResult VectorTest::Gives(const std::string& instruction, Operands operands,
                                             Operands expected) {
  const auto failure = [&](const auto&... parts) {
    return ::testing::AssertionFailure() << StrCat(DescribeCall(instruction, operands), parts...);
  };
  const std::vector<Elements> columns = Run(instruction, operands);
  if (columns.size() != expected.size()) return failure(columns.size(), " columns");
  for (size_t which = 0; which < columns.size(); ++which) {
    const Elements& found = columns[which];
    const Elements& wanted = *expected.begin()[which];
    if (found.type != wanted.type || found.bits.size() != wanted.bits.size()) {
      return failure("column ", which, " has ", found.bits.size(), " of type ", found.type,
                     ", not ", wanted.bits.size(), " of type ", wanted.type);
    }
    if (found.bits == wanted.bits) continue;
    const auto [is, should] =
        std::mismatch(found.bits.begin(), found.bits.end(), wanted.bits.begin());
    return failure("row ", is - found.bits.begin(), " of column ", which, " is 0x", absl::Hex(*is),
                   ", not 0x", absl::Hex(*should));
  }
  return ::testing::AssertionSuccess();
}

std::string VectorTest::Refusal(const std::string& instruction, Operands operands) {
  const v1::Results results = Execute(instruction, operands);
  if (!results.has_failure()) return "OK";
  return StrCat(absl::StripPrefix(v1::Reason_Name(results.failure().reason()), "REASON_"), ": ",
                results.failure().message());
}

}  // namespace hearth::vector_test
