// `save` and `load`. The daemon makes and reads the file's content; these only carry it.
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/input_file.h"
#include "client/cli/output_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// A file of no names is smaller than this, and so few names are quick to list.
constexpr uint64_t kSmallFileBytes = 256;

absl::StatusOr<OutputFile> PrepareSavedFile(const std::string& path) {
  HEARTH_CLIENT_LET(file, path == "-" ? OutputFile::StandardOutput()
                                      : OutputFile::Prepare(path, OutputFile::Audience::kOwner));
  if (file.is_standard_output() && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError(
        "a saved file is not text, and standard output is a terminal");
  }
  return std::move(file);
}

// It is most likely a slip in --namespace.
void WarnIfEmpty(const Client& client) {
  if (const auto names = client.List(); names.ok() && names->empty()) {
    Complain("warning: the namespace has no names");
  }
}

}  // namespace

absl::StatusOr<Answer> Save(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(file, PrepareSavedFile(arguments.archive.file));
  HEARTH_CLIENT_LET(client, invocation.Visit());
  uint64_t bytes = 0;
  HEARTH_CLIENT_TRY(file.Write(
      [&](OutputFile::Append append) {
        return client.Save(
            [&](std::string_view piece) {
              bytes += piece.size();
              return append(piece);
            },
            invocation.call());
      },
      invocation));
  if (bytes < kSmallFileBytes) WarnIfEmpty(client);
  if (file.is_standard_output()) return Answer{};
  return Answer{{{"bytes", bytes}}, absl::StrCat("saved ", FormatBytes(bytes), "\n")};
}

absl::StatusOr<Answer> Load(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(file, InputFile::Open(arguments.archive.file, invocation));
  HEARTH_CLIENT_LET(client, invocation.Visit());
  const absl::StatusOr<uint64_t> names = client.Load(
      [&] { return file.Read(invocation); }, arguments.archive.overwrite, invocation.call());
  const absl::Status& status = names.status();
  if (ReasonOf(status) == Reason::kNameConflict) {
    return absl::InvalidArgumentError(absl::StrCat(
        status.message(), ", so nothing was loaded. Use --overwrite, or another --namespace"));
  }
  if (absl::IsInvalidArgument(status) || absl::IsUnimplemented(status)) {
    return absl::InvalidArgumentError(absl::StrCat(file.name(), ": ", status.message()));
  }
  HEARTH_CLIENT_TRY(status);
  return Answer{{{"names", *names}},
                absl::StrCat("loaded ", *names, *names == 1 ? " name\n" : " names\n")};
}

}  // namespace hearth::cli
