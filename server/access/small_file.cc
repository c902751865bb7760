#include "server/access/small_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/log.h"

namespace hearth::server {

absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path, Secrecy secrecy) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return BadFile(path, std::strerror(errno));
  const absl::Cleanup closer = [&] { close(file); };
  struct stat about{};
  if (fstat(file, &about) != 0) return BadFile(path, std::strerror(errno));
  // A pipe could block, and would be empty when it is read again.
  if (!S_ISREG(about.st_mode)) return BadFile(path, "it is not a regular file");

  std::string text;
  std::array<char, 4096> piece;
  for (ssize_t got = 0; (got = read(file, piece.data(), piece.size())) != 0;) {
    if (got < 0) return BadFile(path, std::strerror(errno));
    text.append(piece.data(), got);
    if (text.size() > kMostSmallFileBytes) {
      return BadFile(path, absl::StrCat("it has over ", kMostSmallFileBytes >> 20, " MiB"));
    }
  }
  if (secrecy == Secrecy::kSecret && (about.st_mode & (S_IROTH | S_IWOTH)) != 0) {
    Log(Severity::kWarning, "exposed_file",
        {{"file", path.native()},
         {"mode", absl::StrFormat("%03o", about.st_mode & ACCESSPERMS)},
         {"message", "every user of this host has access to it: run chmod o-rw"}});
  }
  return text;
}

absl::Status BadFile(const std::filesystem::path& path, const std::string& cause) {
  return absl::InvalidArgumentError(absl::StrCat(path.native(), ": ", cause));
}

}  // namespace hearth::server
