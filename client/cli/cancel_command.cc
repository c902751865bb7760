// `cancel`: stops the jobs that `top` lists.
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/number.h"
#include "client/cpp/failure.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

struct Fate {
  const char* field;
  const char* text;
};
constexpr Fate kJobCancelled = {"cancelled", "is cancelled"};
constexpr Fate kJobNotRunning = {"not_running",
                                 "is not running: it has ended, or is of a namespace "
                                 "that this command does not see"};
constexpr Fate kJobAtomic = {"atomic", "is atomic and has begun, so it runs to its end"};

// Those of the jobs that are running, by namespace.
absl::StatusOr<std::map<std::string, std::set<uint64_t>>> Locate(Invocation& invocation,
                                                                 const std::set<uint64_t>& jobs) {
  HEARTH_CLIENT_LET(client, invocation.Visit());
  HEARTH_CLIENT_LET(namespaces, client.Activity());
  const std::string& only = invocation.flags().namespace_name;
  std::map<std::string, std::set<uint64_t>> places;
  for (const NamespaceActivity& space : namespaces) {
    if (!only.empty() && space.name != only) continue;
    for (const JobInfo& job : space.jobs) {
      if (jobs.contains(job.id)) places[space.name].insert(job.id);
    }
  }
  return places;
}

absl::StatusOr<const Fate*> CancelOne(const Client& client, uint64_t job) {
  const absl::Status status = client.CancelJob(job);
  if (status.ok()) return &kJobCancelled;
  if (ReasonOf(status) == Reason::kNameNotFound) return &kJobNotRunning;
  if (ReasonOf(status) == Reason::kInvalidArgument) return &kJobAtomic;
  return internal::WhileDoing(absl::StrCat("cancelling job ", job), status);
}

}  // namespace

absl::StatusOr<Answer> CancelJobs(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(asked, ParseArguments<uint64_t>("job", arguments.numbers));
  const std::set<uint64_t> jobs(asked.begin(), asked.end());
  HEARTH_CLIENT_LET(places, Locate(invocation, jobs));
  std::map<uint64_t, const Fate*> fates;
  for (const uint64_t job : jobs) fates[job] = &kJobNotRunning;
  for (const auto& [namespace_name, running] : places) {
    HEARTH_CLIENT_LET(client, invocation.Visit(namespace_name));
    for (const uint64_t job : running) {
      HEARTH_CLIENT_LET(fate, CancelOne(client, job));
      fates[job] = fate;
    }
  }

  Answer answer;
  for (const Fate& fate : {kJobCancelled, kJobNotRunning, kJobAtomic}) {
    answer.json[fate.field] = Json::array();
  }
  for (const auto& [job, fate] : fates) {
    answer.json[fate->field].push_back(job);
    absl::StrAppend(&answer.text, "job ", job, " ", fate->text, "\n");
    answer.yes &= fate == &kJobCancelled;
  }
  return answer;
}

}  // namespace hearth::cli
