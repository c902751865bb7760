#include "tests/server/store/model_disk.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace hearth::store_test {
namespace {

constexpr size_t kSectorBytes = 512;

uint64_t InodeOf(int file) {
  struct stat about{};
  fstat(file, &about);
  return about.st_ino;
}

}  // namespace

Files ModelDisk::AfterKill() const {
  const std::lock_guard lock(mutex_);
  Files files;
  for (const auto& [name, node] : names_) files[name] = node->versions.back();
  return files;
}

Files ModelDisk::Synced() const {
  const std::lock_guard lock(mutex_);
  Files files;
  for (const auto& [name, node] : synced_names_) files[name] = node->versions.front();
  return files;
}

Files ModelDisk::AfterPowerCut(std::mt19937_64& random) const {
  const std::lock_guard lock(mutex_);
  Names names = synced_names_;
  for (const auto& change : unsynced_changes_) {
    if (random() % 2 == 0) change(names);
  }
  Files files;
  for (const auto& [name, node] : names) {
    const std::vector<std::string>& versions = node->versions;
    const auto any = [&]() -> const std::string& {
      return random() % 2 == 0 ? versions.back() : versions[random() % versions.size()];
    };
    std::string& bytes = files[name];
    bytes.resize(any().size());
    for (size_t at = 0; at < bytes.size(); at += kSectorBytes) {
      const std::string& version = any();
      if (at < version.size())
        version.copy(&bytes[at], std::min(kSectorBytes, bytes.size() - at), at);
    }
  }
  return files;
}

uint64_t ModelDisk::used() const {
  const std::lock_guard lock(mutex_);
  uint64_t sum = 0;
  for (const auto& [name, node] : names_) sum += node->allocated;
  return sum;
}

bool ModelDisk::Fails(Call call) const {
  const int error = before(call);
  errno = error;
  return error != 0;
}

ModelDisk::Node& ModelDisk::NodeOf(int file) { return *by_inode_.at(InodeOf(file)); }

bool ModelDisk::Grow(Node& node, uint64_t end) {
  if (end > size_limit || (end > node.allocated && used() + end - node.allocated > capacity)) {
    errno = end > size_limit ? EFBIG : ENOSPC;
    return false;
  }
  node.allocated = std::max(node.allocated, end);
  return true;
}

void ModelDisk::ChangeNames(std::function<void(Names&)> change) {
  const std::lock_guard lock(mutex_);
  change(names_);
  unsynced_changes_.push_back(std::move(change));
}

int ModelDisk::Create(int directory, const char* name) {
  const int file = Fails(Call::kCreate) ? -1 : System::Create(directory, name);
  if (file < 0) return file;
  const std::lock_guard lock(mutex_);
  if (names_.contains(name)) {
    NodeOf(file).versions.emplace_back();
    NodeOf(file).allocated = 0;
    return file;
  }
  const auto node = by_inode_[InodeOf(file)] = std::make_shared<Node>();
  ChangeNames([node, name = std::string(name)](Names& names) { names[name] = node; });
  return file;
}

int ModelDisk::Rename(int directory, const char* from, const char* to) {
  if (Fails(Call::kRename) || System::Rename(directory, from, to) != 0) return -1;
  const std::lock_guard lock(mutex_);
  ChangeNames(
      [node = names_.at(from), from = std::string(from), to = std::string(to)](Names& names) {
        names.erase(from);
        names[to] = node;
      });
  return 0;
}

int ModelDisk::Remove(int directory, const char* name) {
  if (Fails(Call::kRemove) || System::Remove(directory, name) != 0) return -1;
  ChangeNames([name = std::string(name)](Names& names) { names.erase(name); });
  return 0;
}

int ModelDisk::SyncDirectory(int /*directory*/) {
  if (Fails(Call::kSyncDirectory)) return -1;
  const std::lock_guard lock(mutex_);
  synced_names_ = names_;
  unsynced_changes_.clear();
  return 0;
}

ssize_t ModelDisk::Write(int file, std::string_view bytes, uint64_t offset) {
  if (Fails(Call::kWrite)) return -1;
  bytes = bytes.substr(0, longest_write);
  const std::lock_guard lock(mutex_);
  Node& node = NodeOf(file);
  if (!Grow(node, offset + bytes.size())) return -1;
  std::string next = node.versions.back();
  next.resize(std::max(next.size(), offset + bytes.size()));
  next.replace(offset, bytes.size(), bytes);
  node.versions.push_back(std::move(next));
  return System::Write(file, bytes, offset);
}

int ModelDisk::SyncFile(int file) {
  if (Fails(Call::kSyncFile)) return -1;
  const std::lock_guard lock(mutex_);
  std::vector<std::string>& versions = NodeOf(file).versions;
  versions.erase(versions.begin(), versions.end() - 1);
  return 0;
}

int ModelDisk::Truncate(int file, uint64_t size) {
  if (Fails(Call::kTruncate)) return -1;
  const std::lock_guard lock(mutex_);
  Node& node = NodeOf(file);
  node.versions.push_back(node.versions.back().substr(0, size));
  node.allocated = size;
  return System::Truncate(file, size);
}

int ModelDisk::Allocate(int file, uint64_t offset, uint64_t bytes) {
  if (Fails(Call::kAllocate)) return -1;
  const std::lock_guard lock(mutex_);
  return Grow(NodeOf(file), offset + bytes) ? 0 : -1;
}

}  // namespace hearth::store_test
