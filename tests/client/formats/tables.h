// What the tests of the readers of graphs, grids and knapsacks share.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/formats/text_file.h"
#include "tests/client/assertions.h"

namespace hearth::client_test {

// Gives what is in a file, spelled out, or else its error.
using Describer = std::function<std::string(const std::string& text)>;

inline formats::TextFile FileWith(std::string text) {
  return Must(formats::TextFile::Decode("f", std::move(text)));
}

// Each case is a text, and how its error goes on after "f:".
inline void ExpectRefusals(const Describer& describe,
                           const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(describe(text), ::testing::StartsWith("f:" + error)) << text;
  }
}

// `clean` ends in a newline.
inline void ExpectUntidyCopiesToReadAlike(const Describer& describe, const std::string& clean) {
  ASSERT_THAT(describe(clean), ::testing::Not(::testing::StartsWith("f:")));
  for (const std::string& untidy :
       {"\uFEFF" + absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{" ", "\t"}}), absl::StrReplaceAll(clean, {{" ", "   "}}),
        "\n " + absl::StrReplaceAll(clean, {{"\n", " \n\n\t"}}), absl::AsciiStrToUpper(clean),
        absl::AsciiStrToLower(clean), "# a comment\n" + clean, clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(describe(untidy), describe(clean)) << untidy;
  }
}

}  // namespace hearth::client_test
