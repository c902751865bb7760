#include "client/cli/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Written between two looks at the timeout and Ctrl-C.
constexpr size_t kBlockBytes = size_t{1} << 20;
constexpr mode_t kPermissions = 0777;

mode_t NewFileMode(OutputFile::Audience audience) {
  const mode_t mask = umask(0);
  umask(mask);
  return static_cast<mode_t>(audience) & ~mask;
}

// Replacing such a file, as /dev/stdout can be, would lose all else that is written to the stream.
int StreamInto(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own = {};
    if (fstat(stream, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino) {
      return stream;
    }
  }
  return -1;
}

// Makes a rename outlast a crash, where the file system and the folder's permissions allow.
void SyncFolder(const std::filesystem::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

absl::StatusOr<OutputFile> OutputFile::Prepare(const std::string& path, Audience audience) {
  if (path.empty() || path == "-") {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", path, "\" is no name for a file to write"));
  }
  OutputFile file(path);
  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return file.Failure(errno);
  if (exists && S_ISDIR(existing.st_mode)) return file.Failure(EISDIR);
  if (exists) file.stream_ = StreamInto(existing);
  if (file.stream_ >= 0 || (exists && !S_ISREG(existing.st_mode))) return file;

  file.mode_ = exists ? existing.st_mode & kPermissions : NewFileMode(audience);
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (!error) file.target_ = std::filesystem::weakly_canonical(absolute, error);
  if (error) return file.Failure(error.value());
  if (access(file.target_.parent_path().c_str(), W_OK | X_OK) != 0) return file.Failure(errno);
  return file;
}

OutputFile OutputFile::StandardOutput() {
  OutputFile file("standard output");
  file.stream_ = STDOUT_FILENO;
  return file;
}

bool OutputFile::is_standard_output() const { return stream_ == STDOUT_FILENO; }

absl::Status OutputFile::Write(std::string_view content, const Invocation& invocation) const {
  return Write([content](Append append) { return append(content); }, invocation);
}

absl::Status OutputFile::Write(Producer produce, const Invocation& invocation) const {
  if (target_.empty()) {
    HEARTH_CLIENT_LET(file, OpenAsItIs(invocation));
    return WriteAndClose(file, produce, invocation);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like any other.
  std::string draft = target_.parent_path() / ".hearth-XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return Failure(errno);
  fchmod(file, mode_);  // Some file systems have no permissions.
  absl::Status status = WriteAndClose(file, produce, invocation);
  if (status.ok() && std::rename(draft.c_str(), target_.c_str()) != 0) status = Failure(errno);
  if (status.ok()) {
    SyncFolder(target_.parent_path());
  } else {
    unlink(draft.c_str());
  }
  return status;
}

absl::Status OutputFile::Failure(int error) const {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot write ", name_, ": ", std::generic_category().message(error)));
}

absl::StatusOr<int> OutputFile::OpenAsItIs(const Invocation& invocation) const {
  const LocalWork may_block(invocation);
  const int file = stream_ >= 0 ? dup(stream_) : open(name_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return Failure(errno);
  return file;
}

absl::Status OutputFile::WritePiece(int file, std::string_view piece,
                                    const Invocation& invocation) const {
  std::optional<LocalWork> may_block;
  if (target_.empty()) may_block.emplace(invocation);
  while (!piece.empty()) {
    const ssize_t written = write(file, piece.data(), std::min(piece.size(), kBlockBytes));
    if (written < 0) return Failure(errno);
    HEARTH_CLIENT_TRY(invocation.Check());
    piece.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::WriteAndClose(int file, Producer produce,
                                       const Invocation& invocation) const {
  absl::Status status =
      produce([&](std::string_view piece) { return WritePiece(file, piece, invocation); });
  // Otherwise a crash could leave the new name on a file whose content had not reached the disk.
  if (status.ok() && !target_.empty() && fsync(file) != 0) status = Failure(errno);
  if (close(file) != 0) status.Update(Failure(errno));
  return status;
}

}  // namespace hearth::cli
