#include <hearth/program.h>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;

v1::Bind& AddBind(Draft& draft, std::string_view name, const StructureRef& structure,
                  Replace replace) {
  v1::Bind& bind = *draft.Add().mutable_bind();
  bind.set_name(draft.Name(name));
  draft.Set(structure, bind.mutable_structure());
  if (replace.always()) bind.set_overwrite(true);
  if (const auto revision = replace.revision()) bind.set_if_revision(*revision);
  return bind;
}

}  // namespace

Program::Program() : draft_(std::make_unique_for_overwrite<Draft>()) {}
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

uint32_t Program::size() const { return draft_->wire().instructions_size(); }

void Program::Clear() { draft_ = std::make_unique_for_overwrite<Draft>(); }

void Program::SetAtomic(bool atomic) { draft_->wire().set_atomic(atomic); }

void Program::ReturnOnly(absl::Span<const ResultRef> answers) { draft_->ReturnOnly(answers); }

Program::StructureRefs Program::Open(std::string_view name, Delivery delivery) {
  draft_->Add(delivery).mutable_open()->set_name(draft_->Name(name));
  return Columns<StructureRefs>(draft_->SmallResult());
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

}  // namespace hearth
