#include "tests/client/cpp/relay.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

namespace hearth::client_test {
namespace {

sockaddr_in Loopback(uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

int NewSocket(int family) { return socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0); }

// These give -1 if they fail.
template <typename Address>
int DialSocket(int family, const Address& address) {
  const int dialled = NewSocket(family);
  if (connect(dialled, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
    return dialled;
  }
  close(dialled);
  return -1;
}

int DialDaemon(const std::string& address) {
  const std::string rest = address.substr(address.find(':') + 1);
  if (!address.starts_with("unix:")) return DialSocket(AF_INET, Loopback(std::stoi(rest)));
  sockaddr_un path{AF_UNIX, {}};
  rest.copy(path.sun_path, sizeof(path.sun_path) - 1);
  return DialSocket(AF_UNIX, path);
}

// False once either side has gone.
bool Forward(int from, int to, bool lose) {
  std::array<char, 1 << 14> block{};
  const ssize_t bytes = read(from, block.data(), block.size());
  return bytes > 0 && (lose || send(to, block.data(), bytes, MSG_NOSIGNAL) == bytes);
}

}  // namespace

Relay::Relay(std::string daemon_address)
    : daemon_address_(std::move(daemon_address)), listener_(NewSocket(AF_INET)) {
  sockaddr_in own = Loopback(0);
  socklen_t size = sizeof(own);
  auto* generic = reinterpret_cast<sockaddr*>(&own);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("the relay cannot listen");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
  thread_ = std::thread(&Relay::Serve, this);
}

Relay::~Relay() {
  stopping_ = true;
  thread_.join();
}

void Relay::Cut() {
  cutting_ = true;
  cutting_.wait(true);
}

void Relay::Serve() {
  // The listener, and then for each connection the client's socket and the daemon's.
  std::vector<pollfd> sockets = {{listener_, POLLIN, 0}};
  const auto hang_up = [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) close(sockets[i].fd);
    sockets.erase(sockets.begin() + first, sockets.begin() + end);
  };
  while (!stopping_) {
    if (cutting_) {
      hang_up(1, sockets.size());
      losing_replies_ = losing_requests_ = cutting_ = false;
      cutting_.notify_all();
    }
    if (poll(sockets.data(), sockets.size(), 5) <= 0) continue;
    for (size_t i = 1; i < sockets.size(); i += 2) {
      const pollfd client = sockets[i];
      const pollfd daemon = sockets[i + 1];
      const bool lose_request = losing_requests_;
      if (lose_request && client.revents != 0) has_lost_a_request_ = true;
      if ((client.revents != 0 && !Forward(client.fd, daemon.fd, lose_request)) ||
          (daemon.revents != 0 && !Forward(daemon.fd, client.fd, losing_replies_))) {
        hang_up(i, i + 2);
        break;
      }
    }
    if (sockets[0].revents == 0) continue;
    sockets.push_back({accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), POLLIN, 0});
    sockets.push_back({refusing_ ? -1 : DialDaemon(daemon_address_), POLLIN, 0});
    if (sockets.back().fd < 0) hang_up(sockets.size() - 2, sockets.size());
  }
  hang_up(0, sockets.size());
}

}  // namespace hearth::client_test
