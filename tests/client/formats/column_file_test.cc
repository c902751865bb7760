#include "client/formats/column_file.h"

#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <random>
#include <string>

#include "client/formats/npy.h"
#include "tests/client/formats/tables.h"

namespace hearth::client_test {
namespace {

using formats::NumberColumn;
using ::testing::HasSubstr;
using std::string_literals::operator""s;

// "i64: -1 2", or the error.
std::string ColumnAs(const std::string& bytes, std::optional<ElementType> type) {
  const auto file = formats::DecodeColumnFile({"f", bytes}, type);
  if (!file.ok()) return std::string(file.status().message());
  std::string text = std::string(ElementTypeName(file->values.type())) + ":";
  for (size_t row = 0; row < file->values.size(); ++row) text += " " + file->values.Text(row);
  return text;
}

std::string ColumnIn(const std::string& bytes) { return ColumnAs(bytes, std::nullopt); }

std::string NpyWithHeader(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

std::string NpyOf(const std::string& descr, const std::string& shape, const std::string& data,
                  const std::string& fortran = "False") {
  return NpyWithHeader(absl::StrCat("{'descr': '", descr, "', 'fortran_order': ", fortran,
                                    ", 'shape': (", shape, "), }  \n"),
                       data);
}

TEST(ColumnTextTest, TheTypeIsTheFirstThatChangesNoInteger) {
  EXPECT_EQ(ColumnIn(""), "u64:");
  EXPECT_EQ(ColumnIn("+3\n007\n18446744073709551615\n"), "u64: 3 7 18446744073709551615");
  EXPECT_EQ(ColumnIn("-9223372036854775808\n9223372036854775807"),
            "i64: -9223372036854775808 9223372036854775807");
  EXPECT_EQ(ColumnIn("1\n-.5\n12.\n1e22\n2D-1\n"), "f64: 1.0 -0.5 12.0 1e+22 0.2");
  EXPECT_EQ(ColumnIn("NaN\n-nan\n-Inf\n+infinity\n"), "f64: nan nan -inf inf");
  EXPECT_EQ(ColumnIn("-0\n1\n"), "f64: -0.0 1.0");
  EXPECT_EQ(ColumnIn("-0\n9007199254740993\n"), "u64: 0 9007199254740993");
  EXPECT_EQ(ColumnIn("5e-324\n-1e-400\n"), "f64: 5e-324 -0.0");
}

TEST(ColumnTextTest, AChosenTypeTakesWhatItHolds) {
  EXPECT_EQ(ColumnAs("-2147483648\n1.200000000000000000e+01\n-0\n", ElementType::kI32),
            "i32: -2147483648 12 0");
  EXPECT_EQ(ColumnAs("0.1\n16777217\n", ElementType::kF32), "f32: 0.1 16777216.0");
  EXPECT_EQ(ColumnAs("18446744073709551616\n", ElementType::kF64), "f64: 18446744073709551616.0");
  EXPECT_EQ(ColumnAs("1\n4294967296\n", ElementType::kU32),
            "f:2: \"4294967296\" does not fit in u32");
  for (const char* text : {"-1", "0.5", "nan", "inf", "1.0000000000000000000001"}) {
    EXPECT_THAT(ColumnAs(text, ElementType::kU64), HasSubstr("does not fit in u64")) << text;
  }
  EXPECT_EQ(ColumnAs("1e39", ElementType::kF32), "f:1: \"1e39\" does not fit in f32");
}

TEST(ColumnTextTest, FloatsReadBackAsTheyWereWritten) {
  std::mt19937_64 random(1);
  std::vector<double> doubles;
  std::vector<float> floats;
  while (doubles.size() < 2000) {
    const auto wide = std::bit_cast<double>(random() >> doubles.size() % 13);
    const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(random()));
    if (!std::isnan(wide)) doubles.push_back(wide);
    if (!std::isnan(narrow)) floats.push_back(narrow);
  }
  for (const NumberColumn& column : {NumberColumn(doubles), NumberColumn(floats)}) {
    std::string text;
    for (size_t row = 0; row < column.size(); ++row) text += column.Text(row) + "\n";
    EXPECT_TRUE(Must(formats::DecodeColumnFile({"f", text}, column.type())).values.bytes() ==
                column.bytes());
  }
}

TEST(ColumnTextTest, UntidyFilesReadAsCleanOnes) {
  ExpectUntidyCopiesToReadAlike(ColumnIn, "1.5e3\n-2 # second\nnan\ninf\n");
  EXPECT_EQ(ColumnIn("% title\n\"1\"\n2,\n#\n#note\n## Part 2\n#7\n\u22123;\n"), "i64: 1 2 -3");
  const auto headed = Must(formats::DecodeColumnFile({"f", "\nprice\n4\n"}, std::nullopt));
  EXPECT_EQ(headed.values.size(), 1);
  EXPECT_EQ(headed.warning, "f:2: \"price\" is taken for a heading");
}

TEST(ColumnTextTest, NoCellPassesForACommentOrForAnotherNumber) {
  for (const std::string cell :
       {"#N/A,",   "#n/a",     "\"#N/A\"", "#N/A N/A", "#NULL!", "#SPILL!", "#NV",      "#WERT!;",
        "#Н/Д",    "#¡VALOR!", "####",     "####,",    ",",      ";;",      ", # note", "1.#INF",
        "-1.#IND", "1.#QNAN",  "1.#inf",   "1#2",      "5,#N/A", "5\t#REF!"}) {
    EXPECT_THAT(ColumnIn("1\n" + cell + "\n3\n"), ::testing::StartsWith("f:2: ")) << cell;
    EXPECT_THAT(ColumnIn(cell + "\n3\n"), ::testing::StartsWith("f:1: ")) << cell;
  }
}

TEST(ColumnTextTest, AHeadingIsOneFieldThatStartsLikeAName) {
  for (const std::string heading :
       {"état", "_id", "\"price, eur\"", "\"item # \"\"a\"\"\",", "цена", "价格", "°C"}) {
    EXPECT_EQ(ColumnIn(heading + "\n4\n"), "u64: 4") << heading;
  }
  for (const std::string other : {"a,b", "\"a\",\"b\"", "€5", "£5", "–5", "—", "\"1,5\""}) {
    EXPECT_THAT(ColumnIn(other + "\n4\n"), ::testing::StartsWith("f:1: ")) << other;
  }
  EXPECT_EQ(ColumnIn("0\n4\n"), "u64: 0 4");
}

TEST(ColumnTextTest, AMatrixOfOneColumnOrRowIsAColumn) {
  const std::string banner = "%%MatrixMarket matrix ";
  EXPECT_EQ(ColumnIn(banner + "array real general\n%\n3 1\n1\n-0\n2.5\n"), "f64: 1.0 -0.0 2.5");
  EXPECT_EQ(ColumnAs(banner + "array integer general\n1 2\n7\n8\n", ElementType::kU8), "u8: 7 8");
  const std::string sparse = banner + "coordinate integer general\n";
  EXPECT_EQ(ColumnIn(sparse + "1 4 3\n1 3 5\n1 1 -2\n1 3 1\n"), "i64: -2 0 6 0");
  EXPECT_THAT(ColumnIn(sparse + "2 3 0\n"), HasSubstr("is 2 by 3"));
  EXPECT_THAT(ColumnIn(sparse + "1 1 2\n1 1 9223372036854775807\n1 1 1\n"),
              HasSubstr("more than i64 holds"));
}

TEST(ColumnTextTest, MistakesAreRefusedWithTheirLine) {
  ExpectRefusals(ColumnIn, {{"1\n\nabc\n", "3: \"abc\" is not a number"},
                            {"abc\n", "1: \"abc\" is not a number"},
                            {"1O\n2\n", "1: \"1O\" is not a number"},
                            {"0.5\n0x10\n", "2: \"0x10\" is not a number"},
                            {"0.5\n--1\n", "2: \"--1\" is not a number"},
                            {"0.5\n-\n", "2: \"-\" is not a number"},
                            {"1 2\n", "1: \"1 2\" is not one number"},
                            {"1\n2,5\n", "2: \"2,5\" is not one number"},
                            {"NA\n1\n", "1: \"NA\" is not a number: write nan"},
                            {"1\n#N/A\n", "2: \"#N/A\" is not a number: write nan"},
                            {"1\n\"\"\n", "2: \"\" is not a number: write nan"},
                            {"1e309\n", "1: \"1e309\" does not fit in f64"},
                            {"0.5\n9007199254740993\n", "2: \"9007199254740993\" would be rounded"},
                            {"-1\n18446744073709551615\n", "2: \"18446744073709551615\" would be"},
                            {"18446744073709551616\n", "1: \"18446744073709551616\" would be"}});
}

TEST(NpyTest, EveryTypeIsReadInEitherByteOrder) {
  EXPECT_EQ(ColumnIn(NpyOf("|b1", "3,", "\0\1\7"s)), "u32: 0 1 1");
  EXPECT_EQ(ColumnIn(NpyOf("|u1", "1,", "\xFF")), "u32: 255");
  EXPECT_EQ(ColumnIn(NpyOf("|i1", "2,", "\x80\x7F")), "i32: -128 127");
  const std::vector<std::array<std::string, 3>> cases = {
      {"u2", "\xFF\xFE", "u32: 65534"},
      {"i2", "\xFF\xFE", "i32: -2"},
      {"f2", "\xC1\0"s, "f32: -2.5"},
      {"f2", "\0\1"s, "f32: 5.9604645e-08"},
      {"f2", "\x7C\0"s, "f32: inf"},
      {"u4", "\xFF\xFF\xFF\xFE", "u32: 4294967294"},
      {"i4", "\xFF\xFF\xFF\xFE", "i32: -2"},
      {"f4", "\x3F\xC0\0\0"s, "f32: 1.5"},
      {"u8", "\x80\0\0\0\0\0\0\1"s, "u64: 9223372036854775809"},
      {"i8", "\x80\0\0\0\0\0\0\1"s, "i64: -9223372036854775807"},
      {"f8", "\x80\0\0\0\0\0\0\0"s, "f64: -0.0"}};
  for (const auto& [code, big, expected] : cases) {
    EXPECT_EQ(ColumnIn(NpyOf(">" + code, "1,", big)), expected);
    EXPECT_EQ(ColumnIn(NpyOf("<" + code, "1,", {big.rbegin(), big.rend()})), expected);
  }
}

TEST(NpyTest, AnyShapeIsReadRowAfterRow) {
  EXPECT_EQ(ColumnIn(NpyOf("|u1", "", "\7")), "u32: 7");
  EXPECT_EQ(ColumnIn(NpyOf("<f8", "99999999999, 99999999999, 0", "")), "f64:");
  EXPECT_EQ(ColumnIn(NpyOf("|u1", "2, 3", "\1\2\3\4\5\6")), "u32: 1 2 3 4 5 6");
  EXPECT_EQ(ColumnIn(NpyOf("|u1", "2, 1, 3, 2", "\0\6\2\10\4\12\1\7\3\11\5\13"s, "True")),
            "u32: 0 1 2 3 4 5 6 7 8 9 10 11");
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(ColumnIn(NpyWithHeader(R"({"shape":(1L,),"fortran_order":True,"descr":"i1"})", "\5",
                                     version)),
              "i32: 5");
  }
}

TEST(NpyTest, WhatIsWrittenIsAlignedAndReadsBack) {
  const NumberColumn column(std::vector<int32_t>{-1, 2});
  const std::string header = formats::NpyHeader(column);
  EXPECT_EQ(header, "\x93NUMPY\1\0v\0{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }"s +
                        std::string(60, ' ') + "\n");
  const std::string file = header + std::string(column.bytes());
  EXPECT_EQ(ColumnAs(file, ElementType::kF64), "f64: -1.0 2.0");
  EXPECT_EQ(ColumnAs(file, ElementType::kU32), "f: value 1 is -1, which does not fit in u32");
  for (size_t length = 6; length < file.size(); ++length) {
    EXPECT_THAT(ColumnIn(file.substr(0, length)), HasSubstr("the file ends")) << length;
  }
}

TEST(NpyTest, TheRestIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {NpyOf("<c16", "0,", ""), "complex numbers"},
      {NpyOf("|O", "0,", ""), "Python objects"},
      {NpyOf("<U3", "0,", ""), "strings"},
      {NpyOf("<M8[s]", "0,", ""), "dates"},
      {NpyOf("<f16", "0,", ""), "\"<f16\""},
      {NpyOf("", "0,", ""), "of type \"\""},
      {NpyWithHeader("{'descr': [('a', '<i4')]}", ""), "named fields"},
      {NpyWithHeader("{'descr': '<i4'}", ""), "needs descr, fortran_order and shape"},
      {NpyWithHeader("{'size': 1}", ""), "unknown key \"size\""},
      {NpyWithHeader("{}", "", 4), "at byte 6: the .npy version is 4.0"},
      {NpyOf("<f8", "-1,", ""), "expected a length"},
      {NpyOf("<f8", "4294967296, 4294967296", ""), "2^64 values or more"},
      {NpyOf("<f8", "1000000000000,", "12345678"), "ends after 1 of the 1000000000000 values"},
      {NpyOf("|u1", "1,", "12"), "there is more after the 1 values"}};
  for (const auto& [file, cause] : cases) EXPECT_THAT(ColumnIn(file), HasSubstr(cause));
  EXPECT_THAT(formats::DecodeColumnFile({"a.npy", ""}, std::nullopt).status().ToString(),
              HasSubstr("not a .npy file"));
}

}  // namespace
}  // namespace hearth::client_test
