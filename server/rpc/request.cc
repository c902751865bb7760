#include "server/rpc/request.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <memory>
#include <string>
#include <utility>

namespace hearth::server {
namespace {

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

ProgramRequest::ProgramRequest(Engine& engine, CallState& call, Rights rights,
                               grpc::ByteBuffer& encoding)
    : engine_(engine),
      call_(call),
      rights_(rights),
      charge_(call.tenant().host_memory()),
      arena_(first_block_.data(), first_block_.size()),
      program_(*google::protobuf::Arena::CreateMessage<v1::Program>(&arena_)),
      report_(Decode(encoding, engine.limits(), charge_, program_)) {}

grpc::ByteBuffer ProgramRequest::Execute(Turn* turn) {
  turn_ = turn;
  Origin origin{call_.tenant(), rights_, arrived_, call_.deadline(), *this};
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
  return call_.Ended(now) || call_.HasLost(rights_);
}

bool ProgramRequest::HasEnded() {
  return call_.Ended(Clock::now(), /*afresh=*/true) || call_.HasLost(rights_);
}

}  // namespace hearth::server
