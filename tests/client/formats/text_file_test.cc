#include "client/formats/text_file.h"

#include "tests/client/assertions.h"

namespace hearth::client_test {
namespace {

using formats::TextFile;
using ::testing::StartsWith;

std::string Decoded(std::string bytes) {
  const absl::StatusOr<TextFile> file = TextFile::Decode("f", std::move(bytes));
  return std::string(file.ok() ? file->text() : file.status().message());
}

template <typename Unit>
std::string Bytes(std::basic_string_view<Unit> units, bool big_endian) {
  std::string bytes;
  for (const Unit unit : units) {
    for (size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - i : i));
    }
  }
  return bytes;
}

TEST(TextFileTest, EveryLineEndingBecomesOneNewline) {
  EXPECT_EQ(Decoded("a\r\nb\rc\nd\r\r\ne\r\rf"), "a\nb\nc\nd\ne\n\nf");
}

TEST(TextFileTest, ByteOrderMarksAndTheDosEndMarkGo) {
  EXPECT_EQ(Decoded("\uFEFFa\n\uFEFFb\n\x1A"), "a\nb\n");
}

TEST(TextFileTest, UnicodeSpacesBecomePlainOnesAndOtherBytesStay) {
  EXPECT_EQ(Decoded("a\u00A0b\u200B caf\xE9 \u00E9"), "a b caf\xE9 \u00E9");
}

TEST(TextFileTest, WideEncodingsReadAsUtf8WithOrWithoutAMark) {
  const std::u16string_view narrow = u"\uFEFF# \u00E9\u20AC\U0001F525\r\n1";
  const std::u32string_view wide = U"\uFEFF# \u00E9\u20AC\U0001F525\r\n1";
  for (const bool big_endian : {false, true}) {
    for (const size_t start : {0, 1}) {
      EXPECT_EQ(Decoded(Bytes(narrow.substr(start), big_endian)), "# \u00E9\u20AC\U0001F525\n1");
      EXPECT_EQ(Decoded(Bytes(wide.substr(start), big_endian)), "# \u00E9\u20AC\U0001F525\n1");
    }
  }
}

TEST(TextFileTest, WhatIsNotTextIsRefusedWithItsLine) {
  EXPECT_THAT(Decoded(std::string("ab\ncd\0", 6)), StartsWith("f:2: a zero byte"));
  EXPECT_THAT(Decoded(Bytes<char16_t>(u"\uFEFFa\nb", false) + "c"),
              StartsWith("f:2: the file ends in the middle"));
}

TEST(TextFileTest, AFileThatCannotBeReadIsNamedWithTheCause) {
  EXPECT_EQ(TextFile::Read("/no/such.pla").status().message(),
            "/no/such.pla: No such file or directory");
  EXPECT_EQ(TextFile::Read("/").status().message(), "/: Is a directory");
}

TEST(TextFileTest, QuotedTextIsShortAndHasNoControlCharacters) {
  EXPECT_EQ(formats::Quote("\x1B[2J"), R"("\x1b[2J")");
  EXPECT_EQ(formats::Quote(std::string(1000, 'x')), '"' + std::string(40, 'x') + "...\"");
}

}  // namespace
}  // namespace hearth::client_test
