#include <hearth/program.h>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Draft;

// The most that a row of each kind of result takes.
constexpr uint32_t kFlagBytes = 1;
constexpr uint32_t kWordBytes = 8;
constexpr uint32_t kEntryBytes = 2 * kWordBytes;

template <typename Pair>
Pair BothColumns(ResultRef first) {
  return {first, {first.instruction, 1}};
}

void Assign(const std::vector<uint32_t>& values, google::protobuf::RepeatedField<uint32_t>* field) {
  field->Add(values.begin(), values.end());
}

v1::Bind& AddBind(Draft& draft, std::string_view name, const StructureRef& structure,
                  Replace replace) {
  v1::Bind& bind = *draft.Add().mutable_bind();
  bind.set_name(draft.Name(name));
  draft.Set(structure, bind.mutable_structure());
  if (replace.always()) bind.set_overwrite(true);
  if (const auto revision = replace.revision()) bind.set_if_revision(*revision);
  return bind;
}

v1::BddCircuit& AddCircuit(Draft& draft, const StructureRef& manager, const Circuit& circuit,
                           Delivery delivery) {
  v1::BddBuild& build = *draft.Add(delivery).mutable_bdd_build();
  draft.Set(manager, build.mutable_manager());
  v1::BddCircuit& wire = *build.mutable_circuit();
  wire.set_input_count(circuit.input_count());
  for (const Circuit::Gate gate : circuit.gates()) wire.add_gates(static_cast<v1::BddGate>(gate));
  Assign(circuit.fanin_counts(), wire.mutable_fanin_counts());
  Assign(circuit.fanins(), wire.mutable_fanins());
  Assign(circuit.outputs(), wire.mutable_outputs());
  return wire;
}

}  // namespace

Program::Program() : draft_(std::make_unique<Draft>()) {}
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

uint32_t Program::size() const { return draft_->wire().instructions_size(); }

void Program::Clear() { draft_ = std::make_unique<Draft>(); }

Program::StructureRefs Program::Open(std::string_view name, Delivery delivery) {
  draft_->Add(delivery).mutable_open()->set_name(draft_->Name(name));
  return BothColumns<StructureRefs>(draft_->SmallResult());
}

ResultRef Program::Bind(std::string_view name, const StructureRef& structure, Replace replace) {
  AddBind(*draft_, name, structure, replace);
  return draft_->SmallResult();
}

ResultRef Program::BindMember(std::string_view name, const StructureRef& structure,
                              const Operand& member, Replace replace) {
  draft_->SetBatch({{member, AddBind(*draft_, name, structure, replace).mutable_member()}});
  return draft_->SmallResult();
}

void Program::Drop(std::string_view name) {
  draft_->Add().mutable_drop()->set_name(draft_->Name(name));
}

void Program::Release(const Operand& structures) {
  draft_->SetBatch({{structures, draft_->Add().mutable_release()->mutable_handles()}});
}

ResultRef Program::VectorCreate(ElementType type, uint64_t length, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_create();
  wire.set_type(static_cast<v1::ElementType>(type));
  wire.set_length(length);
  return draft_->SmallResult();
}

void Program::VectorWrite(const StructureRef& vector, uint64_t offset, const Operand& values) {
  auto& wire = *draft_->Add().mutable_vector_write();
  draft_->Set(vector, wire.mutable_vector());
  wire.set_offset(offset);
  draft_->SetBatch({{values, wire.mutable_values()}});
}

ResultRef Program::VectorRead(const VectorSlice& slice, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_read();
  return draft_->Result({draft_->Set(slice, wire.mutable_slice()), kWordBytes});
}

ResultRef Program::QueueCreate(ElementType key_type, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_create();
  wire.set_key_type(static_cast<v1::ElementType>(key_type));
  return draft_->SmallResult();
}

ResultRef Program::QueueInsert(const StructureRef& queue, const Operand& keys,
                               const Operand& payloads, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_insert();
  draft_->Set(queue, wire.mutable_queue());
  draft_->SetBatch({{keys, wire.mutable_keys()}, {payloads, wire.mutable_payloads()}});
  return draft_->SmallResult();
}

Program::EntryRefs Program::QueueDeleteMin(const StructureRef& queue, uint64_t count,
                                           Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_delete_min();
  draft_->Set(queue, wire.mutable_queue());
  wire.set_count(count);
  return BothColumns<EntryRefs>(draft_->Result({count, kEntryBytes}));
}

Program::EntryRefs Program::QueuePeek(const StructureRef& queue, uint64_t count,
                                      Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_peek();
  draft_->Set(queue, wire.mutable_queue());
  wire.set_count(count);
  return BothColumns<EntryRefs>(draft_->Result({count, kEntryBytes}));
}

ResultRef Program::QueueSize(const StructureRef& queue, Delivery delivery) {
  draft_->Set(queue, draft_->Add(delivery).mutable_queue_size()->mutable_queue());
  return draft_->SmallResult();
}

Program::StructureRefs Program::ArrayCreate(Delivery delivery) {
  draft_->Add(delivery).mutable_array_create();
  return BothColumns<StructureRefs>(draft_->SmallResult());
}

ResultRef Program::ArrayEmpty(const StructureRef& array, Delivery delivery) {
  draft_->Set(array, draft_->Add(delivery).mutable_array_empty()->mutable_array());
  return draft_->SmallResult();
}

ResultRef Program::ArrayUpdate(const StructureRef& array, const Operand& versions,
                               const Operand& indices, const Operand& values, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_array_update();
  draft_->Set(array, wire.mutable_array());
  const uint64_t rows = draft_->SetBatch({{versions, wire.mutable_versions()},
                                          {indices, wire.mutable_indices()},
                                          {values, wire.mutable_values()}});
  return draft_->Result({rows, kWordBytes});
}

Program::LookupRefs Program::ArrayLookup(const StructureRef& array, const Operand& versions,
                                         const Operand& indices, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_array_lookup();
  draft_->Set(array, wire.mutable_array());
  const uint64_t rows =
      draft_->SetBatch({{versions, wire.mutable_versions()}, {indices, wire.mutable_indices()}});
  return BothColumns<LookupRefs>(draft_->Result({rows, kWordBytes + kFlagBytes}));
}

void Program::ArrayDelete(const StructureRef& array, const Operand& versions) {
  auto& wire = *draft_->Add().mutable_array_delete();
  draft_->Set(array, wire.mutable_array());
  draft_->SetBatch({{versions, wire.mutable_versions()}});
}

ResultRef Program::BddCreate(uint32_t variable_count, Delivery delivery) {
  draft_->Add(delivery).mutable_bdd_create()->set_variable_count(variable_count);
  return draft_->SmallResult();
}

ResultRef Program::BddConstants(const StructureRef& manager, const Operand& values,
                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_constants();
  draft_->Set(manager, wire.mutable_manager());
  return draft_->Result({draft_->SetBatch({{values, wire.mutable_values()}}), kWordBytes});
}

ResultRef Program::BddVariables(const StructureRef& manager, const Operand& variables,
                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_variables();
  draft_->Set(manager, wire.mutable_manager());
  return draft_->Result({draft_->SetBatch({{variables, wire.mutable_variables()}}), kWordBytes});
}

ResultRef Program::BddApply(const StructureRef& manager, BddOperator op, const Operand& f,
                            const Operand& g, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_apply();
  draft_->Set(manager, wire.mutable_manager());
  wire.set_op(static_cast<v1::BddOperator>(op));
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::BddNot(const StructureRef& manager, const Operand& f, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_not();
  draft_->Set(manager, wire.mutable_manager());
  return draft_->Result({draft_->SetBatch({{f, wire.mutable_f()}}), kWordBytes});
}

ResultRef Program::BddIte(const StructureRef& manager, const Operand& f, const Operand& g,
                          const Operand& h, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_ite();
  draft_->Set(manager, wire.mutable_manager());
  const uint64_t rows =
      draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}, {h, wire.mutable_h()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::BddEqual(const StructureRef& manager, const Operand& f, const Operand& g,
                            Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_equal();
  draft_->Set(manager, wire.mutable_manager());
  const uint64_t rows = draft_->SetBatch({{f, wire.mutable_f()}, {g, wire.mutable_g()}});
  return draft_->Result({rows, kFlagBytes});
}

ResultRef Program::BddNodeCount(const StructureRef& manager, const Operand& functions,
                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_bdd_node_count();
  draft_->Set(manager, wire.mutable_manager());
  draft_->SetBatch({{functions, wire.mutable_functions()}});
  return draft_->SmallResult();
}

ResultRef Program::BddModelCount(const StructureRef& manager, const Operand& functions,
                                 const Domain& variables) {
  auto& wire = *draft_->Add().mutable_bdd_model_count();
  if (variables.list()) draft_->SetBatch({{*variables.list(), wire.mutable_variables()}});
  draft_->Set(manager, wire.mutable_manager());
  return draft_->Result({.rows = draft_->SetBatch({{functions, wire.mutable_functions()}})});
}

void Program::BddRelease(const StructureRef& manager, const Operand& functions) {
  auto& wire = *draft_->Add().mutable_bdd_release();
  draft_->Set(manager, wire.mutable_manager());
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
  v1::BddBuild& build = *draft_->Add(delivery).mutable_bdd_build();
  draft_->Set(manager, build.mutable_manager());
  v1::BddCubeList& wire = *build.mutable_cube_list();
  Assign(cubes.literal_counts(), wire.mutable_literal_counts());
  Assign(cubes.literals(), wire.mutable_literals());
  Assign(cubes.cube_counts(), wire.mutable_cube_counts());
  Assign(cubes.cubes(), wire.mutable_cubes());
  return draft_->Result({cubes.cube_counts().size(), kWordBytes});
}

}  // namespace hearth
