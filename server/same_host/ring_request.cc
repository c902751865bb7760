#include "server/same_host/ring_request.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <utility>
#include <vector>

#include "server/access/gate.h"
#include "server/engine/engine.h"
#include "server/rpc/decode.h"
#include "server/same_host/fiber.h"
#include "server/same_host/quick_program.h"
#include "server/same_host/ring_client.h"

namespace hearth::server {

RingRequest::RingRequest(std::shared_ptr<RingClient> client, uint32_t slot, uint32_t bytes,
                         Clock::time_point arrived)
    : client_(std::move(client)),
      slot_(slot),
      bytes_(bytes),
      arrived_(arrived),
      charge_(client_->tenant().host_memory()),
      arena_(first_block_.data(), first_block_.size()),
      program_(*google::protobuf::Arena::CreateMessage<v1::Program>(&arena_)) {}

bool RingRequest::ReadIfQuick() {
  if (bytes_ > kMostQuickBytes) return false;
  std::array<uint8_t, kMostQuickBytes> copy;
  Read(std::span(copy).first(bytes_));
  return !report_->status.ok() || IsQuick(program_);
}

void RingRequest::Read(std::span<uint8_t> copy) {
  client_->ring().CopyRequest(slot_, copy);
  google::protobuf::io::ArrayInputStream to_check(copy.data(), static_cast<int>(copy.size()));
  google::protobuf::io::ArrayInputStream to_parse(copy.data(), static_cast<int>(copy.size()));
  report_ = Decode(to_check, to_parse, copy.size(), client_->engine().limits(), charge_, program_);
}

void RingRequest::Run(Fiber* fiber) {
  fiber_ = fiber;
  if (!report_) {
    std::vector<uint8_t> copy(bytes_);
    Read(copy);
  }
  Engine& engine = client_->engine();
  std::shared_ptr<const Reply> reply;
  if (const absl::StatusOr<Rights> rights = client_->rights(); rights.ok()) {
    rights_ = *rights;
    Origin origin{client_->tenant(), rights_, arrived_, Clock::time_point::max(), *this};
    PassOnRefusal(*report_, program_, origin);
    reply = engine.Execute(program_, origin);
  } else {
    // Not by way of the engine, which would renew the lease and repeat a kept reply.
    LogRefusal(rights.status(), RingClient::kPeer);
    v1::Results results;
    *results.mutable_failure() = ToFailure(rights.status(), std::nullopt);
    engine.metrics().RecordError(results.failure().reason());
    reply = std::make_shared<Reply>(
        Reply{results.SerializeAsString(), Charge(client_->tenant().host_memory())});
  }
  client_->ring().Answer(slot_, std::move(reply), report_->tag);
}

bool RingRequest::Poll() {
  if (client_->ended() || client_->ring().IsAbandoned(slot_)) return true;
  const absl::StatusOr<Rights> held = client_->rights();
  return !held.ok() || *held < rights_;
}

void RingRequest::Yield() {
  if (fiber_ != nullptr) fiber_->Suspend(nullptr);
}

void RingRequest::YieldUntil(const std::atomic<bool>& ready) {
  if (fiber_ != nullptr) fiber_->Suspend(&ready);
}

bool RingRequest::HasEnded() { return Poll() || client_->HasHungUp(); }

// A fiber is in no one's way.
bool RingRequest::StandAside() {
  if (fiber_ == nullptr) stands_aside_ = client_->backlog().StandAside();
  return fiber_ != nullptr || stands_aside_;
}

}  // namespace hearth::server
