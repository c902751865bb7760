// Replays an array. Each version is one write, and those of an effect go to the device together.
#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/images/member_table.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;

class ArrayRebuild final : public Rebuild {
 public:
  ArrayRebuild(const Site& site, std::shared_ptr<Structure> array)
      : workshop_(site.workshop), members_(std::move(array), site.host_memory) {}

  absl::Status FindEmpty() {
    HEARTH_ASSIGN_OR_RETURN(
        const std::vector<Value> empty,
        workshop_.Call(members_.owner(), {.opcode = Opcode::kEsfaEmpty, .outputs = {kOneNumber}}));
    empty_ = empty.front().number(0);
    return absl::OkStatus();
  }

  std::shared_ptr<Structure> structure() const override { return members_.owner()->structure(); }
  MemberTable* members() override { return &members_; }

  absl::Status Apply(const records::Effect& effect) override {
    if (!effect.has_array_versions()) return WrongKind(effect, "an array");
    const records::ArrayVersions& versions = effect.array_versions();
    Batch batch{.versions = versions};
    HEARTH_ASSIGN_OR_RETURN(batch.ids, ReadColumn<uint64_t>("members", versions.members()));
    const uint64_t rows = batch.ids.size();
    HEARTH_ASSIGN_OR_RETURN(batch.bases, ReadColumn<uint64_t>("bases", versions.bases(), rows));
    HEARTH_ASSIGN_OR_RETURN(batch.counts, ReadColumn<uint32_t>("counts", versions.counts(), rows));
    const uint64_t changes = std::accumulate(batch.counts.begin(), batch.counts.end(), uint64_t{0});
    HEARTH_RETURN_IF_ERROR(CheckRows("indices", versions.indices(), sizeof(uint32_t), changes));
    HEARTH_RETURN_IF_ERROR(CheckRows("values", versions.values(), sizeof(uint64_t), changes));
    HEARTH_RETURN_IF_ERROR(CheckRows("present", versions.present(), 1, changes));
    while (batch.next_version < rows) {
      HEARTH_RETURN_IF_ERROR(
          workshop_.Do([&](Execution& execution) { return WriteSome(execution, batch); }));
    }
    return absl::OkStatus();
  }

 private:
  // An effect whose columns agree, and how far it has been applied.
  struct Batch {
    const records::ArrayVersions& versions;
    std::vector<uint64_t> ids;
    std::vector<uint64_t> bases;
    std::vector<uint32_t> counts;
    uint64_t next_version = 0;
    uint64_t next_change = 0;
  };

  absl::Status WriteSome(Execution& execution, Batch& batch) {
    const uint64_t first = batch.next_version;
    const uint64_t end = std::min<uint64_t>(batch.ids.size(), first + Workshop::kCallsAtOnce);
    // Handles that the device has yet to make: by row, and the latest for each id.
    std::vector<const Value*> made;
    absl::flat_hash_map<uint64_t, const Value*> latest;
    for (uint64_t row = first; row < end; ++row) {
      const uint64_t id = batch.bases[row];
      const Value* base = nullptr;
      if (const auto recent = latest.find(id); recent != latest.end()) {
        base = recent->second;
      } else {
        HEARTH_ASSIGN_OR_RETURN(const uint64_t handle, id == 0 ? empty_ : members_.HandleOf(id));
        base = execution.Hold(Value::OfNumber(handle));
      }
      HEARTH_RETURN_IF_ERROR(Write(execution, *base, batch));
      latest[batch.ids[row]] = made.emplace_back(execution.LastOutputs().front());
    }
    HEARTH_RETURN_IF_ERROR(execution.Flush());
    for (uint64_t row = first; row < end; ++row) {
      HEARTH_RETURN_IF_ERROR(members_.Put(batch.ids[row], made[row - first]->number(0)));
    }
    return absl::OkStatus();
  }

  // The batch's next version.
  absl::Status Write(Execution& execution, const Value& base, Batch& batch) const {
    const uint64_t count = batch.counts[batch.next_version++];
    const uint64_t first = std::exchange(batch.next_change, batch.next_change + count);
    const auto part = [&](const char* name, v1::ElementType type, const std::string& column) {
      const uint64_t width = ElementBytes(type);
      return Given(name,
                   *execution.Hold(HostValue(type, column.substr(first * width, count * width))));
    };
    return execution.Emit(members_.owner(),
                          {.opcode = Opcode::kEsfaWrite,
                           .operands = {Given("base", base, kernels::Shape::kRepeat),
                                        part("indices", kU32, batch.versions.indices()),
                                        part("values", kU64, batch.versions.values()),
                                        part("present", kU8, batch.versions.present())},
                           .outputs = {kOneNumber},
                           .internal = true});
  }

  const Workshop& workshop_;
  MemberTable members_;
  uint64_t empty_ = 0;
};

}  // namespace

NewRebuild RebuildArray(const Site& site) {
  v1::Instruction instruction;
  instruction.mutable_array_create();
  HEARTH_ASSIGN_OR_RETURN(auto array, site.workshop.Create(instruction));
  auto rebuild = std::make_unique<ArrayRebuild>(site, std::move(array));
  HEARTH_RETURN_IF_ERROR(rebuild->FindEmpty());
  return rebuild;
}

}  // namespace hearth::server::images
