// Shares the rings that are in use among as few pollers as keep up with them, since the programs of
// one poller never contend for a lock. Any thread may call it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "server/same_host/poller.h"

namespace hearth::server {

class PollerPool {
 public:
  // 0: a quarter of the cores, and one at least.
  explicit PollerPool(uint32_t count);
  // Returns when the pollers' programs have ended. Every client must have.
  ~PollerPool();

  // Has a poller watch the client's ring, unless one does.
  void Watch(std::shared_ptr<RingClient> client);
  // The poller that should take over one of this one's rings, if any should.
  Poller* FindRelief(const Poller& poller) const;

 private:
  // The first that has time to spare, or else the one with the fewest rings.
  Poller& Choose() const;

  std::vector<std::unique_ptr<Poller>> pollers_;
};

}  // namespace hearth::server
