#include "tests/fuzz/rig.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <utility>

#include "server/archive/archive.h"
#include "server/images/plain_stopper.h"
#include "server/rpc/decode.h"
#include "tests/fuzz/target.h"

namespace hearth::fuzz {
namespace {

using server::Clock;

constexpr auto kRigDeadline = std::chrono::milliseconds(300);

class SteadyCaller final : public server::Caller {
 public:
  bool Poll() override { return false; }
  bool HasEnded() override { return false; }
  bool StandAside() override { return true; }
};

template <typename T>
T Sure(absl::StatusOr<T> result) {
  Require(result.ok(), result.status());
  return *std::move(result);
}

server::PlainStopper StopperWithDeadline() {
  return server::PlainStopper([deadline = Clock::now() + kRigDeadline] {
    return Clock::now() < deadline ? absl::OkStatus() : absl::DeadlineExceededError("too slow");
  });
}

bool RanOut(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsResourceExhausted(status);
}

}  // namespace

Rig& Rig::Get(bool tiny) {
  static std::array<Rig*, 2> rigs{};
  if (rigs[tiny] == nullptr) rigs[tiny] = new Rig(tiny);
  return *rigs[tiny];
}

Rig::Rig(bool tiny)
    : device_(Sure(server::Device::Open({.backend = server::BackendChoice::kCpu,
                                         .threads = 1,
                                         .memory_bytes = 16 << 20,
                                         .tiny = tiny,
                                         .idle_nanos = 0}))),
      engine_(*device_, {.limits = {.message_bytes = 256 << 10,
                                    .instructions = 200,
                                    .bdd_variables = 300,
                                    .bdd_build_items = 5000,
                                    .host_bytes = 16 << 20,
                                    .structure_handles = 100,
                                    .names = 20,
                                    .claims = 10},
                         .slow_request = std::chrono::hours(1)}),
      tenant_(Sure(engine_.FindTenant("fuzz"))) {}

void Rig::Begin() {
  v1::OpenLeaseRequest request;
  request.set_duration_millis(600'000);
  lease_ = Sure(engine_.Answer(*tenant_, request)).lease();
}

void Rig::End() {
  v1::CloseLeaseRequest request;
  request.set_lease(std::exchange(lease_, 0));
  Sure(engine_.Answer(*tenant_, request));
  DropNames();
  Require(device_->memory().used() == 0, device_->memory().used());
  for (const server::Budget* budget :
       {&tenant_->host_memory(), &tenant_->handles(), &tenant_->buffers()}) {
    Require(budget->used() == 0, budget->used());
  }
}

void Rig::DropNames() {
  const v1::ListResponse listed = Names();
  v1::Program program;
  for (const v1::NameInfo& name : listed.names()) {
    program.add_instructions()->mutable_drop()->set_name(name.name());
  }
  const v1::Results results = Execute(program.SerializeAsString(), std::chrono::hours(1));
  Require(!results.has_failure(), results.failure().message());
}

v1::Results Rig::Execute(v1::Program program) {
  program.set_lease(lease_);
  return Execute(program.SerializeAsString());
}

v1::Results Rig::Execute(std::string_view request) { return Execute(request, kRigDeadline); }

v1::Results Rig::Execute(std::string_view request, Clock::duration allowed) {
  google::protobuf::io::ArrayInputStream to_check(request.data(), request.size());
  google::protobuf::io::ArrayInputStream to_parse(request.data(), request.size());
  server::Charge charge(tenant_->host_memory());
  SteadyCaller caller;
  server::Origin origin{*tenant_, server::Rights::kWrite, Clock::now(), Clock::now() + allowed,
                        caller};
  v1::Program program;
  PassOnRefusal(Decode(to_check, to_parse, request.size(), engine_.limits(), charge, program),
                program, origin);

  v1::Results results;
  Require(results.ParseFromString(engine_.Execute(program, origin)->bytes));
  const v1::Failure& failure = results.failure();
  Require(!results.has_failure() || (failure.reason() != 0 && !failure.message().empty()),
          failure.message());
  // A retry gets the first reply, whatever it asks.
  if (origin.refusal.ok() && program.sequence() == 0) {
    const int done = results.has_failure() ? failure.instruction() : program.instructions_size();
    const int count = results.results_size();
    const bool guarded = !results.has_failure() && count > 0 && count < done &&
                         program.instructions(count - 1).has_guard();
    Require(count == done || guarded || (results.has_failure() && results.results().empty()),
            failure.message());
  }
  return results;
}

uint64_t Rig::CreateBuffer() {
  const auto buffer = engine_.CreateBuffer(*tenant_, lease_, 4096);
  if (!buffer.ok()) return 0;
  close(buffer->file);
  return buffer->handle;
}

v1::ListResponse Rig::Names() { return Sure(engine_.Answer(*tenant_, v1::ListRequest())); }

absl::StatusOr<std::string> Rig::Save() {
  server::PlainStopper stopper = StopperWithDeadline();
  server::store::StringSink sink;
  absl::Status status = SaveNamespace(engine_, *tenant_, stopper, sink);
  if (!status.ok()) return status;
  return sink.bytes();
}

absl::Status Rig::Load(std::string_view file) {
  server::PlainStopper stopper = StopperWithDeadline();
  server::store::StringSource source(file);
  return LoadNamespace(engine_, *tenant_, stopper, source, /*overwrite=*/false).status();
}

void Rig::CheckRoundTrip() {
  const auto describe = [&] {
    v1::ListResponse listed = Names();
    for (v1::NameInfo& name : *listed.mutable_names()) {
      name.clear_revision();
      name.clear_memory_bytes();
    }
    return listed.DebugString();
  };
  const std::string before = describe();
  if (before.empty()) return;
  const absl::StatusOr<std::string> file = Save();
  if (RanOut(file.status())) return;
  DropNames();
  const absl::Status loaded = Load(Sure(file));
  if (RanOut(loaded)) return;
  Require(loaded.ok(), loaded);
  Require(describe() == before, before);
}

}  // namespace hearth::fuzz
