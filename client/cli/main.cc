// The hearth command: parses the line, runs one command, and prints its answer.
#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/str_split.h"
#include "client/cli/command_line.h"
#include "client/cli/complain.h"
#include "client/cli/exit_status.h"
#include "client/cli/failures.h"

namespace hearth::cli {
namespace {

ExitStatus Fail(const absl::Status& status) {
  Complain(Explain(status));
  return ExitStatusOf(status);
}

ExitStatus Finish(const std::string& text, ExitStatus status) {
  const absl::Status printed = Print(text);
  return printed.ok() ? status : Fail(printed);
}

ExitStatus Run(std::vector<std::string> words) {
  const absl::StatusOr<CommandLine> line = ParseCommandLine(std::move(words));
  if (!line.ok()) return Fail(line.status());
  if (line->command == nullptr) return Finish(line->help, kDone);

  Invocation invocation(line->flags);
  const absl::StatusOr<Answer> answer = line->command(invocation, line->arguments);
  if (!answer.ok()) {
    if (absl::IsUnavailable(answer.status())) {
      for (const absl::string_view said :
           absl::StrSplit(invocation.DaemonErrors(), '\n', absl::SkipEmpty())) {
        Complain(std::string(said));
      }
    }
    return Fail(answer.status());
  }
  const ExitStatus status = answer->yes ? kDone : kNo;
  if (answer->json.is_null()) return status;
  return Finish(line->flags.json ? ToLine(answer->json) : answer->text, status);
}

// Otherwise the next socket or pipe would take a closed stream's number. Using it still fails.
void OccupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace
}  // namespace hearth::cli

int main(int argc, char** argv) try {
  hearth::cli::OccupyClosedStreams();
  const int status = hearth::cli::Run({argv + 1, argv + argc});
  hearth::cli::EndIfInterrupted();
  return status;
} catch (const std::exception& error) {
  hearth::cli::Complain(error.what());
  return hearth::cli::kDaemonFailed;
}
