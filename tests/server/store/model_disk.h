// Passes calls on to a folder that starts empty, and models what a disk would keep of them. It can
// fill up, and fail any call. Nothing is really synced.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "server/store/system.h"
#include "tests/server/store/folder.h"

namespace hearth::store_test {

class ModelDisk final : public server::store::System {
 public:
  enum class Call : uint8_t {
    kCreate,
    kRename,
    kRemove,
    kSyncDirectory,
    kWrite,
    kSyncFile,
    kTruncate,
    kAllocate
  };

  // Runs before each call, and gives the errno with which it fails, or 0. Set it while none runs.
  std::function<int(Call)> before = [](Call) { return 0; };
  std::atomic<uint64_t> capacity = UINT64_MAX;
  std::atomic<uint64_t> size_limit = UINT64_MAX;
  std::atomic<uint64_t> longest_write = UINT64_MAX;

  // What the files would be if the process ended now.
  Files AfterKill() const;
  // Or the machine: each unsynced sector, size and change of a name may have reached the disk.
  Files AfterPowerCut(std::mt19937_64& random) const;
  Files Synced() const;
  uint64_t used() const;

  int Create(int directory, const char* name) override;
  int Rename(int directory, const char* from, const char* to) override;
  int Remove(int directory, const char* name) override;
  int SyncDirectory(int directory) override;
  ssize_t Write(int file, std::string_view bytes, uint64_t offset) override;
  int SyncFile(int file) override;
  int Truncate(int file, uint64_t size) override;
  int Allocate(int file, uint64_t offset, uint64_t bytes) override;
  uint64_t FileSizeLimit() override { return size_limit; }
  uint64_t FreeBytes(int /*file*/) override { return capacity - used(); }

 private:
  struct Node {
    // As it was last synced, and then after each change since.
    std::vector<std::string> versions{""};
    uint64_t allocated = 0;
  };
  using Names = std::map<std::string, std::shared_ptr<Node>>;

  bool Fails(Call call) const;
  Node& NodeOf(int file);
  bool Grow(Node& node, uint64_t end);
  void ChangeNames(std::function<void(Names&)> change);

  mutable std::recursive_mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Node>> by_inode_;
  Names names_;
  Names synced_names_;
  std::vector<std::function<void(Names&)>> unsynced_changes_;
};

}  // namespace hearth::store_test
