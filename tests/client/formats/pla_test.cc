#include "client/formats/pla.h"

#include "absl/strings/str_cat.h"
#include "tests/client/assertions.h"

namespace hearth::client_test {
namespace {

using formats::Pla;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr const char* kClean = ".i 3\n.o 2\n.p 3\n1-0 10\n011 11\n--1 01\n.e\n";

absl::StatusOr<Pla> Read(std::string text) {
  return formats::ReadPla(Must(formats::TextFile::Decode("f.pla", std::move(text))));
}

std::string ErrorIn(std::string text) {
  return std::string(Read(std::move(text)).status().message());
}

TEST(PlaTest, EachOutputGetsTheCubesWithAOneInItsColumn) {
  const Pla pla = Must(Read(kClean));
  EXPECT_EQ(pla.input_count, 3);
  EXPECT_EQ(pla.output_count, 2);
  EXPECT_THAT(pla.on_set.literal_counts(), ElementsAre(2, 3, 1));
  EXPECT_THAT(pla.on_set.literals(), ElementsAre(0, 5, 1, 2, 4, 4));
  EXPECT_THAT(pla.on_set.cube_counts(), ElementsAre(2, 2));
  EXPECT_THAT(pla.on_set.cubes(), ElementsAre(0, 1, 1, 2));
}

TEST(PlaTest, EveryWayOfWritingAFileReadsLikeTheCleanOne) {
  for (const char* text : {
           ".i 3\n.o 2\n1-0 10\n011 11\n--1 01",
           ".i 3\n.o 2\n1-010\n01111\n--101\n",
           ".i 3\n.o 2\n1-0|10\n011 | 11\n|--1|01|\n",
           ".i 3\n.o 2\n1 - 0 \t 1 0\n0 11 1 1\n-- 1 01   \n",
           ".i 3\n.o 2\n1-0\n10\n011\n\n# between\n11\n--1\n01\n",
           ".i 3\n.o 2\n1-0 1\n0\n011 11\n-\n-10\n1\n",
           "# first\n.i 3 # inputs\n.o 2\n1-0 10# 111 11\n011 11\n--1 01\n.e # done\n",
           "My circuit, 2nd try\n--------\n.i 3\n.o 2\n1-0 10\n011 11\n--1 01\n.e\nThe end.\n",
           ".i 3\n.o 2\n120 43\n011 44\n221 24\n",
           ".i 3\n.o 2\n1-0 1~\n011 11\n111 -0\n--1 -1\n",
           "\n  .O\t2\n\t.I  3\n.TYPE FR\n.P 3\n\n  1-0\t10\n011 11\n--1 01\n.END",
           "\uFEFF.i 3\r\n.o 2\r\n1-0\u00A010\r\n011 11\r\n--1 01\r\n.e\r\n\x1A",
           ".i 3\r.o 2\r1-0 10\r011 11\r--1 01\r",
           ".i 3\n.o 2\n.ilb a \\\n b\n c\n.ob y\n1-0 10\n011 11\n--1 01\n",
           ".i 3\n.o 2\n.phase 01\n.pair 1 (a b)\n.type fdr\n1-0 10\n011 11\n--1 01\n",
       }) {
    const absl::StatusOr<Pla> pla = Read(text);
    ASSERT_TRUE(pla.ok()) << text << pla.status();
    EXPECT_TRUE(pla->on_set == Must(Read(kClean)).on_set) << text;
  }
}

TEST(PlaTest, AFileThatSaysItHasNoCubesIsConstantFalse) {
  for (const char* text : {".i 2\n.o 2\n.e\n", ".i 2\n.o 2\n.p 0\n"}) {
    EXPECT_THAT(Must(Read(text)).on_set.cube_counts(), ElementsAre(0, 0));
  }
}

TEST(PlaTest, ACubeWithNoInputsHasNoLiterals) {
  const Pla pla = Must(Read(".i 0\n.o 2\n0 1\n"));
  EXPECT_THAT(pla.on_set.literals(), IsEmpty());
  EXPECT_THAT(pla.on_set.cube_counts(), ElementsAre(0, 1));
}

TEST(PlaTest, AMistakeIsReportedWithItsLineAndCause) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"", "1: there is no .i or .o line"},
      {"# note\n1-0 10\n", "2: expected .i before"},
      {".i 3\n1-0 10\n", "2: expected .o before"},
      {".i 3\n\n", "1: the file ends with no .o line"},
      {".i three\n", "1: .i takes one number"},
      {".i -3\n", "1: .i takes one number"},
      {".i 3 4\n", "1: .i takes one number"},
      {".i 65536\n", "1: .i takes one number from 0 to 65535"},
      {".i 3\n.o 99999999999\n", "2: .o takes one number"},
      {".i 3\n.o 0\n", "2: .o takes one number"},
      {".i 3\n.o 2\n1-0 10\n.i 4\n", "4: .i is 4 here, but 3 on line 1"},
      {"# x\n.mv 3 2 4\n", "2: the keyword \".mv\" is not supported"},
      {".i 3\n.o 2\n.kiss\n", "3: the keyword \".kiss\" is not supported"},
      {".model top\n", "1: the keyword \".model\" is not supported"},
      {".i 3\n.o 2\n.type esop\n", "3: the .type \"esop\" is not supported"},
      {".i 3\n.o 2\n1-0 10\n0x1 11\n", "4: \"x\" in \"0x1 11\" is not a symbol"},
      {".i 3\n.o 2\n1\u20130 10\n", "3: \"\u2013\" in"},
      {".i 3\n.o 2\n.ob y\nx-0 10\n011 11\n", "4: \"x\" in"},
      {".i 3\n.o 2\n1~0 10\n", "3: input 2 is \"~\""},
      {".i 3\n.o 2\n1-0 101\n", "3: the cube has 6 symbols, but .i 3 and .o 2 call for 5"},
      {".i 3\n.o 2\n1-0 10\n01 11\n--1 01\n", "4: the cube has 4 symbols"},
      {".i 3\n.o 2\n1-0 1\n011 11\n--1 01\n", "3: the cube has 4 symbols"},
      {".i 3\n.o 2\n1-0 10\n01 111\n", "4: the cube is divided after 2 symbols"},
      {".i 7\n.o 1\n010 1\n111 1\n", "3: the cube has 4 symbols"},
      {".i 3\n.o 2\n1-0 10\n011", "4: the last cube has only 3 symbols"},
      {".i 3\n.o 2\n", "2: the file ends before its first cube"},
      {".i 3\n.o 2\n.p 3\n1-0 10\n011 11\n", "5: the file ends after 2 of the 3 cubes"},
      {".i 3\n.o 2\n.p 3\n1-0 10\n.e\n", "3: .p declares 3 cubes, but there are 1"},
      {".i 3\n.o 2\n.p 1\n1-0 10\n011 11\n", "3: .p declares 1 cubes, but there are 2"},
      {".i 3\n.o 2\n1-0 10\n.e\n011 11\n", "5: the PLA goes on after the .e on line 4"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(ErrorIn(text), StartsWith(absl::StrCat("f.pla:", error))) << text;
  }
}

// Four cubes, each wrapped into a row of inputs and a row of outputs, from line 3 on.
std::string Wrapped(size_t damaged_line, const std::function<void(std::string&)>& damage) {
  std::string text = ".i 3\n.o 6\n";
  for (size_t line = 3; line <= 10; ++line) {
    std::string row = line % 2 == 1 ? "1-0\n" : "100110\n";
    if (line == damaged_line) damage(row);
    text += row;
  }
  return text;
}

TEST(PlaTest, ARowOfAWrappedCubeIsBlamedForItsOwnLength) {
  for (size_t line = 3; line <= 10; ++line) {
    const std::string place = absl::StrCat("f.pla:", line, ": ");
    EXPECT_THAT(ErrorIn(Wrapped(line, [](std::string& row) { row.erase(0, 1); })),
                StartsWith(place));
    EXPECT_THAT(ErrorIn(Wrapped(line, [](std::string& row) { row.insert(0, "1"); })),
                StartsWith(place));
  }
}

TEST(PlaTest, ALostRowIsReportedWhereItWasEvenIfTheNextRowsAddUp) {
  for (size_t line = 5; line <= 8; ++line) {
    EXPECT_THAT(ErrorIn(Wrapped(line, [](std::string& row) { row.clear(); })),
                StartsWith(absl::StrCat("f.pla:", line, ": ")));
  }
}

TEST(PlaTest, NoTruncationOfAFileWithACubeCountLosesACubeSilently) {
  const std::string whole = kClean;
  for (size_t length = 0; length < whole.find("\n.e"); ++length) {
    EXPECT_FALSE(Read(whole.substr(0, length)).ok()) << length;
  }
}

}  // namespace
}  // namespace hearth::client_test
