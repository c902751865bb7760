// Replays a queue. Its effects are mostly small, so they are gathered, and go to the device
// together. The entries of claims wait on the host, and the queue itself knows of none.
#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "server/engine/queue.h"
#include "server/images/rebuild.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;

class QueueRebuild final : public Rebuild {
 public:
  QueueRebuild(const Site& site, std::shared_ptr<Structure> structure)
      : site_(site),
        access_(std::make_shared<Access>(std::move(structure))),
        queue_(static_cast<const Queue&>(*access_->structure())),
        key_bytes_(ElementBytes(queue_.element_type())),
        payload_bytes_(queue_.payload_bytes() != 0 ? queue_.payload_bytes() : key_bytes_) {}

  std::shared_ptr<Structure> structure() const override { return access_->structure(); }
  uint64_t gathered_bytes() const override {
    return steps_.size() * sizeof(Step) + gathered_rows_ * entry_bytes();
  }

  absl::Status Apply(const records::Effect& effect) override {
    switch (effect.change_case()) {
      case records::Effect::kQueueInsert:
        return Insert(effect.queue_insert());
      case records::Effect::kQueueDelete:
        return Delete(effect.queue_delete());
      case records::Effect::kQueueAcknowledge:
        claims_.erase(effect.queue_acknowledge().claim());
        return absl::OkStatus();
      case records::Effect::kQueueReturn:
        return Return(effect.queue_return().claim());
      case records::Effect::kQueueDiscard:
        HEARTH_RETURN_IF_ERROR(CheckRows("after", effect.queue_discard().after(), key_bytes_, 1));
        steps_.push_back({.opcode = Opcode::kHeapDiscard, .keys = effect.queue_discard().after()});
        return FlushIfFull();
      default:
        return WrongKind(effect, "a queue");
    }
  }

  absl::Status Flush() override {
    if (steps_.empty()) return absl::OkStatus();
    std::vector<Step> steps = std::exchange(steps_, {});
    gathered_rows_ = 0;
    return site_.workshop.Do([&](Execution& execution) {
      std::vector<std::pair<std::shared_ptr<Claimed>, Execution::Outputs>> taken;
      for (Step& step : steps) {
        HEARTH_RETURN_IF_ERROR(Emit(execution, step));
        if (auto claim = step.claim.lock()) taken.emplace_back(claim, execution.LastOutputs());
      }
      HEARTH_RETURN_IF_ERROR(execution.Flush());
      for (const auto& [claim, entries] : taken) {
        HEARTH_RETURN_IF_ERROR(Pay(claim->charge, entries[0]->bytes() + entries[1]->bytes()));
        claim->keys += site_.workshop.Read(*entries[0]);
        claim->payloads += site_.workshop.Read(*entries[1]);
        claim->awaits_delete = false;
      }
      return absl::OkStatus();
    });
  }

  absl::Status Finish(std::vector<uint64_t>& returned_claims) override {
    while (!claims_.empty()) {
      returned_claims.push_back(claims_.begin()->first);
      HEARTH_RETURN_IF_ERROR(Return(returned_claims.back()));
    }
    return Flush();
  }

 private:
  struct Claimed {
    Charge charge;
    std::string keys;
    std::string payloads;
    // A delete that gives it entries is among the steps.
    bool awaits_delete = false;
  };

  struct Step {
    Opcode opcode;
    std::string keys;
    std::string payloads;
    // Of a delete.
    uint64_t count = 0;
    std::weak_ptr<Claimed> claim;
  };

  uint64_t entry_bytes() const { return key_bytes_ + payload_bytes_; }

  // A step has less than two chunks.
  uint64_t ChunkRows() const { return site_.workshop.RowsToGather(entry_bytes()); }

  absl::Status FlushIfFull() {
    const bool full = gathered_rows_ >= ChunkRows() || steps_.size() >= Workshop::kCallsAtOnce;
    return full ? Flush() : absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<Claimed>> FindOrAddClaim(uint64_t id) {
    std::shared_ptr<Claimed>& claim = claims_[id];
    if (claim == nullptr) {
      claim = std::make_shared<Claimed>(Charge(site_.host_memory));
      HEARTH_RETURN_IF_ERROR(Pay(claim->charge, 2 * sizeof(Claimed)));
    }
    return claim;
  }

  absl::Status Insert(const records::QueueInsert& insert) {
    const std::string zero(insert.payloads().empty() ? payload_bytes_ : 0, 0);
    const std::string& payloads = zero.empty() ? insert.payloads() : zero;
    HEARTH_ASSIGN_OR_RETURN(uint64_t rows, CountRows("keys", insert.keys(), key_bytes_));
    if (rows == 1) {
      HEARTH_ASSIGN_OR_RETURN(rows, CountRows("payloads", payloads, payload_bytes_));
    } else if (payloads.size() != payload_bytes_) {
      HEARTH_RETURN_IF_ERROR(CheckRows("payloads", payloads, payload_bytes_, rows));
    }
    if (insert.claim() == 0) return Enqueue(insert.keys(), payloads, rows);
    HEARTH_ASSIGN_OR_RETURN(const auto claim, FindOrAddClaim(insert.claim()));
    HEARTH_RETURN_IF_ERROR(Pay(claim->charge, rows * entry_bytes()));
    AppendRows(claim->keys, insert.keys(), key_bytes_, 0, rows);
    AppendRows(claim->payloads, payloads, payload_bytes_, 0, rows);
    return absl::OkStatus();
  }

  absl::Status Enqueue(std::string_view keys, std::string_view payloads, uint64_t rows) {
    for (uint64_t first = 0, count = 0; first < rows; first += count) {
      count = std::min(ChunkRows(), rows - first);
      if (steps_.empty() || steps_.back().opcode != Opcode::kHeapInsert) {
        steps_.push_back({.opcode = Opcode::kHeapInsert});
      }
      AppendRows(steps_.back().keys, keys, key_bytes_, first, count);
      AppendRows(steps_.back().payloads, payloads, payload_bytes_, first, count);
      gathered_rows_ += count;
      HEARTH_RETURN_IF_ERROR(FlushIfFull());
    }
    return absl::OkStatus();
  }

  absl::Status Delete(const records::QueueDelete& removal) {
    const uint64_t count = std::min(removal.count(), kMostElements);
    if (removal.claim() != 0) {
      HEARTH_ASSIGN_OR_RETURN(const auto claim, FindOrAddClaim(removal.claim()));
      claim->awaits_delete = true;
      steps_.push_back({.opcode = Opcode::kHeapDeleteMin, .count = count, .claim = claim});
    } else if (!steps_.empty() && steps_.back().opcode == Opcode::kHeapDeleteMin &&
               steps_.back().claim.expired()) {
      steps_.back().count += count;
    } else {
      steps_.push_back({.opcode = Opcode::kHeapDeleteMin, .count = count});
    }
    gathered_rows_ += count;
    return FlushIfFull();
  }

  absl::Status Return(uint64_t id) {
    const auto entry = claims_.extract(id);
    if (entry.empty()) return absl::OkStatus();
    const Claimed& claim = *entry.mapped();
    if (claim.awaits_delete) HEARTH_RETURN_IF_ERROR(Flush());
    return Enqueue(claim.keys, claim.payloads, claim.keys.size() / key_bytes_);
  }

  // It takes the step's columns.
  absl::Status Emit(Execution& execution, Step& step) const {
    if (step.opcode == Opcode::kHeapDeleteMin) {
      const uint64_t elements = step.count * std::max(queue_.payload_bytes(), 1U);
      return execution.Emit(access_, {.opcode = step.opcode,
                                      .outputs = {{queue_.element_type(), step.count},
                                                  {queue_.payload_type(), elements}},
                                      .immediates = {step.count},
                                      .internal = true});
    }
    const Value& keys = *execution.Hold(HostValue(queue_.element_type(), std::move(step.keys)));
    if (step.opcode == Opcode::kHeapDiscard) {
      return execution.Emit(access_, {.opcode = step.opcode,
                                      .operands = {Given("after", keys, kernels::Shape::kRepeat)},
                                      .outputs = {kOneNumber},
                                      .internal = true});
    }
    const Value& payloads =
        *execution.Hold(HostValue(queue_.payload_type(), std::move(step.payloads)));
    return execution.Emit(
        access_,
        {.opcode = step.opcode,
         .operands = {Given("keys", keys), Given("payloads", payloads, queue_.payload_shape())},
         .outputs = {kOneNumber},
         .internal = true});
  }

  const Site& site_;
  std::shared_ptr<Access> access_;
  const Queue& queue_;
  uint64_t key_bytes_;
  uint64_t payload_bytes_;
  std::vector<Step> steps_;
  // That the steps insert and delete.
  uint64_t gathered_rows_ = 0;
  std::map<uint64_t, std::shared_ptr<Claimed>> claims_;
};

}  // namespace

NewRebuild RebuildQueue(const Site& site, const records::Create::Queue& create) {
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType key_type, ReadType(create.key_type()));
  v1::Instruction instruction;
  v1::QueueCreate& op = *instruction.mutable_queue_create();
  op.set_key_type(key_type);
  op.set_greatest_first(create.greatest_first());
  op.set_payload_bytes(create.payload_bytes());
  HEARTH_ASSIGN_OR_RETURN(auto queue, site.workshop.Create(instruction));
  return std::make_unique<QueueRebuild>(site, std::move(queue));
}

}  // namespace hearth::server::images
