// The `vector` commands. Those that compute take a file or a named vector, and change neither.
#include <unistd.h>

#include <filesystem>
#include <map>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "client/cli/column_files.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/daemon_job.h"
#include "client/cli/device_column.h"
#include "client/cli/exact_folds.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::NumberColumn;

// A file or a name that was left out is standard input, unless that would wait for typing.
absl::StatusOr<std::string> SourceOrStandardInput(const VectorArguments& asked) {
  if (asked.source) return *asked.source;
  if (isatty(STDIN_FILENO) == 0) return "-";
  return absl::InvalidArgumentError("the numbers are needed: give a file, or - to type them");
}

bool IsFileToRead(const std::string& source) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(source, error);
  return source == "-" || (exists(status) && !is_directory(status));
}

absl::StatusOr<NumberColumn> DownloadAs(const DeviceColumn& vector, const std::string& name,
                                        const std::string& type, const Invocation& invocation) {
  HEARTH_CLIENT_LET(stored, vector.Download(invocation.call()));
  const LocalWork converting(invocation);
  absl::StatusOr<NumberColumn> values =
      std::move(stored).As(formats::ElementTypeNamed(type).value_or(vector.type()));
  if (values.ok()) return values;
  return absl::InvalidArgumentError(absl::StrCat("\"", name, "\": ", values.status().message()));
}

absl::StatusOr<DeviceColumn> OpenAsType(const Client& client, const std::string& name,
                                        const std::string& type, const Invocation& invocation) {
  HEARTH_CLIENT_LET(vector, DeviceColumn::Open(client, name, invocation.call()));
  if (type.empty() || type == ElementTypeName(vector.type())) return std::move(vector);
  // The daemon's cast would change a value that does not fit, and not say so.
  HEARTH_CLIENT_LET(values, DownloadAs(vector, name, type, invocation));
  return DeviceColumn::Upload(client, values, invocation.call());
}

// The grammar has checked the name.
Fold FoldNamed(const std::string& name) {
  const std::map<std::string, Fold> folds = {{"sum", Fold::kSum}, {"product", Fold::kProduct},
                                             {"min", Fold::kMin}, {"max", Fold::kMax},
                                             {"and", Fold::kAnd}, {"or", Fold::kOr}};
  return folds.at(name);
}

Json DescribeColumn(ElementType type, uint64_t length) {
  return {{"type", ElementTypeName(type)}, {"length", length}};
}

void AddSummary(const JobSummary& summary, Json& json) {
  json["seconds"] = summary.seconds;
  json["backend"] = summary.backend;
}

// Such input is most likely the output of a command that failed.
bool IsBlank(const formats::ColumnFile& file) { return file.values.size() == 0 && !file.is_npy; }

// Returns the revision. What was made of blank input replaces nothing.
absl::StatusOr<uint64_t> PublishColumn(const DeviceColumn& vector, const std::string& name,
                                       bool from_blank, const CallOptions& call) {
  if (!from_blank) return vector.Publish(name, call);
  absl::StatusOr<uint64_t> revision = vector.Bind(name, Replace::Never(), call);
  if (revision.ok()) Complain("warning: the file has no numbers");
  if (ReasonOf(revision.status()) != Reason::kNameConflict) return revision;
  return absl::InvalidArgumentError(absl::StrCat(
      "the file has no numbers, so \"", name, "\" is left as it is. To empty it, drop it first"));
}

// Gives `work` the command's source, and whether that is blank, on a daemon that has the names that
// the command uses.
absl::StatusOr<JobSummary> RunOnSource(
    Invocation& invocation, const Arguments& arguments,
    absl::FunctionRef<absl::Status(const DeviceColumn&, bool)> work) {
  const VectorArguments& asked = arguments.vector;
  std::string source = asked.source_name.value_or("");
  std::optional<NumberColumn> numbers;
  bool blank = false;
  if (!asked.source_name) {
    HEARTH_CLIENT_LET(given, SourceOrStandardInput(asked));
    source = std::move(given);
    if (IsFileToRead(source)) {
      HEARTH_CLIENT_LET(read, ReadNumbers(invocation, source, asked.type));
      blank = IsBlank(read);
      numbers = std::move(read.values);
    }
  }
  const bool from_file = numbers.has_value();
  if (!from_file || asked.into) invocation.UseNoPrivateDaemon();
  bool connected = false;
  bool opened = false;
  absl::StatusOr<JobSummary> summary =
      RunOnDaemon(invocation, arguments.daemon, [&](const Client& client, ProgressLine& progress) {
        connected = true;
        progress.Watch(Timing("computing"));
        if (from_file && source != "-" &&
            DeviceColumn::Open(client, source, invocation.call()).ok()) {
          Complain(absl::StrCat("warning: reading the file \"", source,
                                "\". For the vector of that name, use --name"));
        }
        HEARTH_CLIENT_LET(values, from_file
                                      ? DeviceColumn::Upload(client, *numbers, invocation.call())
                                      : OpenAsType(client, source, asked.type, invocation));
        opened = true;
        numbers.reset();
        return work(values, blank);
      });
  if (summary.ok() || from_file || asked.source_name || opened) return summary;
  if (ReasonOf(summary.status()) == Reason::kNameNotFound) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", source, "\" is neither a file nor the name of a vector"));
  }
  if (!connected && invocation.flags().server.empty() && absl::IsUnavailable(summary.status())) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no file \"", source,
                     "\". If it is a vector's name: ", summary.status().message()));
  }
  return summary;
}

// Runs a command whose result is a column, and sends that where it was asked for.
absl::StatusOr<Answer> RunForColumn(
    Invocation& invocation, const Arguments& arguments,
    absl::FunctionRef<absl::StatusOr<DeviceColumn>(const DeviceColumn&)> compute) {
  const VectorArguments& asked = arguments.vector;
  HEARTH_CLIENT_LET(output, ColumnOutput::Prepare(invocation, asked));
  Answer answer;
  std::optional<NumberColumn> values;
  const auto work = [&](const DeviceColumn& source, bool blank) -> absl::Status {
    HEARTH_CLIENT_LET(result, compute(source));
    answer.json = DescribeColumn(result.type(), result.size());
    if (asked.into) {
      HEARTH_CLIENT_LET(revision, PublishColumn(result, *asked.into, blank, invocation.call()));
      answer.json["revision"] = revision;
    } else {
      HEARTH_CLIENT_LET(fetched, result.Download(invocation.call()));
      values = std::move(fetched);
    }
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunOnSource(invocation, arguments, work));
  AddSummary(summary, answer.json);
  if (values) HEARTH_CLIENT_TRY(output.Write(*values, invocation, answer));
  return answer;
}

}  // namespace

absl::StatusOr<Answer> VectorPut(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(path, SourceOrStandardInput(arguments.vector));
  HEARTH_CLIENT_LET(file, ReadNumbers(invocation, path, arguments.vector.type));
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(vector, DeviceColumn::Upload(client, file.values, invocation.call()));
  HEARTH_CLIENT_LET(revision,
                    PublishColumn(vector, arguments.name, IsBlank(file), invocation.call()));
  Answer answer{DescribeColumn(vector.type(), vector.size()), ""};
  answer.json["revision"] = revision;
  return answer;
}

absl::StatusOr<Answer> VectorGet(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(output, ColumnOutput::Prepare(invocation, arguments.vector));
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(vector, DeviceColumn::Open(client, arguments.name, invocation.call()));
  HEARTH_CLIENT_LET(values, DownloadAs(vector, arguments.name, arguments.vector.type, invocation));
  Answer answer{DescribeColumn(values.type(), values.size()), ""};
  HEARTH_CLIENT_TRY(output.Write(values, invocation, answer));
  return answer;
}

absl::StatusOr<Answer> VectorSort(Invocation& invocation, const Arguments& arguments) {
  const SortOrder order =
      arguments.vector.descending ? SortOrder::kDescending : SortOrder::kAscending;
  return RunForColumn(
      invocation, arguments, [&](const DeviceColumn& keys) -> absl::StatusOr<DeviceColumn> {
        Program program;
        ResultRef sorted;
        if (keys.type() == ElementType::kU8) {  // The daemon sorts no bytes.
          const ResultRef wide = program.VectorCast(ElementType::kU32, keys.slice());
          sorted =
              program.VectorCast(keys.type(), program.VectorSort(wide, order), Delivery::kResident);
          program.ReturnOnly({sorted});
        } else {
          sorted = program.VectorSort(keys.slice(), order, Delivery::kResident);
        }
        HEARTH_CLIENT_LET(column, keys.client().Run(program, invocation.call()).Resident(sorted));
        return DeviceColumn(keys.client(), column, keys.type());
      });
}

absl::StatusOr<Answer> VectorScan(Invocation& invocation, const Arguments& arguments) {
  const VectorArguments& asked = arguments.vector;
  return RunForColumn(invocation, arguments, [&](const DeviceColumn& values) {
    return ScanExactly(values, FoldNamed(asked.fold),
                       {.exclusive = asked.exclusive, .backward = asked.backward},
                       invocation.call());
  });
}

absl::StatusOr<Answer> VectorReduce(Invocation& invocation, const Arguments& arguments) {
  Answer answer;
  const auto work = [&](const DeviceColumn& values, bool /*blank*/) -> absl::Status {
    HEARTH_CLIENT_LET(total,
                      ReduceExactly(values, FoldNamed(arguments.vector.fold), invocation.call()));
    answer = {DescribeColumn(values.type(), values.size()), total + "\n"};
    answer.json["value"] = Verbatim(NumberAsJson(total));
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunOnSource(invocation, arguments, work));
  AddSummary(summary, answer.json);
  return answer;
}

}  // namespace hearth::cli
