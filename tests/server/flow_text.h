// Parts of a Repeat, in the words of program_text.h.
#pragma once

#include <string>

#include "absl/strings/substitute.h"

namespace hearth::server_test {

// To the first column of instruction `to`.
inline std::string CarryText(int from, int to, int from_column = 0) {
  return absl::Substitute(
      " carries { from { instruction: $0 column: $2 } to { instruction: $1 } } ", from, to,
      from_column);
}

}  // namespace hearth::server_test
