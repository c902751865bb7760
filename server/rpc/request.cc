#include "server/rpc/request.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <utility>

namespace hearth::server {
namespace {

constexpr char kNamespaceHeader[] = "hearth-namespace";
constexpr auto kAskPeriod = std::chrono::milliseconds(5);
constexpr auto kSlowProgram = std::chrono::microseconds(200);
// A reply up to this size is copied, which is quicker than sharing it.
constexpr size_t kCopiedBytes = 4096;

// The tag follows the kept reply as one more field, since a retry may have another.
grpc::ByteBuffer Encode(std::shared_ptr<const Reply> reply, uint64_t tag) {
  v1::Results tail;
  tail.set_tag(tag);
  if (reply->bytes.size() <= kCopiedBytes) {
    std::string bytes = reply->bytes;
    tail.AppendToString(&bytes);
    const grpc::Slice slice(bytes);
    return {&slice, 1};
  }
  using Holder = std::shared_ptr<const Reply>;
  const std::string& bytes = reply->bytes;
  const std::array slices{
      grpc::Slice(
          const_cast<char*>(bytes.data()), bytes.size(),
          [](void* holder) { delete static_cast<Holder*>(holder); }, new Holder(std::move(reply))),
      grpc::Slice(tail.SerializeAsString())};
  return {slices.data(), slices.size()};
}

}  // namespace

CallState::CallState(grpc::ServerContext& context, Engine& engine, Budget& calls)
    : context_(context), charge_(calls), asked_(Clock::now()) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::years(1)) deadline_ = asked_ + left;

  std::string space = "default";
  const auto& headers = context.client_metadata();
  if (const auto header = headers.find(kNamespaceHeader); header != headers.end()) {
    space.assign(header->second.data(), header->second.size());
  }
  if (headers.count(kNamespaceHeader) > 1) {
    status_ = Error(v1::REASON_INVALID_ARGUMENT, "the call has more than one ", kNamespaceHeader);
  } else if (!charge_.Add(1)) {
    status_ = Error(v1::REASON_OVERLOADED, calls.limit(), " calls are in progress (limit calls)");
  } else if (auto tenant = engine.FindTenant(space); tenant.ok()) {
    tenant_ = *std::move(tenant);
  } else {
    status_ = tenant.status();
  }
}

bool CallState::Ended(Clock::time_point now, bool afresh) {
  const std::lock_guard lock(mutex_);
  if (!ended_ && (afresh || now - asked_ > kAskPeriod)) {
    asked_ = now;
    ended_ = context_.IsCancelled();
  }
  return ended_;
}

WireReport Decode(grpc::ByteBuffer& encoding, const Limits& limits, Charge& charge,
                  google::protobuf::Message& request) {
  if (!encoding.Valid())
    return {.status = Error(v1::REASON_INVALID_ARGUMENT, "there is no request")};
  WireReport report = [&] {
    grpc::ProtoBufferReader reader(&encoding);
    return CheckWire(reader, *request.GetDescriptor());
  }();
  if (encoding.Length() > limits.message_bytes) {
    report.status.Update(Error(v1::REASON_LIMIT_EXCEEDED, "the request has ", encoding.Length(),
                               " bytes, over the limit of ", limits.message_bytes,
                               " (message_bytes); stage large columns in vectors"));
  }
  if (report.instructions > limits.instructions) {
    report.status.Update(Error(v1::REASON_LIMIT_EXCEEDED, "a program has at most ",
                               limits.instructions, " instructions (limit instructions)"));
  }
  if (report.status.ok() && !charge.Add(report.host_bytes)) {
    report.status = HostMemoryError(charge.budget());
  }
  if (report.status.ok()) {
    grpc::ProtoBufferReader reader(&encoding);
    if (!request.ParseFromZeroCopyStream(&reader)) {
      report.status = Error(v1::REASON_INVALID_ARGUMENT,
                            "the request cannot be parsed, or has text that is not UTF-8");
    }
  }
  encoding.Clear();
  return report;
}

ProgramRequest::ProgramRequest(Engine& engine, CallState& call, grpc::ByteBuffer& encoding)
    : engine_(engine),
      call_(call),
      charge_(call.tenant().host_memory()),
      arena_(first_block_.data(), first_block_.size()),
      program_(*google::protobuf::Arena::CreateMessage<v1::Program>(&arena_)),
      report_(Decode(encoding, engine.limits(), charge_, program_)) {}

grpc::ByteBuffer ProgramRequest::Execute(Turn* turn) {
  turn_ = turn;
  Origin origin{call_.tenant(), Rights::kWrite, arrived_, call_.deadline(), *this};
  if (turn != nullptr) origin.await_turn = [turn](Waiter& waiter) { return turn->Await(waiter); };
  if (!report_.status.ok()) {
    // It may be a retry of a program that has run, which must not be told that it was refused.
    program_.Clear();
    program_.set_lease(report_.lease);
    program_.set_sequence(report_.sequence);
    origin.refusal = report_.status;
    origin.faulty_instruction = report_.faulty_instruction;
  }
  return Encode(engine_.Execute(program_, origin), report_.tag);
}

bool ProgramRequest::Poll() {
  const Clock::time_point now = Clock::now();
  if (now - arrived_ < kSlowProgram) return false;
  if (turn_ != nullptr) turn_->NoteSlow();
  return call_.Ended(now);
}

}  // namespace hearth::server
