// Replays a manager. A diagram is built in the order that it was written in, where it is no larger
// than its record. Every other setting waits on the host until the last effect: so nothing sifts
// meanwhile, and a change that a snapshot has already can be applied again with no conflict.
#include <map>
#include <utility>

#include "server/engine/instructions/bdd_operands.h"
#include "server/images/diagram_builder.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;
using kernels::Shape;

class ManagerRebuild final : public Rebuild {
 public:
  ManagerRebuild(const Site& site, std::shared_ptr<Structure> manager)
      : workshop_(site.workshop),
        members_(std::move(manager), site.host_memory),
        manager_(ManagerOf(*members_.owner())),
        diagrams_(site, members_),
        charge_(site.host_memory) {}

  std::shared_ptr<Structure> structure() const override { return members_.owner()->structure(); }
  MemberTable* members() override { return &members_; }

  absl::Status Apply(const records::Effect& effect) override {
    if (effect.has_manager_settings()) return Note(effect.manager_settings());
    if (!effect.has_diagram()) return WrongKind(effect, "a BDD manager");
    const records::Diagram& diagram = effect.diagram();
    HEARTH_RETURN_IF_ERROR(AddVariablesUpTo(diagram.variable_count()));
    if (diagram.has_order()) {
      diagrams_.End();
      HEARTH_RETURN_IF_ERROR(NoteOrder(diagram.order()));
      HEARTH_RETURN_IF_ERROR(SetOrder());
    }
    return diagrams_.Add(diagram, manager_.variable_count(), levels_);
  }

  absl::Status Finish(std::vector<uint64_t>& /*returned_claims*/) override {
    diagrams_.End();
    charge_.Refund(charge_.amount());
    HEARTH_RETURN_IF_ERROR(manager_.names().Set({names_.begin(), names_.end()}));
    HEARTH_RETURN_IF_ERROR(SetOrder());
    HEARTH_RETURN_IF_ERROR(SetGroups());
    if (!auto_sift_) return absl::OkStatus();
    return Run({.opcode = Opcode::kBddAutoSift, .immediates = {1}});
  }

 private:
  // A node of a map.
  static constexpr uint64_t kSettingBytes = 96;

  absl::Status Run(const CallSpec& spec) const {
    return workshop_.Call(members_.owner(), spec).status();
  }

  absl::Status AddVariablesUpTo(uint32_t count) {
    const Limits& limits = workshop_.services().limits;
    const uint64_t present = manager_.variable_count();
    if (count <= present || manager_.AddVariables(count - present, limits.bdd_variables)) {
      return absl::OkStatus();
    }
    return VariableLimitError(limits);
  }

  absl::StatusOr<std::vector<uint32_t>> ReadVariableList(const char* name,
                                                         const std::string& column) const {
    HEARTH_ASSIGN_OR_RETURN(auto variables, ReadColumn<uint32_t>(name, column));
    for (const uint32_t variable : variables) {
      if (variable < manager_.variable_count()) continue;
      return Malformed("column ", name, " has variable ", variable, ", but the manager has ",
                       manager_.variable_count());
    }
    return variables;
  }

  absl::Status NoteOrder(const records::Order& order) {
    HEARTH_ASSIGN_OR_RETURN(auto top, ReadVariableList("top", order.top()));
    // For this order, and for the one that has been set.
    if (top.size() > longest_top_) {
      HEARTH_RETURN_IF_ERROR(Pay(charge_, 2 * (top.size() - longest_top_) * sizeof(uint32_t)));
      longest_top_ = top.size();
    }
    wanted_top_ = std::move(top);
    return absl::OkStatus();
  }

  absl::Status Note(const records::ManagerSettings& settings) {
    HEARTH_RETURN_IF_ERROR(AddVariablesUpTo(settings.variable_count()));
    if (settings.has_order()) HEARTH_RETURN_IF_ERROR(NoteOrder(settings.order()));
    if (settings.has_auto_sift()) auto_sift_ = settings.auto_sift();

    HEARTH_RETURN_IF_ERROR(
        CheckRows("named", settings.named(), sizeof(uint32_t), settings.names_size()));
    HEARTH_ASSIGN_OR_RETURN(const auto named, ReadVariableList("named", settings.named()));
    const uint64_t most_bytes = workshop_.services().limits.bdd_name_bytes;
    for (int row = 0; row < settings.names_size(); ++row) {
      const std::string& name = settings.names(row);
      if (name.size() > most_bytes) return NameLengthError(name, workshop_.services().limits);
      HEARTH_RETURN_IF_ERROR(Pay(charge_, kSettingBytes + name.size()));
      names_[named[row]] = name;
    }

    HEARTH_ASSIGN_OR_RETURN(const auto grouped, ReadVariableList("grouped", settings.grouped()));
    HEARTH_ASSIGN_OR_RETURN(const auto groups,
                            ReadColumn<uint32_t>("groups", settings.groups(), grouped.size()));
    HEARTH_RETURN_IF_ERROR(Pay(charge_, grouped.size() * kSettingBytes));
    for (size_t row = 0; row < grouped.size(); ++row) groups_[grouped[row]] = groups[row];
    return absl::OkStatus();
  }

  absl::Status SetOrder() {
    if (wanted_top_ == top_) return absl::OkStatus();
    std::vector<bool> listed(manager_.variable_count());
    for (const uint32_t variable : wanted_top_) {
      if (listed[variable]) return Malformed("the order has variable ", variable, " twice");
      listed[variable] = true;
    }
    std::string order = Pack<uint32_t>(wanted_top_);
    for (uint32_t variable = 0; variable < listed.size(); ++variable) {
      if (!listed[variable]) Append(order, variable);
    }
    top_ = wanted_top_;
    if (listed.size() > levels_.size()) {
      HEARTH_RETURN_IF_ERROR(Pay(charge_, (listed.size() - levels_.size()) * sizeof(uint32_t)));
      levels_.resize(listed.size());
    }
    uint32_t level = 0;
    for (const uint32_t variable : Unpack<uint32_t>(order)) levels_[variable] = level++;
    const Value variables = HostValue(kU32, std::move(order));
    return Run({.opcode = Opcode::kBddSetOrder,
                .operands = {Given("order", variables, Shape::kWhole)},
                .outputs = {kOneNumber},
                .lengthy = true});
  }

  absl::Status SetGroups() const {
    if (groups_.empty()) return absl::OkStatus();
    std::string variables, groups;
    for (const auto& [variable, group] : groups_) {
      Append(variables, variable);
      Append(groups, group);
    }
    return Run({.opcode = Opcode::kBddGroup,
                .operands = {Given("grouped", HostValue(kU32, variables), Shape::kWhole),
                             Given("groups", HostValue(kU32, groups), Shape::kWhole)}});
  }

  const Workshop& workshop_;
  MemberTable members_;
  Manager& manager_;
  DiagramBuilder diagrams_;
  Charge charge_;

  // As in records::Order: what the device has, and what the last effect said.
  std::vector<uint32_t> top_;
  std::vector<uint32_t> wanted_top_;
  // The place of each variable in the device's order, as of the last change to that.
  std::vector<uint32_t> levels_;
  size_t longest_top_ = 0;
  bool auto_sift_ = false;
  std::map<uint32_t, std::string> names_;
  std::map<uint32_t, uint32_t> groups_;
};

}  // namespace

NewRebuild RebuildManager(const Site& site) {
  v1::Instruction instruction;
  instruction.mutable_bdd_create();
  HEARTH_ASSIGN_OR_RETURN(auto manager, site.workshop.Create(instruction));
  return std::make_unique<ManagerRebuild>(site, std::move(manager));
}

}  // namespace hearth::server::images
