// A file of any size that a command reads in pieces, unpacked if it is gzipped.
#pragma once

#include <zlib.h>

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

class InputFile {
 public:
  // The path "-" is standard input.
  static absl::StatusOr<InputFile> Open(const std::string& path, const Invocation& invocation);

  const std::string& name() const { return name_; }

  // The next piece, or an empty one at the end. An error leaves out the file's name.
  absl::StatusOr<std::string> Read(const Invocation& invocation);

 private:
  InputFile(std::string name, gzFile file) : name_(std::move(name)), file_(file, gzclose) {}

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace hearth::cli
