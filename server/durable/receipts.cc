#include "server/durable/receipts.h"

#include <algorithm>
#include <chrono>

#include "server/engine/error.h"
#include "server/engine/loops.h"

namespace hearth::server::durable {
namespace {

constexpr uint64_t kLeastRecallMillis = 10 * 60 * 1000;
constexpr uint64_t kMostRecallMillis = 24 * 60 * 60 * 1000;
constexpr size_t kReceiptsLeftUnpruned = 1024;

}  // namespace

uint64_t Receipts::Log(std::span<const Shared> receipts, absl::FunctionRef<uint64_t()> append) {
  if (receipts.empty()) return append();
  const std::lock_guard lock(mutex_);
  if (current_.size() >= prune_at_) {
    std::erase_if(current_, [](const auto& receipt) { return receipt.expired(); });
    prune_at_ = 2 * current_.size() + kReceiptsLeftUnpruned;
  }
  current_.insert(current_.end(), receipts.begin(), receipts.end());
  return append();
}

std::vector<Receipts::Shared> Receipts::All() const {
  std::vector<Shared> all;
  const std::scoped_lock lock(mutex_, earlier_mutex_);
  for (const auto& [key, lease] : earlier_) {
    for (const auto& [place, receipt] : lease.receipts) all.push_back(receipt);
  }
  for (const std::weak_ptr<const Receipt>& receipt : current_) {
    if (Shared kept = receipt.lock()) all.push_back(std::move(kept));
  }
  return all;
}

absl::Status Receipts::Restore(records::Receipt receipt) {
  if (!v1::Result().ParseFromString(receipt.result())) {
    return absl::DataLossError("a receipt's result cannot be decoded");
  }
  const std::lock_guard lock(earlier_mutex_);
  EarlierLease& lease = earlier_[{receipt.space(), receipt.lease()}];
  lease.kept_for = std::chrono::milliseconds(
      std::clamp<uint64_t>(receipt.lease_millis(), kLeastRecallMillis, kMostRecallMillis));
  lease.received_through = std::max(lease.received_through, receipt.received_through());
  const std::pair place(receipt.sequence(), receipt.instruction());
  lease.receipts[place] = std::make_shared<Receipt>(Receipt{std::move(receipt)});
  lease.receipts.erase(lease.receipts.begin(),
                       lease.receipts.upper_bound({lease.received_through, UINT32_MAX}));
  return absl::OkStatus();
}

void Receipts::StartClock() {
  const std::lock_guard lock(earlier_mutex_);
  started_ = Clock::now();
}

void Receipts::ForgetExpired() {
  const std::lock_guard lock(earlier_mutex_);
  const Clock::duration age = Clock::now() - started_;
  std::erase_if(earlier_, [&](const auto& entry) { return entry.second.kept_for < age; });
}

std::optional<v1::Results> Receipts::Recall(const std::string& space,
                                            const v1::Program& program) const {
  const std::lock_guard lock(earlier_mutex_);
  const auto lease = earlier_.find({space, program.lease()});
  if (lease == earlier_.end()) return std::nullopt;
  const auto& receipts = lease->second.receipts;
  const auto first = receipts.lower_bound({program.sequence(), 0});
  const auto end = receipts.lower_bound(
      {program.sequence(), static_cast<uint32_t>(program.instructions_size())});
  if (first == end) return std::nullopt;
  const std::vector<Loop> loops = OutermostLoops(program);
  v1::Results results;
  for (auto entry = first; entry != end; ++entry) {
    const records::Receipt& stored = entry->second->stored;
    const auto loop = std::ranges::lower_bound(loops, stored.instruction(), {}, &Loop::last);
    const bool in_loop = loop != loops.end() && loop->first <= stored.instruction();
    const uint32_t place = in_loop ? loop->first : stored.instruction();
    while (std::cmp_less(results.results_size(), place)) results.add_results();
    if (in_loop) {
      *results.mutable_failure() = ToFailure(
          Error(v1::REASON_OUTCOME_UNKNOWN,
                "the daemon has restarted, and has kept some or all of the changes of the loop "
                "that begins here, and of what follows it"),
          place);
      break;
    }
    results.add_results()->ParseFromString(stored.result());
  }
  return results;
}

}  // namespace hearth::server::durable
