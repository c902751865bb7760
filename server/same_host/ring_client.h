// A client that has a ring: who it is, and its connection. It lasts until the last of its programs
// has ended. Any thread may call it, but for ReadRequest.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "proto/same_host/handshake.h"
#include "proto/same_host/system.h"
#include "server/engine/tenant.h"
#include "server/same_host/backlog.h"
#include "server/same_host/same_host_server.h"
#include "server/same_host/shared_ring.h"

namespace hearth::server {

// What all the rings of a daemon work with.
struct RingServices {
  Engine& engine;
  WorkerPool& workers;
};

class RingClient : public std::enable_shared_from_this<RingClient> {
 public:
  // What the log calls any of them.
  static constexpr char kPeer[] = "ring";

  // Answers a Hello with a ring, and takes the socket. If it fails, it has done neither.
  static absl::StatusOr<std::shared_ptr<RingClient>> Admit(const RingServices& services,
                                                           same_host::Descriptor& socket,
                                                           Permit permit, const std::string& space,
                                                           uint64_t lease);
  // Tells a client that has no ring why not.
  static void Refuse(int socket, const absl::Status& why);

  Engine& engine() const { return services_.engine; }
  Tenant& tenant() const { return *tenant_; }
  absl::StatusOr<Rights> rights() const { return permit_(); }
  SharedRing& ring() const { return *ring_; }
  Backlog& backlog() { return backlog_; }
  int socket() const { return socket_.get(); }
  bool HasLease() const;

  // Serves what has come on the socket, without waiting. One thread calls it. Returns whether the
  // ring needs a watcher.
  bool ReadRequest();

  // No more of its programs are taken, and those that have been are told to stop.
  void End() { ended_ = true; }
  bool ended() const { return ended_.load(std::memory_order_relaxed); }
  // Ends it, and tells the client.
  void HangUp();
  // The same, for a client that has broken the protocol.
  void Expel(const char* fault);
  // It asks the system, and so knows before `ended` does.
  bool HasHungUp() const;
  // The process that connected is gone, though a child of it may keep the connection open.
  bool HasDied() const;

 private:
  RingClient(const RingServices& services, same_host::Descriptor socket, Permit permit,
             std::shared_ptr<Tenant> tenant, uint64_t lease, Charge call,
             std::unique_ptr<SharedRing> ring);

  void CreateBuffer(uint64_t bytes);

  const RingServices services_;
  const same_host::Descriptor socket_;
  // 0 if the daemon cannot see it, as from another container.
  const pid_t process_;
  const Permit permit_;
  const std::shared_ptr<Tenant> tenant_;
  const uint64_t lease_;
  const std::unique_ptr<SharedRing> ring_;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> creating_buffer_ = false;
  Backlog backlog_;
  // The one that is arriving.
  same_host::Request request_;
  size_t request_bytes_ = 0;
};

}  // namespace hearth::server
