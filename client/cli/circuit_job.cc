#include "client/cli/circuit_job.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/formula.h"
#include "client/formats/order_file.h"
#include "client/formats/read.h"
#include "client/formats/structural_order.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using logic::Stage;

absl::Status CheckSources(const CircuitArguments& arguments, size_t count) {
  const size_t given = arguments.files.size() + arguments.formulas.size();
  if (given != count) {
    return absl::InvalidArgumentError(absl::StrCat(
        count == 1 ? "one circuit is needed, as a file" : "two circuits are needed, each a file",
        " or with --formula, but ", given, given == 1 ? " is" : " are", " given"));
  }
  if (std::ranges::count(arguments.files, "-") + (arguments.order == "-") > 1) {
    return absl::InvalidArgumentError("standard input can be read only once");
  }
  return absl::OkStatus();
}

bool IsAbsent(const std::string& path) {
  std::error_code error;
  return path != "-" && !std::filesystem::exists(path, error);
}

absl::Status CheckNotFormula(const std::string& file) {
  if (file.find_first_of("&|^!()") == std::string::npos || !IsAbsent(file)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(file, ": no such file. If it is a formula, put --formula before it"));
}

absl::Status WithAdvice(const absl::Status& status, const CircuitArguments& arguments,
                        bool has_manager) {
  // On a large card a manager runs out of numbers for its nodes first. The limit on variables is
  // met before there is a manager, and that on a message by no instruction.
  const bool too_many_nodes =
      ReasonOf(status) == Reason::kLimitExceeded && has_manager && InstructionOf(status);
  if (ReasonOf(status) != Reason::kOutOfMemory && !too_many_nodes) return status;
  std::vector<absl::string_view> flags;
  if (arguments.order != "auto") flags.emplace_back("--order auto");
  if (!arguments.reorder) flags.emplace_back("--reorder");
  return absl::ResourceExhaustedError(
      absl::StrCat(status.message(), flags.empty() ? "" : ". Try ", absl::StrJoin(flags, " and ")));
}

std::string Describe(Stage stage, uint64_t step, const ProgressReport& report) {
  const auto done = [&](const char* what) {
    return report.total == 0 ? "" : absl::StrCat(" ", report.done, "/", report.total, " ", what);
  };
  switch (stage) {
    case Stage::kBuilding:
      return "building" + done("gates");
    case Stage::kSifting:
      return "sifting" + done("variables");
    case Stage::kClustering:
      return "clustering";
    case Stage::kExploring:
      return absl::StrCat("step ", step);
    case Stage::kTracing:
      return absl::StrCat("tracing back to step ", step);
  }
  return "";
}

ProgressLine::Describer Watching(const BddManager& manager, Stage stage, uint64_t step) {
  return [=]() -> absl::StatusOr<std::string> {
    HEARTH_CLIENT_LET(report, manager.Progress());
    return absl::StrCat(Describe(stage, step, report), ", ",
                        report.nodes == 0 ? "" : absl::StrCat(report.nodes, " nodes, "),
                        FormatBytes(report.memory_bytes));
  };
}

}  // namespace

absl::StatusOr<std::vector<formats::Netlist>> ReadCircuits(const Invocation& invocation,
                                                           const CircuitArguments& arguments,
                                                           size_t count) {
  HEARTH_CLIENT_TRY(CheckSources(arguments, count));
  std::optional<formats::Format> format;
  if (!arguments.format.empty()) {
    HEARTH_CLIENT_LET(named, formats::FormatNamed(arguments.format));
    format = named;
  }
  const LocalWork reading(invocation);
  std::vector<formats::Netlist> circuits;
  for (const std::string& file : arguments.files) {
    HEARTH_CLIENT_TRY(CheckNotFormula(file));
    HEARTH_CLIENT_LET(netlist, formats::ReadNetlist(file, format));
    circuits.push_back(std::move(netlist));
  }
  for (const std::string& formula : arguments.formulas) {
    HEARTH_CLIENT_LET(netlist, formats::ParseFormula(formula));
    circuits.push_back(std::move(netlist));
  }
  return circuits;
}

absl::StatusOr<logic::Ordering> ChooseOrdering(const Invocation& invocation,
                                               const CircuitArguments& arguments,
                                               const formats::Netlist& netlist) {
  const LocalWork choosing(invocation);
  logic::Ordering ordering{.sift = arguments.reorder};
  if (arguments.order == "auto") {
    ordering.variables = formats::StructuralOrder(netlist);
  } else if (arguments.order != "declared") {
    if (IsAbsent(arguments.order)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--order takes declared, auto or a file, and there is no file \"",
                       arguments.order, "\""));
    }
    HEARTH_CLIENT_LET(variables, formats::ReadOrder(arguments.order, netlist));
    ordering.variables = std::move(variables);
  }
  return ordering;
}

absl::StatusOr<JobSummary> RunJob(
    Invocation& invocation, const Arguments& arguments,
    absl::FunctionRef<absl::Status(const Client& client, const logic::Job& job)> work) {
  return RunOnDaemon(invocation, arguments.daemon,
                     [&](const Client& client, ProgressLine& progress) {
                       bool has_manager = false;
                       const logic::Job job(invocation.call(), [&](const auto&... report) {
                         has_manager = true;
                         progress.Watch(Watching(report...));
                       });
                       const absl::Status status = work(client, job);
                       return WithAdvice(status, arguments.circuit, has_manager);
                     });
}

}  // namespace hearth::cli
