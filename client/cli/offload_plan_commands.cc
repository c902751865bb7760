// `offload profile`, which writes a plan, and `offload explain`, which shows one.
#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/offload_session.h"
#include "client/cli/output_file.h"
#include "client/offload/profiler.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Lifts a plan's functions again, from their files as those are now.
class PlanLifter {
 public:
  absl::StatusOr<std::shared_ptr<const offload::Routine>> Lift(
      const offload::PlannedFunction& planned) {
    auto [object, is_new] = objects_.try_emplace(planned.object);
    if (is_new) object->second = offload::ObjectFile::Open(planned.object);
    if (!object->second.ok()) return object->second.status();
    return offload::Routine::Lift(**object->second, planned);
  }

 private:
  std::map<std::string, absl::StatusOr<std::unique_ptr<offload::ObjectFile>>> objects_;
};

void ExplainFunction(const offload::PlannedFunction& planned, PlanLifter& lifter, Answer& answer) {
  const absl::StatusOr<std::shared_ptr<const offload::Routine>> routine = lifter.Lift(planned);
  const std::string reason(routine.status().message());
  const std::vector<std::string> outline =
      routine.ok() ? (*routine)->lifted.outline : std::vector<std::string>();
  const auto add_line = [&](const std::string& line) {
    absl::StrAppend(&answer.text, Printable(line), "\n");
  };
  add_line(absl::StrFormat("%s in %s, %.3f s: %s", planned.name, planned.object, planned.seconds,
                           routine.ok() ? "lifted" : "not lifted"));
  if (!routine.ok()) add_line("  " + reason);
  for (const std::string& line : outline) add_line("  " + line);
  for (const offload::CallProfile& calls : planned.profile) {
    std::string line =
        absl::StrFormat("  %d %s of about %.2g steps, first with", calls.calls,
                        calls.calls == 1 ? "call" : "calls", static_cast<double>(calls.work));
    for (const auto& [name, bits] : calls.arguments)
      absl::StrAppendFormat(&line, " %s=%#x", name, bits);
    add_line(line);
    if (!calls.declined.empty()) add_line("    which would be declined: " + calls.declined);
  }
  answer.json["functions"].push_back({{"name", planned.name},
                                      {"lifted", routine.ok()},
                                      {"reason", reason},
                                      {"object", planned.object},
                                      {"seconds", planned.seconds},
                                      {"outline", outline}});
}

Answer ExplainPlan(offload::Plan plan) {
  std::ranges::stable_sort(plan.functions, std::greater(), &offload::PlannedFunction::seconds);
  Answer answer{.json = {{"functions", Json::array()}}};
  PlanLifter lifter;
  for (const offload::PlannedFunction& planned : plan.functions) {
    ExplainFunction(planned, lifter, answer);
  }
  if (plan.functions.empty()) answer.text = "The plan has no functions.\n";
  return answer;
}

void SummarizeProfile(const offload::Plan& plan, const std::string& path, bool as_json) {
  const Json json = ExplainPlan(plan).json;
  if (as_json) return PrintOffloadJson(json);
  const auto lifted =
      std::count_if(json["functions"].begin(), json["functions"].end(),
                    [](const Json& function) { return function["lifted"] == true; });
  Complain(absl::StrCat("wrote ", path, ". Hot functions: ", plan.functions.size(),
                        ", lifted: ", lifted, ". See `hearth offload explain`"));
}

}  // namespace

absl::StatusOr<Answer> OffloadProfile(Invocation& invocation, const Arguments& arguments) {
  const OffloadArguments& asked = arguments.offload;
  HEARTH_CLIENT_LET(file, OutputFile::Prepare(asked.plan));
  HEARTH_CLIENT_LET(session, OffloadSession::Prepare(asked.program));
  if (offload::IsScript(session.path()) && !invocation.flags().json) {
    Complain(session.path() + " is a script, so its interpreter and what that starts are profiled");
  }
  offload::Profiler profiler;
  offload::Broker broker(profiler);
  HEARTH_CLIENT_LET(status, session.Run(&broker, invocation, file.is_standard_output()));
  offload::Plan plan{.program = session.path()};
  if (session.obstacle().empty()) {
    plan.functions = profiler.HotFunctions(broker);
  } else {
    Complain(session.obstacle() + ", so nothing was profiled");
  }
  HEARTH_CLIENT_TRY(file.Write(plan.ToText(), invocation));
  SummarizeProfile(plan, asked.plan, invocation.flags().json);
  offload::EndLike(status);
}

absl::StatusOr<Answer> OffloadExplain(Invocation& invocation, const Arguments& arguments) {
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(plan, ReadOffloadPlan(arguments.offload.plan));
  return ExplainPlan(std::move(plan));
}

}  // namespace hearth::cli
