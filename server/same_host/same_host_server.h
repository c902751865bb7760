// The daemon's Unix socket. It passes gRPC's connections on, and gives every other client a request
// ring in shared memory, as proto/same_host/ describes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/engine/rights.h"

namespace hearth::server {

class Engine;

// What one client may do at present. It is asked before each of the client's requests, by any
// thread, so it must be quick and take no lock as a rule.
using Permit = std::function<absl::StatusOr<Rights>()>;

struct SameHostOptions {
  // `unix:PATH`.
  std::string address;
  mode_t mode = 0600;
  // The most threads that sweep the rings. 0: a quarter of the cores, and one at least.
  uint32_t pollers = 0;
  // Takes over a connection that speaks HTTP/2. It is non-blocking, and nothing has been read.
  std::function<void(int socket)> adopt;
  // The token is empty if the client gave none.
  std::function<Permit(const std::string& space, const std::string& token)> authorize;
};

class SameHostServer {
 public:
  // A ring counts as one call, and so does each further thread that its programs take.
  static absl::StatusOr<std::unique_ptr<SameHostServer>> Start(Engine& engine,
                                                               SameHostOptions options);
  // Cancels the rings' programs, waits for them, and removes the socket's file.
  ~SameHostServer();

 private:
  class Loop;

  explicit SameHostServer(std::unique_ptr<Loop> loop);

  const std::unique_ptr<Loop> loop_;
};

}  // namespace hearth::server
