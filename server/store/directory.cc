#include "server/store/directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/log.h"
#include "server/status_macros.h"

namespace hearth::server::store {
namespace {

absl::StatusOr<File> OpenFolder(const std::string& path, System& system) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return FileError("open the directory", path, errno);
  return File(system, descriptor, path);
}

absl::Status SyncFolder(const File& folder, System& system) {
  if (Uninterrupted([&] { return system.SyncDirectory(folder.descriptor()); }) == 0) {
    return absl::OkStatus();
  }
  return FileError("sync", folder.path(), errno);
}

// Each new folder is synced into its parent, or a power cut could take it with all that it holds.
absl::Status MakeFolders(const std::filesystem::path& path, System& system) {
  std::filesystem::path folder;
  for (const std::filesystem::path& part : path) {
    const std::string parent = folder.empty() ? "." : folder.string();
    folder /= part;
    if (access(folder.c_str(), F_OK) == 0) continue;
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      return FileError("make the directory", folder.string(), errno);
    }
    HEARTH_ASSIGN_OR_RETURN(const File opened, OpenFolder(parent, system));
    HEARTH_RETURN_IF_ERROR(SyncFolder(opened, system));
  }
  return absl::OkStatus();
}

void WarnOfLeftovers(const absl::Status& status) {
  Log(Severity::kWarning, "cleanup_failed", {{"error", std::string(status.message())}});
}

}  // namespace

std::string SegmentName(uint64_t first_number) { return absl::StrCat("log-", first_number); }
std::string SnapshotName(uint64_t first_number) { return absl::StrCat("snapshot-", first_number); }

absl::StatusOr<std::unique_ptr<Directory>> Directory::Open(const std::string& path,
                                                           System& system) {
  HEARTH_RETURN_IF_ERROR(MakeFolders(path, system));
  HEARTH_ASSIGN_OR_RETURN(File folder, OpenFolder(path, system));
  // The lock is on the folder itself, so taking it writes nothing.
  if (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError("lock", path, errno);
    return absl::FailedPreconditionError(
        absl::StrCat("the data directory ", path, " is in use: another daemon has locked it"));
  }
  return std::unique_ptr<Directory>(new Directory(system, std::move(folder)));
}

std::string Directory::PathOf(const std::string& name) const {
  return (std::filesystem::path(folder_.path()) / name).string();
}

absl::StatusOr<Listing> Directory::List() const {
  Listing listing;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_.path(), error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    uint64_t number = 0;
    if (!absl::SimpleAtoi(name.substr(name.find('-') + 1), &number) || number == 0) continue;
    if (name == SegmentName(number)) listing.segments.push_back(number);
    if (name == SnapshotName(number)) listing.snapshots.push_back(number);
  }
  if (error) return FileError("list", folder_.path(), error.value());
  std::sort(listing.segments.begin(), listing.segments.end());
  std::sort(listing.snapshots.begin(), listing.snapshots.end());
  return listing;
}

absl::StatusOr<File> Directory::OpenExisting(const std::string& name, int flags) const {
  std::string path = PathOf(name);
  // A pipe of that name would otherwise block for ever.
  const int descriptor = openat(folder_.descriptor(), name.c_str(), flags | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return FileError("open", path, errno);
  return File(system_, descriptor, std::move(path));
}

absl::StatusOr<File> Directory::OpenToRead(const std::string& name) const {
  return OpenExisting(name, O_RDONLY);
}

absl::StatusOr<File> Directory::OpenToWrite(const std::string& name) {
  return OpenExisting(name, O_RDWR);
}

absl::StatusOr<File> Directory::Create(const std::string& name) {
  std::string path = PathOf(name);
  const int descriptor =
      Uninterrupted([&] { return system_.Create(folder_.descriptor(), name.c_str()); });
  if (descriptor < 0) return FileError("create", path, errno);
  return File(system_, descriptor, std::move(path));
}

absl::Status Directory::Install(const std::string& draft, const std::string& name) {
  const std::string path = PathOf(draft);
  if (system_.Rename(folder_.descriptor(), draft.c_str(), name.c_str()) != 0) {
    return FileError("rename", path, errno);
  }
  return Sync();
}

absl::Status Directory::Sync() { return SyncFolder(folder_, system_); }

void Directory::Discard(const std::string& name) {
  const std::string path = PathOf(name);
  if (system_.Remove(folder_.descriptor(), name.c_str()) != 0 && errno != ENOENT) {
    WarnOfLeftovers(FileError("remove", path, errno));
  }
}

void Directory::DiscardBefore(uint64_t first_number) {
  const absl::StatusOr<Listing> listing = List();
  if (!listing.ok()) return WarnOfLeftovers(listing.status());
  for (const uint64_t number : listing->snapshots) {
    if (number < first_number) Discard(SnapshotName(number));
  }
  for (const uint64_t number : listing->segments) {
    if (number < first_number) Discard(SegmentName(number));
  }
}

}  // namespace hearth::server::store
