#include "server/same_host/express_lane.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "server/engine/engine.h"
#include "server/engine/single_batch.h"
#include "server/same_host/fiber.h"
#include "server/same_host/fiber_set.h"
#include "server/same_host/ring_client.h"

namespace hearth::server {
namespace {

// A batch grows while an earlier one has its structure, for up to a few jobs' time.
constexpr auto kLongestGathering = std::chrono::microseconds(100);
// Then its singles go alone, and so can be listed, cancelled and timed out.
constexpr auto kLongestWaitInLine = std::chrono::milliseconds(5);
// Each keeps about 100 KB.
constexpr size_t kMostBatches = 64;

}  // namespace

class ExpressLane::Batch final : public FiberTask, private Waiter {
 public:
  explicit Batch(Engine& engine) : singles(engine) {}

  bool full() const { return postings.size() == SingleBatch::kMostSingles; }

  void Run(Fiber& fiber) override {
    fiber_ = &fiber;
    singles.Execute(postings.front().arrived, *this);
    for (size_t i = 0; i < postings.size(); ++i) {
      if (!singles.reply(i)) continue;
      postings[i].client->ring().AnswerUnannounced(postings[i].slot, singles.reply(i)->bytes());
    }
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (size_t i = 0; i < postings.size(); ++i) {
      if (!singles.reply(i)) continue;
      postings[i].client->ring().Announce(postings[i].slot);
      postings[i].client.reset();
    }
    singles.Clear();
    ended = true;
  }

  const Structure* structure = nullptr;
  SingleBatch singles;
  // Once it has ended, those that have been answered have no client.
  std::vector<Posting> postings;
  bool ended = false;

 private:
  bool Poll() override { return Clock::now() - postings.front().arrived > kLongestWaitInLine; }
  bool shares_thread() const override { return true; }
  void Yield() override { fiber_->Suspend(nullptr); }
  void YieldUntil(const std::atomic<bool>& ready) override { fiber_->Suspend(&ready); }

  Fiber* fiber_ = nullptr;
};

ExpressLane::ExpressLane(FiberSet& fibers) : fibers_(fibers) {}
ExpressLane::~ExpressLane() = default;

bool ExpressLane::Take(Posting& posting) {
  if (posting.bytes > kMostSingleBytes || waiting_.size() + sent_.size() >= kMostBatches) {
    return false;
  }
  const RingClient& client = *posting.client;
  std::array<uint8_t, kMostSingleBytes> room;
  const std::span encoding = std::span(room).first(posting.bytes);
  client.ring().CopyRequest(posting.slot, encoding);
  const std::optional<Single> single = ParseSingle(encoding);
  if (!single || client.ring().IsAbandoned(posting.slot)) return false;
  const absl::StatusOr<Rights> rights = client.rights();
  if (!rights.ok()) return false;

  if (lease_ == nullptr || lease_id_ != single->lease || &lease_->tenant() != &client.tenant()) {
    lease_ = client.engine().UseLease(client.tenant(), single->lease).value_or(nullptr);
    lease_id_ = single->lease;
    if (lease_ == nullptr) return false;
  }
  absl::StatusOr<std::shared_ptr<Access>> access = lease_->Find(single->structure);
  if (!access.ok()) return false;
  Batch& batch = BatchFor(*(*access)->structure(), posting);
  if (!batch.singles.Add(*single, *rights, lease_, *std::move(access))) {
    if (batch.postings.empty()) {
      spare_.push_back(std::move(waiting_.back()));
      waiting_.pop_back();
    }
    return false;
  }
  batch.postings.push_back(std::move(posting));
  return true;
}

ExpressLane::Batch& ExpressLane::BatchFor(const Structure& structure, const Posting& first) {
  for (const std::unique_ptr<Batch>& batch : waiting_) {
    if (batch->structure == &structure && !batch->full()) return *batch;
  }
  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>(first.client->engine()));
  Batch& batch = *waiting_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  batch.structure = &structure;
  return batch;
}

bool ExpressLane::IsDue(const Batch& batch, Clock::time_point now) const {
  return batch.full() || now - batch.postings.front().arrived > kLongestGathering ||
         std::ranges::none_of(sent_, [&](const std::unique_ptr<Batch>& earlier) {
           return earlier->structure == batch.structure;
         });
}

bool ExpressLane::Dispatch(Clock::time_point now, absl::FunctionRef<void(Posting)> run_alone) {
  lease_.reset();
  bool worked = false;
  for (std::unique_ptr<Batch>& batch : sent_) {
    if (!std::exchange(batch->ended, false)) continue;
    for (Posting& posting : batch->postings) {
      if (posting.client != nullptr) run_alone(std::move(posting));
    }
    batch->postings.clear();
    spare_.push_back(std::move(batch));
    worked = true;
  }
  std::erase(sent_, nullptr);
  for (std::unique_ptr<Batch>& batch : waiting_) {
    if (!IsDue(*batch, now)) continue;
    if (!fibers_.Start(*batch, now)) {
      batch->singles.Clear();
      batch->ended = true;
    }
    sent_.push_back(std::move(batch));
    worked = true;
  }
  std::erase(waiting_, nullptr);
  return worked;
}

}  // namespace hearth::server
