#include "bench/vectors/vector_peer.h"

#include <filesystem>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "bench/child.h"
#include "bench/daemon.h"

namespace hearth::bench::vectors {

std::map<std::string, PeerRow> RunVectorPeer(const std::vector<std::string>& pieces, double scale) {
  std::map<std::string, PeerRow> rows;
  std::string trouble = "not built: scripts/bundle makes it, with nvcc";
  const std::filesystem::path program = ThisProgram().replace_filename("hearth_vector_peer");
  if (std::filesystem::exists(program)) {
    absl::SleepFor(kParking);
    std::vector<std::string> arguments = pieces;
    arguments.insert(arguments.begin(), absl::StrFormat("%.17g", scale));
    Child peer(program, arguments);
    absl::StatusOr<std::string> line;
    while ((line = peer.TryReadLine(Child::kPatience)).ok()) {
      std::istringstream words(*line);
      std::string piece;
      PeerTime time;
      uint64_t checksum = 0;
      std::getline(words >> piece >> time.seconds >> checksum >> std::ws, time.name);
      PeerRow& row = rows[piece];
      if (time.seconds == 0) {
        row.trouble = time.name;
        continue;
      }
      if (row.checksums.empty() || time.seconds < row.best.seconds) row.best = time;
      row.checksums.push_back(checksum);
    }
    trouble = std::string(line.status().message());
  }
  for (const std::string& piece : pieces) rows.try_emplace(piece, PeerRow{{}, {}, trouble});
  return rows;
}

}  // namespace hearth::bench::vectors
