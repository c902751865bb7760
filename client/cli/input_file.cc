#include "client/cli/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace hearth::cli {
namespace {

constexpr unsigned kPieceBytes = 1 << 20;

}  // namespace

absl::StatusOr<InputFile> InputFile::Open(const std::string& path, const Invocation& invocation) {
  const LocalWork may_block(invocation);
  const bool standard_input = path == "-";
  if (standard_input && isatty(STDIN_FILENO) != 0) {
    return absl::InvalidArgumentError("standard input is a terminal, and not a file or a pipe");
  }
  std::string name = standard_input ? "<stdin>" : path;
  gzFile file = standard_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe");
  if (file != nullptr) return InputFile(std::move(name), file);
  return absl::InvalidArgumentError(
      absl::StrCat(name, ": ", std::generic_category().message(errno)));
}

absl::StatusOr<std::string> InputFile::Read(const Invocation& invocation) {
  const LocalWork may_block(invocation);
  std::string piece(kPieceBytes, '\0');
  const int bytes = gzread(file_.get(), piece.data(), kPieceBytes);
  const int system_error = errno;
  int error = Z_OK;
  gzerror(file_.get(), &error);
  switch (error) {
    case Z_OK:
      piece.resize(bytes);
      return piece;
    case Z_ERRNO:
      return absl::InvalidArgumentError(std::generic_category().message(system_error));
    case Z_BUF_ERROR:
      return absl::InvalidArgumentError("the gzip data is cut short");
    default:
      return absl::InvalidArgumentError("the gzip data is damaged");
  }
}

}  // namespace hearth::cli
