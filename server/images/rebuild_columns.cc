// Replays the structures that are columns, or are made from them: vectors, selections, graphs and
// grids.
#include <initializer_list>
#include <utility>

#include "server/engine/vector.h"
#include "server/images/rebuild.h"

namespace hearth::server::images {
namespace {

class VectorRebuild final : public Rebuild {
 public:
  VectorRebuild(const Workshop& workshop, std::shared_ptr<Structure> vector)
      : workshop_(workshop), vector_(std::move(vector)) {}

  std::shared_ptr<Structure> structure() const override { return vector_; }

  absl::Status Apply(const records::Effect& effect) override {
    if (!effect.has_vector_write()) return WrongKind(effect, "a vector");
    const records::VectorWrite& write = effect.vector_write();
    Value values{.type = vector_->element_type(), .borrowed = &write.values()};
    HEARTH_ASSIGN_OR_RETURN(values.length,
                            CountRows("values", write.values(), ElementBytes(values.type)));
    return static_cast<Vector&>(*vector_).Write(workshop_.services().device, write.offset(), values,
                                                workshop_.stopper());
  }

 private:
  const Workshop& workshop_;
  std::shared_ptr<Structure> vector_;
};

// Stages the columns of an instruction on the device, and runs it once they are full.
class StagedRebuild final : public Rebuild {
 public:
  struct Wanted {
    v1::Column* column;
    v1::ElementType type;
  };

  explicit StagedRebuild(const Workshop& workshop) : workshop_(workshop) {}

  v1::Instruction& instruction() { return instruction_; }

  // The columns are the instruction's.
  absl::Status Stage(std::initializer_list<Wanted> columns, uint64_t rows) {
    rows_ = rows;
    for (const auto& [column, type] : columns) {
      HEARTH_ASSIGN_OR_RETURN(Value room, AllocateValue(workshop_.services().device.memory(), type,
                                                        rows, MemoryUse::kScratch));
      columns_.push_back({column, std::move(room)});
    }
    return CreateIfFull();
  }

  std::shared_ptr<Structure> structure() const override { return structure_; }

  absl::Status Apply(const records::Effect& effect) override {
    if (!effect.has_rows()) return WrongKind(effect, "a selection, a graph or a grid");
    if (structure_ != nullptr) return Malformed("it has had all of its ", rows_, " rows");
    const auto& given = effect.rows().columns();
    if (std::cmp_not_equal(given.size(), columns_.size())) {
      return Malformed("its rows have ", columns_.size(), " columns, not ", given.size());
    }
    const uint64_t count = given[0].size() / ElementBytes(columns_[0].value.type);
    if (count > rows_ - filled_) return Malformed("it is given more than its ", rows_, " rows");
    for (int which = 0; which < given.size(); ++which) {
      const Value& room = columns_[which].value;
      const uint64_t width = ElementBytes(room.type);
      HEARTH_RETURN_IF_ERROR(CheckRows("of rows", given[which], width, count));
      workshop_.services().device.Upload(room.device_data() + filled_ * width,
                                         std::as_bytes(std::span(given[which])),
                                         workshop_.stopper());
    }
    filled_ += count;
    return CreateIfFull();
  }

 private:
  absl::Status CreateIfFull() {
    if (filled_ < rows_) return absl::OkStatus();
    HEARTH_ASSIGN_OR_RETURN(structure_,
                            workshop_.Create(instruction_, std::exchange(columns_, {})));
    return absl::OkStatus();
  }

  const Workshop& workshop_;
  v1::Instruction instruction_;
  std::vector<Workshop::Staged> columns_;
  uint64_t rows_ = 0;
  uint64_t filled_ = 0;
  std::shared_ptr<Structure> structure_;
};

}  // namespace

NewRebuild RebuildVector(const Site& site, const records::Create::Vector& create) {
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType type, ReadType(create.type()));
  HEARTH_ASSIGN_OR_RETURN(auto vector, Vector::Zeros(site.workshop.services().device, type,
                                                     create.length(), site.workshop.stopper()));
  return std::make_unique<VectorRebuild>(site.workshop, std::move(vector));
}

NewRebuild RebuildSelection(const Site& site, const records::Create::Selection& create) {
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType key_type, ReadType(create.key_type()));
  auto rebuild = std::make_unique<StagedRebuild>(site.workshop);
  v1::SelectionCreate& op = *rebuild->instruction().mutable_selection_create();
  op.set_key_type(key_type);
  HEARTH_RETURN_IF_ERROR(rebuild->Stage({{op.mutable_keys(), key_type}}, create.cells()));
  return rebuild;
}

NewRebuild RebuildGraph(const Site& site, const records::Create::Graph& create) {
  auto rebuild = std::make_unique<StagedRebuild>(site.workshop);
  v1::GraphCreate& op = *rebuild->instruction().mutable_graph_create();
  op.set_vertices(create.vertices());
  HEARTH_RETURN_IF_ERROR(rebuild->Stage(
      {{op.mutable_tails(), kU32}, {op.mutable_heads(), kU32}, {op.mutable_weights(), kU64}},
      create.arcs()));
  return rebuild;
}

NewRebuild RebuildGrid(const Site& site, const records::Create::Grid& create) {
  auto rebuild = std::make_unique<StagedRebuild>(site.workshop);
  v1::GridCreate& op = *rebuild->instruction().mutable_grid_create();
  op.set_width(create.width());
  op.set_height(create.height());
  HEARTH_RETURN_IF_ERROR(
      rebuild->Stage({{op.mutable_terrain(), kU8}}, uint64_t{create.width()} * create.height()));
  return rebuild;
}

}  // namespace hearth::server::images
