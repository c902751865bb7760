#include <hearth/client.h>

#include "client/cpp/archive.h"
#include "client/cpp/call.h"
#include "client/cpp/connect_options.h"
#include "client/cpp/draft.h"
#include "client/cpp/failure.h"
#include "client/cpp/session.h"
#include "client/cpp/wire.h"
#include "hearth/v1/service.pb.h"

namespace hearth {
namespace {

using internal::CallBudget;

NamespaceActivity DecodeActivity(const v1::NamespaceActivity& wire) {
  NamespaceActivity activity{.name = wire.name(),
                             .programs = wire.programs(),
                             .instructions = wire.instructions(),
                             .rows = wire.rows(),
                             .running_time = absl::Nanoseconds(wire.running_nanos()),
                             .memory_bytes = wire.memory_bytes(),
                             .handles = wire.handles(),
                             .queued_bytes = wire.queued_bytes(),
                             .buffer_bytes = wire.buffer_bytes(),
                             .jobs = {}};
  for (const v1::Job& job : wire.jobs()) {
    activity.jobs.push_back({.id = job.id(),
                             .age = absl::Microseconds(job.age_micros()),
                             .instruction = job.instruction(),
                             .operation = job.operation(),
                             .instructions = job.instructions(),
                             .atomic = job.atomic()});
  }
  return activity;
}

}  // namespace

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  HEARTH_CLIENT_LET(resolved, internal::ResolveOptions(options));
  HEARTH_CLIENT_LET(session, internal::Session::Open(resolved));
  return Client(std::move(session));
}

Results Client::Run(Program& program, const CallOptions& call) const {
  return internal::Call::Run(*this, *program.draft_, CallBudget(call));
}

PendingResults Client::Start(Program program, const CallOptions& call) const {
  return PendingResults(internal::Call::Start(*this, std::move(program.draft_), CallBudget(call)));
}

absl::StatusOr<v1::Results> Client::RunRaw(v1::Program program, const CallOptions& call) const {
  v1::Results reply;
  HEARTH_CLIENT_TRY(internal::Call::RunRaw(*this, program, reply, CallBudget(call)));
  return reply;
}

absl::StatusOr<ServerInfo> Client::Info() const {
  v1::InfoResponse info;
  HEARTH_CLIENT_TRY(session_->Query("Info", v1::InfoRequest(), info));
  return ServerInfo{.version = info.version(),
                    .boot_id = info.boot_id(),
                    .backend = info.backend(),
                    .backend_detail = info.backend_detail(),
                    .instructions = {info.instructions().begin(), info.instructions().end()},
                    .limits = {info.limits().begin(), info.limits().end()},
                    .memory_bytes = info.memory_bytes(),
                    .memory_used_bytes = info.memory_used_bytes(),
                    .durability = info.durability(),
                    .quotas = {info.quotas().begin(), info.quotas().end()}};
}

absl::StatusOr<std::vector<NameInfo>> Client::List(std::string_view prefix) const {
  HEARTH_CLIENT_TRY(internal::CheckName(prefix));
  v1::ListRequest request;
  request.set_prefix(std::string(prefix));
  std::vector<NameInfo> names;
  while (true) {
    v1::ListResponse page;
    HEARTH_CLIENT_TRY(session_->Query("List", request, page));
    for (const v1::NameInfo& name : page.names()) names.push_back(internal::DecodeName(name));
    if (!page.more() || page.names().empty()) return names;
    request.set_after(names.back().name);
  }
}

absl::Status Client::Drop(std::string_view name, const CallOptions& call) const {
  Program program;
  program.Drop(name);
  return Run(program, call).status();
}

absl::StatusOr<std::vector<NamespaceActivity>> Client::Activity() const {
  v1::ActivityResponse response;
  HEARTH_CLIENT_TRY(session_->Query("Activity", v1::ActivityRequest(), response));
  std::vector<NamespaceActivity> namespaces;
  for (const auto& each : response.namespaces()) namespaces.push_back(DecodeActivity(each));
  return namespaces;
}

absl::Status Client::CancelJob(uint64_t id) const {
  // The daemon would take the request for one that gives a lease.
  if (id == 0) return internal::FailArgument("a job's id is never 0");
  v1::CancelRequest request;
  request.set_job(id);
  v1::CancelResponse response;
  return session_->Query("Cancel", request, response);
}

absl::Status Client::Save(const Sink& sink, const CallOptions& call) const {
  HEARTH_CLIENT_TRY(session_->CheckUsable());
  return internal::SaveNamespace(session_->endpoint(), sink, CallBudget(call));
}

absl::StatusOr<uint64_t> Client::Load(const Source& source, bool overwrite,
                                      const CallOptions& call) const {
  HEARTH_CLIENT_TRY(session_->CheckUsable());
  return internal::LoadNamespace(session_->endpoint(), source, overwrite, CallBudget(call));
}

absl::Status Client::FlushReleases(const CallOptions& call) const {
  return session_->FlushReleases(CallBudget(call));
}

void Client::Close() const { session_->Close(); }

const ClientOptions& Client::options() const { return session_->options(); }

}  // namespace hearth
