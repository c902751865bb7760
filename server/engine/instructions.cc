#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

struct Row {
  const char* name;
  v1::Instruction::OperationCase operation;
  absl::Status (*issue)(Execution&, const v1::Instruction&);
};

constexpr Row kRows[] = {
#define HEARTH_ROW(field, Message)                                \
  {#field, v1::Instruction::k##Message,                           \
   [](Execution& execution, const v1::Instruction& instruction) { \
     return Issue(execution, instruction.field());                \
   }},
    HEARTH_INSTRUCTIONS(HEARTH_ROW)
#undef HEARTH_ROW
};

}  // namespace

std::vector<std::string> InstructionNames() {
  std::vector<std::string> names;
  for (const Row& row : kRows) names.emplace_back(row.name);
  return names;
}

std::optional<size_t> InstructionKind(const v1::Instruction& instruction) {
  for (size_t kind = 0; kind < std::size(kRows); ++kind) {
    if (kRows[kind].operation == instruction.operation_case()) return kind;
  }
  return std::nullopt;
}

absl::Status IssueInstruction(size_t kind, Execution& execution,
                              const v1::Instruction& instruction) {
  return kRows[kind].issue(execution, instruction);
}

}  // namespace hearth::server
