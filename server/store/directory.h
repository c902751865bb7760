// The locked folder, and the names of the files in it. Files with other names are never touched.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/file.h"
#include "server/store/system.h"

namespace hearth::server::store {

// A file has one of these names until it is whole and synced.
inline constexpr const char* kDraftSegment = "log.tmp";
inline constexpr const char* kDraftSnapshot = "snapshot.tmp";

std::string SegmentName(uint64_t first_number);
std::string SnapshotName(uint64_t first_number);

struct Listing {
  // Their numbers, in order.
  std::vector<uint64_t> segments;
  std::vector<uint64_t> snapshots;
};

class Directory {
 public:
  static absl::StatusOr<std::unique_ptr<Directory>> Open(const std::string& path, System& system);

  System& system() const { return system_; }
  std::string PathOf(const std::string& name) const;

  absl::StatusOr<Listing> List() const;
  absl::StatusOr<File> OpenToRead(const std::string& name) const;

  absl::StatusOr<File> OpenToWrite(const std::string& name);
  absl::StatusOr<File> Create(const std::string& name);
  // Renames a draft, which has been synced, and makes the new name durable.
  absl::Status Install(const std::string& draft, const std::string& name);
  absl::Status Sync();

  // What these fail to remove is harmless, so they only log it.
  void Discard(const std::string& name);
  // The snapshots and segments below the number.
  void DiscardBefore(uint64_t first_number);

 private:
  Directory(System& system, File folder) : system_(system), folder_(std::move(folder)) {}

  absl::StatusOr<File> OpenExisting(const std::string& name, int flags) const;

  System& system_;
  File folder_;
};

}  // namespace hearth::server::store
