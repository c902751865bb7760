#include "server/same_host/socket_file.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/rpc/listen_address.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::StatusOr<std::unique_ptr<SocketFile>> SocketFile::Listen(const std::string& address,
                                                               mode_t mode) {
  HEARTH_ASSIGN_OR_RETURN(const ListenAddress parsed, ListenAddress::Parse(address));
  if (!parsed.is_unix()) return absl::InvalidArgumentError(address + " is not a Unix socket");
  HEARTH_RETURN_IF_ERROR(parsed.CheckFree());
  std::unique_ptr<SocketFile> file(new SocketFile);
  file->path_ = std::string(absl::StripPrefix(parsed.WithPort(0), "unix:"));
  const char* path = file->path_.c_str();
  if (struct stat stale{}; lstat(path, &stale) == 0 && S_ISSOCK(stale.st_mode)) unlink(path);

  file->socket_ =
      same_host::Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un name = same_host::SocketAddress(file->path_);
  // No one can connect before it listens, and by then it has its mode.
  if (!file->socket_ ||
      bind(file->socket(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0 ||
      lstat(path, &file->made_) != 0 || chmod(path, mode) != 0 ||
      listen(file->socket(), SOMAXCONN) != 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": ", std::strerror(errno)));
  }
  return file;
}

// If someone has removed the file, the one that is there now may be another daemon's.
SocketFile::~SocketFile() {
  struct stat found{};
  if (S_ISSOCK(made_.st_mode) && lstat(path_.c_str(), &found) == 0 &&
      found.st_dev == made_.st_dev && found.st_ino == made_.st_ino) {
    unlink(path_.c_str());
  }
}

}  // namespace hearth::server
