// A listening Unix socket, and its file, which goes with it.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "proto/same_host/system.h"

namespace hearth::server {

class SocketFile {
 public:
  // `address` is `unix:PATH`. It takes the place of a dead daemon's file, and of no other.
  static absl::StatusOr<std::unique_ptr<SocketFile>> Listen(const std::string& address,
                                                            mode_t mode);
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

  // It does not block.
  int socket() const { return socket_.get(); }

 private:
  SocketFile() = default;

  std::string path_;
  same_host::Descriptor socket_;
  // Of the file, once it is made.
  struct stat made_{};
};

}  // namespace hearth::server
