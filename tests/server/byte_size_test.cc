#include "server/byte_size.h"

#include <gtest/gtest.h>

namespace hearth::server {
namespace {

TEST(ByteSizeTest, ReadsBytesAndUnitsInAnyCase) {
  const std::pair<const char*, uint64_t> cases[] = {
      {"0", 0},
      {"1073741825", 1'073'741'825},
      {"7B", 7},
      {"2k", 2048},
      {"3Mi", 3 << 20},
      {"8GiB", 8ULL << 30},
      {"1tib", 1ULL << 40},
      {"500MB", 500'000'000},
      {" 1.5 GiB ", 3 << 29},
      {"8.2GB", 8'200'000'000},
  };
  for (const auto& [text, bytes] : cases) EXPECT_EQ(ParseByteSize(text).value_or(1), bytes) << text;
}

TEST(ByteSizeTest, RefusesAndQuotesWhatIsNoSize) {
  for (const std::string text : {"", "GiB", ".", "-1", "1e9", "nan", "1.2.3", "8PiB", "8GiBs",
                                 "8 8", "99999999TiB", "18446744073709551616"}) {
    const absl::Status status = ParseByteSize(text).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
    EXPECT_EQ(status.message().find('"' + text + '"'), 0) << text;
  }
}

}  // namespace
}  // namespace hearth::server
