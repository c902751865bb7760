#include "server/same_host/poller_pool.h"

#include <algorithm>
#include <utility>

#include "proto/same_host/system.h"
#include "server/same_host/ring_client.h"

namespace hearth::server {
namespace {

// Far enough apart that a ring does not go to and fro.
constexpr double kFullLoad = 0.85;
constexpr double kLightLoad = 0.6;

}  // namespace

PollerPool::PollerPool(uint32_t count) {
  if (count == 0) count = std::max(same_host::Cores() / 4, 1U);
  while (pollers_.size() < count) pollers_.push_back(std::make_unique<Poller>(*this));
}

// One that is running may give to any other.
PollerPool::~PollerPool() {
  for (const std::unique_ptr<Poller>& poller : pollers_) poller->Stop();
}

void PollerPool::Watch(std::shared_ptr<RingClient> client) {
  if (client->ring().BeginWatching()) Choose().Give(std::move(client));
}

Poller* PollerPool::FindRelief(const Poller& poller) const {
  if (poller.load() > kFullLoad) {
    Poller& other = Choose();
    const bool helps =
        other.load() < kLightLoad ? poller.rings() > 1 : poller.rings() > other.rings() + 1;
    return helps ? &other : nullptr;
  }
  for (const std::unique_ptr<Poller>& earlier : pollers_) {
    if (earlier.get() == &poller) break;
    if (earlier->load() + poller.load() < kLightLoad) return earlier.get();
  }
  return nullptr;
}

Poller& PollerPool::Choose() const {
  for (const std::unique_ptr<Poller>& poller : pollers_) {
    if (poller->load() < kLightLoad) return *poller;
  }
  return **std::ranges::min_element(pollers_, {}, &Poller::rings);
}

}  // namespace hearth::server
