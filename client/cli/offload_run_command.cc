// `offload run`, which runs a program with a plan's functions redirected.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/failures.h"
#include "client/cli/offload_session.h"
#include "client/cli/output_file.h"
#include "client/offload/offloader.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

struct OffloadOutcome {
  int wait_status = 0;
  // Why the program ran alone, if it did.
  std::string reason;
  std::string backend;
  std::vector<offload::FunctionReport> functions;
};

struct OffloadDaemon {
  Client client;
  ServerInfo info;
};

absl::StatusOr<OffloadDaemon> ConnectWithoutRetries(Invocation& invocation,
                                                    const DaemonFlags& flags) {
  HEARTH_CLIENT_LET(patient, invocation.ConnectOrStart(flags));
  HEARTH_CLIENT_LET(info, patient.Info());
  ClientOptions options = patient.options();
  options.retry_time = absl::ZeroDuration();
  // It must outlast a program that is stopped for a while, along with this process.
  options.lease = ClientOptions().lease;
  HEARTH_CLIENT_LET(client, Client::Connect(options));
  patient.Close();
  return OffloadDaemon{std::move(client), std::move(info)};
}

absl::StatusOr<OffloadOutcome> RunOffloaded(const GlobalFlags& flags, const Arguments& arguments,
                                            const offload::Plan& plan, bool keep_output) {
  // Its own, so that a private daemon has stopped before this process ends as the program did.
  Invocation invocation(flags);
  HEARTH_CLIENT_LET(session, OffloadSession::Prepare(arguments.offload.program));
  OffloadOutcome outcome{.reason = session.obstacle()};
  if (outcome.reason.empty() && plan.functions.empty())
    outcome.reason = "the plan has no functions";
  if (outcome.reason.empty()) {
    const absl::StatusOr<OffloadDaemon> daemon =
        ConnectWithoutRetries(invocation, arguments.daemon);
    HEARTH_CLIENT_TRY(invocation.Check());
    if (absl::IsInvalidArgument(daemon.status())) return daemon.status();
    if (daemon.ok()) {
      offload::Offloader offloader(plan, daemon->client, daemon->info.memory_bytes,
                                   {arguments.offload.always, arguments.offload.ignore_float_flags,
                                    arguments.offload.ignore_store_order});
      offload::Broker broker(offloader);
      HEARTH_CLIENT_LET(status, session.Run(&broker, invocation, keep_output));
      outcome = {status, session.obstacle(), daemon->info.backend};
      if (outcome.reason.empty()) outcome.functions = offloader.Report(broker.board());
      return outcome;
    }
    outcome.reason = Explain(daemon.status());
  }
  HEARTH_CLIENT_LET(status, session.Run(nullptr, invocation, keep_output));
  outcome.wait_status = status;
  return outcome;
}

Json OffloadReport(const OffloadOutcome& outcome) {
  Json functions = Json::array();
  uint64_t offloaded = 0;
  uint64_t declined = 0;
  for (const offload::FunctionReport& function : outcome.functions) {
    Json declines = Json::array();
    for (const auto& [reason, calls] : function.declines) {
      declines.push_back({{"reason", reason}, {"calls", calls}});
    }
    functions.push_back({{"name", function.name},
                         {"object", function.object},
                         {"reason", function.reason},
                         {"offloaded", function.offloaded},
                         {"seconds", absl::ToDoubleSeconds(function.offloaded_time)},
                         {"declined", function.declined()},
                         {"declines", declines}});
    offloaded += function.offloaded;
    declined += function.declined();
  }
  return {{"offloaded", offloaded},
          {"declined", declined},
          {"reason", outcome.reason},
          {"backend", outcome.backend},
          {"functions", functions}};
}

// It leaves out the functions that could not be lifted when they were profiled either.
void SummarizeRun(const offload::Plan& plan, const OffloadOutcome& outcome) {
  bool said = false;
  for (size_t i = 0; i < outcome.functions.size(); ++i) {
    const offload::FunctionReport& function = outcome.functions[i];
    if (function.offloaded + function.declined() != 0) {
      Complain(absl::StrFormat("%s: %d offloaded in %.3f s, %d declined", function.name,
                               function.offloaded, absl::ToDoubleSeconds(function.offloaded_time),
                               function.declined()));
      for (const auto& [reason, calls] : function.declines) {
        Complain(absl::StrCat("  ", calls, ": ", reason));
      }
      said = true;
    } else if (!function.reason.empty() && !plan.functions[i].profile.empty()) {
      Complain(absl::StrCat(function.name, " was not redirected: ", function.reason));
      said = true;
    }
  }
  if (!said && outcome.reason.empty()) Complain("no lifted function was called");
}

}  // namespace

absl::StatusOr<Answer> OffloadRun(Invocation& invocation, const Arguments& arguments) {
  const OffloadArguments& asked = arguments.offload;
  std::optional<OutputFile> report;
  if (asked.report) {
    HEARTH_CLIENT_LET(file, OutputFile::Prepare(*asked.report));
    report = std::move(file);
  }
  HEARTH_CLIENT_LET(plan, ReadOffloadPlan(asked.plan));
  HEARTH_CLIENT_LET(outcome, RunOffloaded(invocation.flags(), arguments, plan,
                                          report && report->is_standard_output()));
  const Json json = OffloadReport(outcome);
  if (invocation.flags().json) {
    PrintOffloadJson(json);
  } else {
    if (!outcome.reason.empty()) Complain("the program ran alone: " + outcome.reason);
    if (!asked.quiet) SummarizeRun(plan, outcome);
  }
  if (report) HEARTH_CLIENT_TRY(report->Write(ToLine(json), invocation));
  offload::EndLike(outcome.wait_status);
}

}  // namespace hearth::cli
