// `vector` and `spmv`.
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/formats/matrix_market.h"
#include "tests/client/cli/command_fixture.h"
#include "tests/client/expected.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class VectorCommandTest : public CommandTest {
 protected:
  std::string PathOf(const std::string& name) const { return folder_.path() / name; }
  std::string Saved(const std::string& name, const std::string& content) const {
    WriteFile(PathOf(name), content);
    return PathOf(name);
  }
  // The output of a command that must succeed, and has nothing to warn of.
  std::string Piped(const std::string& line, const std::string& input) const {
    const Outcome outcome = Hearth(line, input);
    EXPECT_EQ(outcome.status, 0) << line;
    EXPECT_EQ(outcome.err, "") << line;
    return outcome.out;
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(VectorCommandTest, WhatIsPutComesBackAsTextJsonOrNpy) {
  const std::string text = "0.1\n-0.0\n3.0\nnan\n-inf\n";
  EXPECT_THAT(Output("vector put v --type f32 --json " + Saved("v.txt", text)),
              StartsWith(R"({"type":"f32","length":5,"revision":)"));
  EXPECT_EQ(Must(Must(Vector<float>::Open(client, "v")).Read()).at(0), 0.1F);
  EXPECT_EQ(Output("vector get v"), text);
  EXPECT_EQ(Output("vector get v --json"),
            R"({"type":"f32","length":5,"values":[0.1,-0.0,3.0,"nan","-inf"]})"
            "\n");
  EXPECT_EQ(Output("vector get v " + PathOf("v.npy")), "");
  const std::string npy = ReadFile(PathOf("v.npy"));
  EXPECT_THAT(npy, HasSubstr("'<f4'"));
  Piped("vector put copy -", npy);
  EXPECT_EQ(Output("vector get copy --format npy"), npy);
  Output("vector get copy -o " + PathOf("copy.txt"));
  EXPECT_EQ(ReadFile(PathOf("copy.txt")), text);
}

TEST_F(VectorCommandTest, PutReplacesOnlyAVectorAndOnlyWithAWholeFile) {
  EXPECT_THAT(Hearth("vector put v").err, HasSubstr("warning: the file has no numbers"));
  Piped("vector put v", "-7\n");
  EXPECT_THAT(Refusal("vector put v", "1\nx\n"), HasSubstr("<stdin>:2:"));
  EXPECT_THAT(Must(Must(Vector<int64_t>::Open(client, "v")).Read()), ElementsAre(-7));
  EXPECT_THAT(Refusal("vector get v --type u32"), HasSubstr("value 1 is -7"));
  Output("queue push q 5");
  EXPECT_THAT(Refusal("vector put q", "1\n"), HasSubstr("is a queue"));
  EXPECT_THAT(Refusal("vector sort v --into q"), HasSubstr("is a queue"));
  EXPECT_EQ(Output("queue size q"), "1\n");
  const std::string kept = Saved("kept.txt", "old");
  Refusal("vector get absent " + kept);
  EXPECT_EQ(ReadFile(kept), "old");
  EXPECT_THAT(Refusal("vector get v " + PathOf("v.npy.gz")), HasSubstr("gzip"));
  EXPECT_THAT(Refusal("vector get v --format npy --json"), HasSubstr("standard output"));
}

TEST_F(VectorCommandTest, OnlyAnNpyFileCanEmptyAVector) {
  Piped("vector put keep", "7\n");
  for (const char* line :
       {"vector put keep", "vector sort --into keep", "vector scan --into keep"}) {
    EXPECT_THAT(Refusal(line, "# nothing\n"), HasSubstr("has no numbers")) << line;
    EXPECT_EQ(Output("vector get keep"), "7\n");
  }
  Output("vector sort --into empty");
  Piped("vector put keep", Output("vector get empty --format npy"));
  EXPECT_EQ(Output("vector get keep"), "");
}

TEST_F(VectorCommandTest, SortTakesAFileOrANameAndChangesNeither) {
  const std::string file = Saved("f.txt", "nan\n2\n0\n-0\n-inf\n");
  EXPECT_EQ(Output("vector sort " + file), "-inf\n-0.0\n0.0\n2.0\nnan\n");
  Output(absl::StrCat("vector sort --descending ", file, " ", file));
  EXPECT_EQ(ReadFile(file), "nan\n2.0\n0.0\n-0.0\n-inf\n");
  Piped("vector put v --type u8", "3\n1\n2\n");
  EXPECT_EQ(Output("vector sort v --into sorted"), "");
  EXPECT_EQ(Output("vector get sorted"), "1\n2\n3\n");
  EXPECT_EQ(Output("vector scan --name v --type f64"), "3.0\n4.0\n6.0\n");
  EXPECT_EQ(Output("vector get v"), "3\n1\n2\n");
  EXPECT_EQ(Piped("vector sort", ""), "");
  EXPECT_THAT(Refusal("vector sort absent"), HasSubstr("neither a file nor"));

  Piped("vector put " + file, "1\n");
  const Outcome both = Hearth("vector reduce --op min " + file);
  EXPECT_EQ(both.out, "nan\n");
  EXPECT_THAT(both.err, HasSubstr("use --name"));
  EXPECT_EQ(Output("vector reduce --name " + file), "1\n");
}

TEST_F(VectorCommandTest, FilesNeedNoDaemonToBeRunning) {
  const std::string readings = testing::SourcePath() / "examples/readings.txt";
  const std::string springs = testing::SourcePath() / "examples/springs.mtx";
  const auto alone = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--backend", std::string(testing::Backend())});
    return Process(program, words).Wait().out;
  };
  EXPECT_EQ(alone({"vector", "reduce", readings}), "8.75\n");
  EXPECT_THAT(alone({"spmv", springs, "--x", readings, "--json"}),
              StartsWith(R"({"rows":5,"columns":5,"sum":14.5,"seconds":)"));
}

TEST_F(VectorCommandTest, ScanAndReduceFoldInEveryWay) {
  const std::string numbers = "6\n3\n12\n";
  EXPECT_EQ(Piped("vector scan", numbers), "6\n9\n21\n");
  EXPECT_EQ(Piped("vector scan - --exclusive", numbers), "0\n6\n9\n");
  EXPECT_EQ(Piped("vector scan --op min --backward", numbers), "3\n3\n12\n");
  for (const auto& [fold, total] :
       std::vector<std::pair<std::string, std::string>>{{"sum", "21"},
                                                        {"product", "216"},
                                                        {"min", "3"},
                                                        {"max", "12"},
                                                        {"and", "0"},
                                                        {"or", "15"}}) {
    EXPECT_EQ(Piped("vector reduce --op " + fold, numbers), total + "\n");
  }
  EXPECT_THAT(Piped("vector reduce --json", "inf\n"),
              StartsWith(R"({"type":"f64","length":1,"value":"inf",)"));
  EXPECT_EQ(Piped("vector reduce", ""), "0\n");
  EXPECT_THAT(Refusal("vector reduce --op or", "0.5\n"), HasSubstr("--op or is for integers"));
}

TEST_F(VectorCommandTest, IntegersNeverWrapRound) {
  const std::string most = "18446744073709551615\n";
  const std::string least = "-9223372036854775808\n";
  EXPECT_EQ(Piped("vector reduce", most + most + "3\n"), "36893488147419103233\n");
  EXPECT_EQ(Piped("vector reduce", least + least + "-1\n5\n"), "-18446744073709551612\n");
  EXPECT_EQ(Piped("vector scan --type i32", "2147483647\n1\n"), "2147483647\n2147483648\n");
  EXPECT_EQ(Piped("vector scan --exclusive", most + "1\n"), "0\n" + most);
  EXPECT_THAT(Refusal("vector scan --into v", most + "1\n"), HasSubstr("a sum overflows u64"));
  EXPECT_TRUE(Must(client.List()).empty());
  EXPECT_THAT(Refusal("vector scan", least + "-1\n1\n"), HasSubstr("a sum overflows i64"));
  EXPECT_THAT(Refusal("vector reduce --op product", "4294967296\n4294967296\n"),
              HasSubstr("a product overflows u64"));
  std::string huge;
  for (int i = 0; i < 100; ++i) huge += most;
  EXPECT_THAT(Refusal("vector reduce --op product", huge), HasSubstr("overflows"));
  EXPECT_EQ(Piped("vector reduce --op product", huge + "0\n"), "0\n");
}

TEST_F(VectorCommandTest, SpmvOfIntegersIsExactOrSaysThatItIsNot) {
  const std::string banner = "%%MatrixMarket matrix coordinate integer general\n";
  const std::string matrix = Saved(
      "a.mtx", banner + "3 2 4\n1 1 9223372036854775807\n3 1 9223372036854775800\n3 2 1\n3 2 2\n");
  EXPECT_THAT(Piped("spmv --json " + matrix, ""),
              StartsWith(R"({"rows":3,"columns":2,"sum":18446744073709551613,)"));
  EXPECT_EQ(Piped("spmv --x - -o - " + matrix, "0\n-5\n"), "0\n0\n-15\n");
  EXPECT_EQ(Piped("spmv --x - -o - " + matrix, "0\n0.5\n"), "0.0\n0.0\n1.5\n");
  const Outcome rounded = Hearth("spmv --x - --json " + matrix, "2\n0\n");
  EXPECT_EQ(nlohmann::json::parse(rounded.out)["sum"], 0x1p65);
  EXPECT_THAT(rounded.err, HasSubstr("computed in f64"));
  EXPECT_EQ(Piped("spmv --x - -o - " + matrix, banner + "2 1 1\n2 1 -5\n"), "0\n0\n-15\n");
  EXPECT_THAT(Refusal("spmv --x - " + matrix, "1\n"), HasSubstr("the matrix has 2 columns"));
  EXPECT_THAT(Piped("spmv - --json", banner + "0 0 0\n"),
              StartsWith(R"({"rows":0,"columns":0,"sum":0,)"));
}

TEST_F(VectorCommandTest, SpmvGivesEveryPublishedValue) {
  if (!testing::DataPath()) GTEST_SKIP() << "the public data is absent";
  const std::vector<ExpectedRow> rows = ReadExpected("matrices");
  ASSERT_FALSE(rows.empty());
  for (const ExpectedRow& row : rows) {
    const std::string path = *testing::DataPath() / "matrices" / row.at("file");
    SCOPED_TRACE(path);
    const auto answer = nlohmann::json::parse(Piped("spmv - --json", ReadFile(path)));
    EXPECT_EQ(answer["rows"].dump(), row.at("rows"));
    EXPECT_EQ(answer["columns"].dump(), row.at("columns"));
    const double scale = std::stod(row.at("sum_abs_terms"));
    EXPECT_NEAR(answer["sum"].get<double>(), std::stod(row.at("sum_Ax")), 1e-12 * scale);
    if (row.at("field") != "real") {
      EXPECT_EQ(answer["sum"].dump(), row.at("sum_Ax"));
    }

    const formats::SparseMatrix matrix = Must(formats::ReadMatrixMarket(path));
    size_t stored = 0;
    double terms = 0;
    for (uint32_t r = 0; r < matrix.row_count(); ++r) {
      for (uint32_t entry = matrix.offsets[r]; entry < matrix.offsets[r + 1]; ++entry) {
        stored += row.at("symmetry") == "general" || matrix.columns[entry] <= r ? 1 : 0;
        terms += std::abs(static_cast<double>(matrix.values[entry])) * (matrix.columns[entry] + 1);
      }
    }
    EXPECT_EQ(std::to_string(stored), row.at("stored_entries"));
    EXPECT_EQ(std::to_string(matrix.columns.size()), row.at("expanded_entries"));
    EXPECT_NEAR(terms, scale, 1e-12 * scale);
  }
}

TEST_F(VectorCommandTest, TablesAreListedWithTheirKindsAndTypes) {
  Must(IdTable<uint32_t>::OpenOrCreate(client, "ids"));
  Must(Table<int64_t, float>::OpenOrCreate(client, "map"));
  Must(MultiTable<>::OpenOrCreate(client, "multimap"));
  const std::string listing = Output("ls");
  for (const char* kind :
       {"table of u32 to ids", "table of i64 to f32", "table of u64 to many u64"}) {
    EXPECT_THAT(listing, HasSubstr(kind));
  }
  EXPECT_THAT(Output("ls map --json"), HasSubstr(R"("table_kind":"map","value_type":"f32")"));
}

class TightVectorCommandTest : public CommandTest {
 protected:
  TightVectorCommandTest() : CommandTest({.memory_bytes = 96 << 20}) {}

  void Fill(ElementType type, uint64_t length, uint64_t value) const {
    Program program;
    program.Bind("v",
                 program.VectorCreate(program.VectorFill(type, length, value, Delivery::kDiscard),
                                      Delivery::kDiscard));
    Must(client.Run(program).status());
  }
};

TEST_F(TightVectorCommandTest, AScanThatCannotOverflowTakesNoMemoryToCheck) {
  for (const ElementType type : {ElementType::kU32, ElementType::kI64}) {
    Fill(type, 3 << 20, 4'000'000'000);
    Output("vector scan v --into sums");
    EXPECT_EQ(Output("vector reduce sums --op max"), "12582912000000000\n");
    Output("drop sums");
    Output("drop v");
  }
}

TEST_F(TightVectorCommandTest, AnExactSumNeedsNoCopyOfTheVector) {
  Fill(ElementType::kU32, 10'000'001, 4'000'000'000);
  EXPECT_EQ(Output("vector reduce v"), "40000004000000000\n");
  Output("drop v");
  Fill(ElementType::kU64, 5'000'001, 10'000'000'000'000'000'001U);
  EXPECT_EQ(Output("vector reduce v"), "50000010000000000005000001\n");
}

}  // namespace
}  // namespace hearth::client_test
