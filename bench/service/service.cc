#include "bench/service/service.h"

#include <algorithm>
#include <array>

namespace hearth::bench {
namespace {

struct ServicePiece {
  const char* name;
  void (*run)(const Daemon&, const ServiceFlags&);
};

constexpr std::array kServicePieces{ServicePiece{"lookup", TimeSameHostLookup},
                                    ServicePiece{"bulk", TimeBulkLookups},
                                    ServicePiece{"processes", TimeManyProcesses},
                                    ServicePiece{"connections", TimeManyConnections},
                                    ServicePiece{"fairness", TimeLookupsBesideBuild},
                                    ServicePiece{"redis", TimeQueueBesideRedis}};

}  // namespace

std::vector<std::string> ServicePieces() {
  std::vector<std::string> names(kServicePieces.size());
  std::ranges::transform(kServicePieces, names.begin(), &ServicePiece::name);
  return names;
}

void BenchmarkService(const Daemon& daemon, const ServiceFlags& flags) {
  for (const ServicePiece& piece : kServicePieces) {
    if (flags.pieces.empty() || std::ranges::count(flags.pieces, piece.name) != 0) {
      piece.run(daemon, flags);
    }
  }
}

}  // namespace hearth::bench
