#include "client/cli/complain.h"

#include <cstdio>

#include "client/cli/answer.h"

namespace hearth::cli {

void Complain(std::string_view message) {
  std::fprintf(stderr, "hearth: %s\n", Printable(message).c_str());
}

}  // namespace hearth::cli
