// Program's builders for the instructions on decision diagrams.
#include <hearth/bdd.h>
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::kFlagBytes;
using internal::kNumberBytes;
using internal::kWordBytes;
using internal::Product;

constexpr uint64_t kMostVariables = BddManager::kMaxVariables;

// Sets an instruction's manager.
template <typename Wire>
Wire& OnManager(Draft& draft, const StructureRef& manager, Wire* wire) {
  draft.Set(manager, wire->mutable_manager());
  return *wire;
}

// Returns an upper bound on the number of variables.
template <typename Wire>
uint64_t SetDomain(Draft& draft, const Domain& variables, Wire& wire) {
  const std::optional<Operand>& list = variables.list();
  if (!list) return kMostVariables;
  return std::min(draft.SetList(*list, wire.mutable_variables()), kMostVariables);
}

// Finishes an instruction that gives a function for each row of `f`.
template <typename Wire>
ResultRef Rewrite(Draft& draft, const Operand& f, const Operand& variables, Wire& wire) {
  draft.SetList(variables, wire.mutable_variables());
  return draft.Result({draft.SetBatch({{f, wire.mutable_f()}}), kWordBytes});
}

void Assign(const std::vector<uint32_t>& values, google::protobuf::RepeatedField<uint32_t>* field) {
  field->Add(values.begin(), values.end());
}

v1::BddCircuit& AddCircuit(Draft& draft, const StructureRef& manager, const Circuit& circuit,
                           Delivery delivery) {
  v1::BddBuild& build = OnManager(draft, manager, draft.Add(delivery).mutable_bdd_build());
  v1::BddCircuit& wire = *build.mutable_circuit();
  wire.set_input_count(circuit.input_count());
  wire.mutable_gates()->Reserve(static_cast<int>(circuit.gates().size()));
  for (const Circuit::Gate gate : circuit.gates()) {
    wire.mutable_gates()->AddAlreadyReserved(static_cast<int>(gate));
  }
  Assign(circuit.fanin_counts(), wire.mutable_fanin_counts());
  Assign(circuit.fanins(), wire.mutable_fanins());
  Assign(circuit.outputs(), wire.mutable_outputs());
  return wire;
}

}  // namespace

ResultRef Program::BddCreate(uint32_t variable_count, Delivery delivery) {
  draft_->Add(delivery).mutable_bdd_create()->set_variable_count(variable_count);
  return draft_->SmallResult();
}

ResultRef Program::BddConstants(const StructureRef& manager, const Operand& values,
                                Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_constants());
  return draft_->Result({draft_->SetBatch({{values, wire.mutable_values()}}), kWordBytes});
}

ResultRef Program::BddVariables(const StructureRef& manager, const Operand& variables,
                                Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_variables());
  return draft_->Result({draft_->SetBatch({{variables, wire.mutable_variables()}}), kWordBytes});
}

ResultRef Program::BddApply(const StructureRef& manager, BddOperator op, const Operand& f,
                            const Operand& g, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_apply());
  wire.set_op(static_cast<v1::BddOperator>(op));
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::BddNot(const StructureRef& manager, const Operand& f, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_not());
  return draft_->Result({draft_->SetBatch({{f, wire.mutable_f()}}), kWordBytes});
}

ResultRef Program::BddIte(const StructureRef& manager, const Operand& f, const Operand& g,
                          const Operand& h, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_ite());
  const uint64_t rows =
      draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}, {h, wire.mutable_h()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::BddEqual(const StructureRef& manager, const Operand& f, const Operand& g,
                            Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_equal());
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kFlagBytes});
}

ResultRef Program::BddNodeCount(const StructureRef& manager, const Operand& functions,
                                Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_node_count());
  draft_->SetBatch({{functions, wire.mutable_functions()}});
  return draft_->SmallResult();
}

void Program::BddRelease(const StructureRef& manager, const Operand& functions) {
  auto& wire = OnManager(*draft_, manager, draft_->Add().mutable_bdd_release());
  draft_->SetBatch({{functions, wire.mutable_functions()}});
}

ResultRef Program::BddCollect(const StructureRef& manager, Delivery delivery) {
  draft_->Set(manager, draft_->Add(delivery).mutable_bdd_collect()->mutable_manager());
  return draft_->SmallResult();
}

ResultRef Program::BddBuild(const StructureRef& manager, const Circuit& circuit,
                            Delivery delivery) {
  AddCircuit(*draft_, manager, circuit, delivery);
  return draft_->Result({circuit.outputs().size(), kWordBytes});
}

ResultRef Program::BddBuild(const StructureRef& manager, const Circuit& circuit,
                            const Operand& inputs, Delivery delivery) {
  draft_->SetBatch({{inputs, AddCircuit(*draft_, manager, circuit, delivery).mutable_inputs()}});
  return draft_->Result({circuit.outputs().size(), kWordBytes});
}

ResultRef Program::BddBuild(const StructureRef& manager, const CubeList& cubes, Delivery delivery) {
  v1::BddBuild& build = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_build());
  v1::BddCubeList& wire = *build.mutable_cube_list();
  Assign(cubes.literal_counts(), wire.mutable_literal_counts());
  Assign(cubes.literals(), wire.mutable_literals());
  Assign(cubes.cube_counts(), wire.mutable_cube_counts());
  Assign(cubes.cubes(), wire.mutable_cubes());
  return draft_->Result({cubes.cube_counts().size(), kWordBytes});
}

ResultRef Program::BddImplies(const StructureRef& manager, const Operand& f, const Operand& g,
                              Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_implies());
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kFlagBytes});
}

ResultRef Program::BddExists(const StructureRef& manager, const Operand& f,
                             const Operand& variables, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_exists());
  return Rewrite(*draft_, f, variables, wire);
}

ResultRef Program::BddForall(const StructureRef& manager, const Operand& f,
                             const Operand& variables, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_forall());
  return Rewrite(*draft_, f, variables, wire);
}

ResultRef Program::BddAndExists(const StructureRef& manager, const Operand& f, const Operand& g,
                                const Operand& variables, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_and_exists());
  draft_->SetList(variables, wire.mutable_variables());
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::BddCofactor(const StructureRef& manager, const Operand& f,
                               const Operand& variables, const Operand& values, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_cofactor());
  draft_->Set(values, wire.mutable_values());
  return Rewrite(*draft_, f, variables, wire);
}

ResultRef Program::BddCompose(const StructureRef& manager, const Operand& f,
                              const Operand& variables, const Operand& substitutes,
                              Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_compose());
  draft_->Set(substitutes, wire.mutable_substitutes());
  return Rewrite(*draft_, f, variables, wire);
}

ResultRef Program::BddRename(const StructureRef& manager, const Operand& f,
                             const Operand& variables, const Operand& targets, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_rename());
  draft_->Set(targets, wire.mutable_targets());
  return Rewrite(*draft_, f, variables, wire);
}

Program::TopRefs Program::BddTop(const StructureRef& manager, const Operand& f, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_top());
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}});
  return Columns<TopRefs>(draft_->Result({rows, kNumberBytes + 2 * kWordBytes}));
}

Program::SupportRefs Program::BddSupport(const StructureRef& manager, const Operand& functions,
                                         Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_support());
  const uint64_t rows = draft_->SetBatch({{functions, wire.mutable_functions()}});
  return Columns<SupportRefs>(draft_->Result({Product(rows, kMostVariables + 1), kNumberBytes}));
}

Program::DiagramRefs Program::BddExport(const StructureRef& manager, const Operand& functions,
                                        Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_export());
  draft_->SetBatch({{functions, wire.mutable_functions()}});
  return Columns<DiagramRefs>(draft_->Result({Draft::kUnboundedRows, kNumberBytes}));
}

ResultRef Program::BddEvaluate(const StructureRef& manager, const Operand& functions,
                               const Domain& variables, const Operand& assignments,
                               Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_evaluate());
  SetDomain(*draft_, variables, wire);
  const uint64_t rows = draft_->Set(functions, wire.mutable_functions());
  const uint64_t values = draft_->SetList(assignments, wire.mutable_assignments());
  return draft_->Result({functions.repeat() ? std::max<uint64_t>(values, 1) : rows, kFlagBytes});
}

Program::PickRefs Program::BddPick(const StructureRef& manager, const Operand& functions,
                                   const Domain& variables, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_pick());
  const uint64_t width = SetDomain(*draft_, variables, wire);
  const uint64_t rows = draft_->SetBatch({{functions, wire.mutable_functions()}});
  return Columns<PickRefs>(draft_->Result({Product(rows, width + 1), kFlagBytes}));
}

Program::CubeRefs Program::BddCubes(const StructureRef& manager, const Operand& function,
                                    const Domain& variables, const CubeRange& range,
                                    Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_cubes());
  const uint64_t width = SetDomain(*draft_, variables, wire);
  draft_->SetBatch({{function, wire.mutable_function()}});
  wire.set_offset(range.offset);
  wire.set_count(range.count);
  wire.set_order_revision(range.order_revision);
  const uint64_t bytes = Product(range.count, width) + uint64_t{2} * kWordBytes;
  return Columns<CubeRefs>(draft_->Result({bytes, kFlagBytes}));
}

ResultRef Program::BddSample(const StructureRef& manager, const Operand& functions,
                             const Domain& variables, uint64_t count, uint64_t seed,
                             Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_sample());
  const uint64_t width = SetDomain(*draft_, variables, wire);
  const uint64_t rows = draft_->SetBatch({{functions, wire.mutable_functions()}});
  wire.set_count(count);
  wire.set_seed(seed);
  return draft_->Result({Product(Product(rows, count), width), kFlagBytes});
}

ResultRef Program::BddModelCount(const StructureRef& manager, const Operand& functions,
                                 const Domain& variables) {
  auto& wire = OnManager(*draft_, manager, draft_->Add().mutable_bdd_model_count());
  SetDomain(*draft_, variables, wire);
  return draft_->Result({.rows = draft_->SetBatch({{functions, wire.mutable_functions()}})});
}

ResultRef Program::BddWeightedCount(const StructureRef& manager, const Operand& functions,
                                    const Domain& variables, const Operand& false_weights,
                                    const Operand& true_weights, Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_weighted_count());
  SetDomain(*draft_, variables, wire);
  draft_->Set(false_weights, wire.mutable_false_weights());
  draft_->Set(true_weights, wire.mutable_true_weights());
  return draft_->Result({draft_->SetBatch({{functions, wire.mutable_functions()}}), kWordBytes});
}

ResultRef Program::BddAddVariables(const StructureRef& manager, uint32_t count, Delivery delivery) {
  OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_add_variables()).set_count(count);
  return draft_->SmallResult();
}

void Program::BddSetNames(const StructureRef& manager, const Operand& variables,
                          absl::Span<const std::string> names) {
  auto& wire = OnManager(*draft_, manager, draft_->Add().mutable_bdd_set_names());
  draft_->SetList(variables, wire.mutable_variables());
  for (const std::string& name : names) wire.add_names(draft_->Name(name));
}

ResultRef Program::BddNames(const StructureRef& manager) {
  OnManager(*draft_, manager, draft_->Add().mutable_bdd_names());
  return draft_->SmallResult();
}

ResultRef Program::BddOrder(const StructureRef& manager, Delivery delivery) {
  OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_order());
  return draft_->Result({kMostVariables, kNumberBytes});
}

ResultRef Program::BddSetOrder(const StructureRef& manager, const Operand& variables,
                               Delivery delivery) {
  auto& wire = OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_set_order());
  draft_->SetList(variables, wire.mutable_variables());
  return draft_->SmallResult();
}

ResultRef Program::BddSift(const StructureRef& manager, bool converge, Delivery delivery) {
  OnManager(*draft_, manager, draft_->Add(delivery).mutable_bdd_sift()).set_converge(converge);
  return draft_->SmallResult();
}

void Program::BddAutoSift(const StructureRef& manager, bool enabled) {
  OnManager(*draft_, manager, draft_->Add().mutable_bdd_auto_sift()).set_enabled(enabled);
}

void Program::BddGroup(const StructureRef& manager, const Operand& variables,
                       const Operand& groups) {
  auto& wire = OnManager(*draft_, manager, draft_->Add().mutable_bdd_group());
  draft_->SetList(variables, wire.mutable_variables());
  draft_->Set(groups, wire.mutable_groups());
}

}  // namespace hearth
