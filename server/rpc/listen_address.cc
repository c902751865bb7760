#include "server/rpc/listen_address.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Returns the error of `action`, bind or connect, on a new socket, or 0.
int Try(int (*action)(int, const sockaddr*, socklen_t), const sockaddr* address, socklen_t size) {
  const int probe = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (probe < 0) return errno;
  const absl::Cleanup closer = [&] { close(probe); };
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return action(probe, address, size) == 0 ? 0 : errno;
}

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET) {
    const in_addr& ip = reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr;
    return ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (address.ai_family != AF_INET6) return false;
  const in6_addr& ip = reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&ip) ||
         (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == IN_LOOPBACKNET);
}

}  // namespace

absl::StatusOr<ListenAddress> ListenAddress::Parse(const std::string& text) {
  ListenAddress address;
  absl::string_view rest = text;
  if (absl::ConsumePrefix(&rest, "unix:")) {
    absl::ConsumePrefix(&rest, "//");
    address.path_ = std::string(rest);
    if (!rest.empty() && rest.size() < sizeof(sockaddr_un::sun_path)) return address;
    return absl::InvalidArgumentError(absl::StrCat("the path in ", text, " must have 1 to ",
                                                   sizeof(sockaddr_un::sun_path) - 1, " bytes"));
  }
  const size_t colon = rest.rfind(':');
  if (colon == absl::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(rest.substr(colon + 1), &address.port_) || address.port_ < 0 ||
      address.port_ > 65535) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", text, "\" is not an address such as 127.0.0.1:7411"));
  }
  address.host_ = std::string(rest.substr(0, colon));
  return address;
}

std::string ListenAddress::WithPort(int port) const {
  return is_unix() ? absl::StrCat("unix:", path_) : absl::StrCat(host_, ":", port);
}

absl::Status ListenAddress::Unusable(const std::string& cause) const {
  return absl::UnavailableError(absl::StrCat("cannot listen on ", WithPort(port_), ": ", cause));
}

absl::Status ListenAddress::CheckFree() const {
  return is_unix() ? CheckSocketFile() : CheckPort();
}

absl::Status ListenAddress::CheckSocketFile() const {
  sockaddr_un address{.sun_family = AF_UNIX};
  path_.copy(address.sun_path, path_.size());
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  const int error = Try(bind, generic, sizeof address);
  if (error == 0) unlink(path_.c_str());
  if (error != EADDRINUSE) return error == 0 ? absl::OkStatus() : Unusable(std::strerror(error));
  std::error_code ignored;
  if (!std::filesystem::is_socket(path_, ignored))
    return Unusable("a file that is no socket is there");
  // A socket that refuses was left by a daemon that was killed.
  return Try(connect, generic, sizeof address) == ECONNREFUSED ? absl::OkStatus()
                                                               : Unusable(std::strerror(error));
}

absl::StatusOr<ListenAddress::Addresses> ListenAddress::Resolve() const {
  const std::string host(absl::StripSuffix(absl::StripPrefix(host_, "["), "]"));
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port_).c_str(), &hints, &found)) {
    return Unusable(gai_strerror(error));
  }
  return Addresses(found, freeaddrinfo);
}

absl::StatusOr<bool> ListenAddress::IsLocal() const {
  if (is_unix()) return true;
  HEARTH_ASSIGN_OR_RETURN(const Addresses found, Resolve());
  for (const addrinfo* it = found.get(); it != nullptr; it = it->ai_next) {
    if (!IsLoopback(*it)) return false;
  }
  return true;
}

absl::Status ListenAddress::CheckPort() const {
  HEARTH_ASSIGN_OR_RETURN(const Addresses found, Resolve());
  int error = EADDRNOTAVAIL;
  for (const addrinfo* it = found.get(); it != nullptr && error != EADDRINUSE; it = it->ai_next) {
    const int own = Try(bind, it->ai_addr, it->ai_addrlen);
    if (error != 0 || own == EADDRINUSE) error = own;
  }
  return error == 0 ? absl::OkStatus() : Unusable(std::strerror(error));
}

}  // namespace hearth::server
