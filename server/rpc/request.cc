#include "server/rpc/request.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <memory>
#include <string>
#include <utility>

#include "server/rpc/decode.h"

namespace hearth::server {
namespace {

constexpr auto kSlowProgram = std::chrono::microseconds(200);
// A reply up to this size is copied, which is quicker than sharing it.
constexpr size_t kCopiedBytes = 4096;

grpc::ByteBuffer Encode(std::shared_ptr<const Reply> reply, uint64_t tag) {
  if (reply->bytes.size() <= kCopiedBytes) {
    const grpc::Slice slice(reply->bytes + TagField(tag));
    return {&slice, 1};
  }
  using Holder = std::shared_ptr<const Reply>;
  const std::string& bytes = reply->bytes;
  const std::array slices{
      grpc::Slice(
          const_cast<char*>(bytes.data()), bytes.size(),
          [](void* holder) { delete static_cast<Holder*>(holder); }, new Holder(std::move(reply))),
      grpc::Slice(TagField(tag))};
  return {slices.data(), slices.size()};
}

}  // namespace

WireReport Decode(grpc::ByteBuffer& encoding, const Limits& limits, Charge& charge,
                  google::protobuf::Message& request) {
  if (!encoding.Valid())
    return {.status = Error(v1::REASON_INVALID_ARGUMENT, "there is no request")};
  WireReport report = [&] {
    grpc::ProtoBufferReader to_check(&encoding);
    grpc::ProtoBufferReader to_parse(&encoding);
    return Decode(to_check, to_parse, encoding.Length(), limits, charge, request);
  }();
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
  PassOnRefusal(report_, program_, origin);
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
