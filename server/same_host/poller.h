// A thread that sweeps the rings that are in use. It batches their singles, runs their quick
// programs on fibers, and gives the others to their backlogs. It stops watching a ring that has
// fallen quiet, and all of them before it sleeps; the client's next post then asks for a watcher.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/device/waiter.h"
#include "server/same_host/express_lane.h"
#include "server/same_host/fiber_set.h"

namespace hearth::server {

class PollerPool;
class RingClient;

class Poller {
 public:
  explicit Poller(PollerPool& pool);
  ~Poller();

  // Any thread may call these. A ring is given by the one that has begun to watch it.
  void Give(std::shared_ptr<RingClient> client);
  // Of late: the share of its time that it has had work, and how many rings it watches.
  double load() const { return load_.load(std::memory_order_relaxed); }
  size_t rings() const { return ring_count_.load(std::memory_order_relaxed); }

  // Returns when its programs have ended. Every client must have.
  void Stop();

 private:
  struct Watched {
    std::shared_ptr<RingClient> client;
    Clock::time_point last_post;
    // Slots whose posts have been seen. All are taken before it looks for more.
    uint64_t seen = 0;
  };

  void Run();
  // These three return whether there was any work.
  bool Round(Clock::time_point now);
  bool AcceptGiven(Clock::time_point now);
  bool Sweep(Clock::time_point now);
  // Returns how much of a sweep it has used.
  int Take(const std::shared_ptr<RingClient>& client, uint32_t slot, Clock::time_point now);
  void RunAlone(Posting posting);
  void Review(Clock::time_point now);
  void DropRingsQuietSince(Clock::time_point time);
  void Sleep(Clock::duration idle);

  PollerPool& pool_;
  FiberSet fibers_;
  ExpressLane lane_{fibers_};
  std::vector<Watched> watched_;
  size_t next_ring_ = 0;
  Clock::time_point reviewed_;
  Clock::duration busy_{};

  alignas(64) std::atomic<double> load_ = 0;
  std::atomic<size_t> ring_count_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::shared_ptr<RingClient>> given_;
  // These two are set under the mutex.
  std::atomic<bool> has_given_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hearth::server
