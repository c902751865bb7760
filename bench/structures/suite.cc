#include "bench/structures/suite.h"

#include "absl/strings/str_format.h"
#include "bench/check.h"
#include "bench/structures/rig.h"

namespace hearth::bench {

void RunSuite(const Suite& suite, const DaemonFlags& daemon, const SuiteFlags& flags) {
  const std::vector<std::string>& pieces = flags.pieces.empty() ? suite.pieces : flags.pieces;
  absl::PrintF("%s at scale %g\n", suite.name, flags.scale);
  bool failed = false;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    Rig rig(daemon, flags);
    const Suite::Runner run = suite.start(rig);
    for (; piece != pieces.end() && !rig.failed(); ++piece) {
      if (const absl::Status status = run(*piece); !status.ok()) rig.Report(*piece, status);
    }
    failed |= rig.failed();
  }
  if (failed) Fail("a row of ", suite.name, " has failed");
}

}  // namespace hearth::bench
