#include "bench/daemon.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "bench/check.h"
#include "client/status_macros.h"

namespace hearth::bench {
namespace {

std::filesystem::path NewFolder() {
  std::string folder = std::filesystem::temp_directory_path() / "hearth-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) Fail("cannot make ", folder);
  return folder;
}

std::vector<std::string> Arguments(const DaemonFlags& flags, const std::string& socket) {
  std::vector<std::string> words = {"--backend=" + flags.backend, "--listen=127.0.0.1:0",
                                    "--listen=" + socket, "--metrics=127.0.0.1:0"};
  if (!flags.memory.empty()) words.push_back("--memory=" + flags.memory);
  if (flags.threads != 0) words.push_back(absl::StrCat("--threads=", flags.threads));
  return words;
}

absl::StatusOr<std::string> Scrape(uint16_t port) {
  constexpr std::string_view kRequest = "GET /metrics HTTP/1.0\r\n\r\n";
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval patience = absl::ToTimeval(Child::kPatience);
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0 ||
      setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
      connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      send(connection, kRequest.data(), kRequest.size(), MSG_NOSIGNAL) < 0) {
    close(connection);
    return absl::UnavailableError("cannot reach the daemon's metrics");
  }
  std::string page;
  std::array<char, 1 << 16> block{};
  for (ssize_t bytes = 0; (bytes = read(connection, block.data(), block.size())) > 0;) {
    page.append(block.data(), bytes);
  }
  close(connection);
  return page;
}

double Sample(const std::string& page, const char* name) {
  const std::string label = absl::StrCat("\n", name, " ");
  const size_t start = page.find(label);
  if (start == std::string::npos) Fail("the daemon's metrics lack ", name);
  return std::strtod(&page[start + label.size()], nullptr);
}

}  // namespace

double InstructionTimes::LongestSince(const InstructionTimes& earlier,
                                      const std::string& instruction) const {
  const std::map<double, double>& now = histograms.at(instruction);
  const std::map<double, double>& then = earlier.histograms.at(instruction);
  const double runs = now.at(INFINITY) - then.at(INFINITY);
  for (const auto& [bound, count] : now) {
    if (count - then.at(bound) == runs) return bound;
  }
  return INFINITY;
}

Daemon::Daemon(const DaemonFlags& flags)
    : folder_(NewFolder()),
      process_(ThisProgram().replace_filename("hearthd"), Arguments(flags, socket())) {
  for (std::string line; (line = process_.ReadLine()) != "ready";) {
    absl::string_view rest = line;
    if (line.starts_with("backend: ")) absl::PrintF("%s\n", line);
    if (absl::ConsumePrefix(&rest, "listening on ") && !absl::StartsWith(rest, "unix:"))
      address_ = std::string(rest);
    if (line.starts_with("metrics on ")) metrics_port_ = std::stoi(&line[line.rfind(':') + 1]);
  }
  if (address_.empty() || metrics_port_ == 0) Fail("the daemon did not print its addresses");
}

Daemon::~Daemon() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Client Daemon::Connect() const {
  return Must(Client::Connect({.address = address_, .lease = absl::Hours(24)}));
}

Client Daemon::ConnectOnSameHost(const std::string& space) const {
  return Must(
      Client::Connect({.address = socket(), .namespace_name = space, .lease = absl::Hours(24)}));
}

KernelCounters Daemon::Kernel() const {
  const std::string page = Must(Scrape(metrics_port_));
  return {static_cast<int64_t>(Sample(page, "hearth_kernel_launches_total")),
          Sample(page, "hearth_kernel_busy_seconds_total"),
          Sample(page, "hearth_merged_requests_count")};
}

absl::StatusOr<InstructionTimes> Daemon::Instructions() const {
  HEARTH_CLIENT_LET(page, Scrape(metrics_port_));
  InstructionTimes times;
  for (absl::string_view line : absl::StrSplit(page, '\n')) {
    if (!absl::ConsumePrefix(&line, "hearth_running_seconds_")) continue;
    const double value = std::strtod(&line[line.rfind(' ')], nullptr);
    // These count their wait for the instructions before them as their own time.
    const bool waits = absl::StrContains(line, "vector_create") ||
                       absl::StrContains(line, "vector_read") ||
                       absl::StrContains(line, "vector_write");
    if (absl::StartsWith(line, "sum{") && !waits) times.seconds += value;
    if (!absl::ConsumePrefix(&line, "bucket{opcode=\"")) continue;
    const size_t name_end = line.find('"');
    const double bound = std::strtod(&line[line.find('"', name_end + 1) + 1], nullptr);
    times.histograms[std::string(line.substr(0, name_end))][bound] = value;
  }
  return times;
}

}  // namespace hearth::bench
