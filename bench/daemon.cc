#include "bench/daemon.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "bench/check.h"

namespace hearth::bench {
namespace {

std::vector<std::string> Arguments(const DaemonFlags& flags) {
  std::vector<std::string> words = {"--backend=" + flags.backend, "--listen=127.0.0.1:0",
                                    "--metrics=127.0.0.1:0"};
  if (!flags.memory.empty()) words.push_back("--memory=" + flags.memory);
  if (flags.threads != 0) words.push_back(absl::StrCat("--threads=", flags.threads));
  return words;
}

std::string Scrape(uint16_t port) {
  constexpr std::string_view kRequest = "GET /metrics HTTP/1.0\r\n\r\n";
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval patience = absl::ToTimeval(Child::kPatience);
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0 ||
      setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
      connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      send(connection, kRequest.data(), kRequest.size(), MSG_NOSIGNAL) < 0) {
    Fail("cannot reach the daemon's metrics");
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

Daemon::Daemon(const DaemonFlags& flags)
    : process_(ThisProgram().replace_filename("hearthd"), Arguments(flags)) {
  for (std::string line; (line = process_.ReadLine()) != "ready";) {
    absl::string_view rest = line;
    if (line.starts_with("backend: ")) absl::PrintF("%s\n", line);
    if (absl::ConsumePrefix(&rest, "listening on ")) address_ = std::string(rest);
    if (line.starts_with("metrics on ")) metrics_port_ = std::stoi(&line[line.rfind(':') + 1]);
  }
  if (address_.empty() || metrics_port_ == 0) Fail("the daemon did not print its addresses");
}

Client Daemon::Connect() const {
  return Must(Client::Connect({.address = address_, .lease = absl::Hours(24)}));
}

KernelCounters Daemon::Kernel() const {
  const std::string page = Scrape(metrics_port_);
  return {static_cast<int64_t>(Sample(page, "hearth_kernel_launches_total")),
          Sample(page, "hearth_kernel_busy_seconds_total")};
}

}  // namespace hearth::bench
