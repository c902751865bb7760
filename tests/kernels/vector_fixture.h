// A daemon for the tests of the operations on columns, and the sizes and types to try on it.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/kernels/vector_model.h"
#include "tests/server/peer.h"

namespace hearth::vector_test {

using absl::StrCat;
using ::testing::HasSubstr;

struct Case {
  Type type;
  size_t size;
};

// Its parameter is whether the daemon's tuning is tiny.
class VectorTest : public ::testing::TestWithParam<bool> {
 protected:
  using Operands = std::initializer_list<const Elements*>;

  // Every type at the sizes round each boundary of a warp, block or tile, and some at larger ones.
  std::vector<Case> Cases(bool with_bytes = true);
  // A size of several tiles and steps.
  size_t Ample() const { return GetParam() ? 4500 : 70'001; }

  // Runs one instruction, in which `$0`, `$1`... are the operands. From one call to the next each
  // is a literal, or a slice of a vector at one offset or another, with other values round it.
  v1::Results Execute(const std::string& instruction, Operands operands);
  // The same, for one that must succeed.
  std::vector<Elements> Run(const std::string& instruction, Operands operands);
  ::testing::AssertionResult Gives(const std::string& instruction, Operands operands,
                                   Operands expected);
  // The reason and the message of one that fails, or `OK`.
  std::string Refusal(const std::string& instruction, Operands operands = {});

  testing::TestDaemon daemon_{{.tiny = GetParam()}};
  server_test::Peer peer_{daemon_, server_test::kNoLease};
  Random random_{6};
};

}  // namespace hearth::vector_test
