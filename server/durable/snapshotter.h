// The thread that takes a snapshot whenever the log has grown enough, or has filled the disk.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

#include "server/durable/books.h"
#include "server/durable/options.h"
#include "server/store/data_directory.h"

namespace hearth::server {

class Engine;

namespace durable {

class Snapshotter {
 public:
  Snapshotter(store::DataDirectory& directory, Engine& engine, Books& books,
              DurabilityOptions options, const store::Recovery& recovery);
  ~Snapshotter() { Stop(); }

  // Abandons the snapshot in progress, and waits for the thread.
  void Stop();

  uint64_t completed() const { return completed_; }
  uint64_t failed() const { return failed_; }

 private:
  void Run();
  // False if it is told to stop.
  bool Pause(Clock::duration time);
  bool TryOne();

  store::DataDirectory& directory_;
  Engine& engine_;
  Books& books_;
  const DurabilityOptions options_;
  std::atomic<uint64_t> completed_ = 0;
  std::atomic<uint64_t> failed_ = 0;

  // For the thread. The log holds the inherited bytes, and those written less those replaced.
  uint64_t snapshot_bytes_;
  uint64_t inherited_log_bytes_;
  uint64_t replaced_log_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace durable
}  // namespace hearth::server
