// A file that a command writes whole, or leaves as it was.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

class OutputFile {
 public:
  using Append = absl::FunctionRef<absl::Status(std::string_view piece)>;
  using Producer = absl::FunctionRef<absl::Status(Append append)>;

  // Who may read and write a file that is new, as far as the umask allows.
  enum class Audience : mode_t { kAnyone = 0666, kOwner = 0600 };

  // Refuses a path that plainly cannot be written, so that no work is done in vain. Makes no file.
  static absl::StatusOr<OutputFile> Prepare(const std::string& path,
                                            Audience audience = Audience::kAnyone);
  static OutputFile StandardOutput();

  bool is_standard_output() const;

  // Replaces the file, or the one that it links to, and keeps its permissions. A device, a pipe
  // or one of the command's own streams is written as it is.
  absl::Status Write(std::string_view content, const Invocation& invocation) const;
  // The same for content that comes in pieces. The producer's failure is returned as it is.
  absl::Status Write(Producer produce, const Invocation& invocation) const;

 private:
  explicit OutputFile(std::string name) : name_(std::move(name)) {}

  absl::Status Failure(int error) const;
  absl::StatusOr<int> OpenAsItIs(const Invocation& invocation) const;
  absl::Status WritePiece(int file, std::string_view piece, const Invocation& invocation) const;
  absl::Status WriteAndClose(int file, Producer produce, const Invocation& invocation) const;

  std::string name_;
  std::filesystem::path target_;  // Empty if it is written as it is.
  int stream_ = -1;               // Standard output or error, if the file is that.
  mode_t mode_ = 0;
};

}  // namespace hearth::cli
