#include "server/engine/instructions.h"

#include <string_view>
#include <utility>

namespace hearth::server {
namespace {

enum class Effect : uint8_t { kQuery, kChange };

struct Row {
  const char* name;
  Effect effect;
  v1::Instruction::OperationCase operation;
  absl::Status (*issue)(Execution&, const v1::Instruction&);
};

constexpr Row kRows[] = {
#define HEARTH_ROW(field, Message, effect)                        \
  {#field, Effect::effect, v1::Instruction::k##Message,           \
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

std::optional<size_t> InstructionKind(v1::Instruction::OperationCase operation) {
  for (size_t kind = 0; kind < std::size(kRows); ++kind) {
    if (kRows[kind].operation == operation) return kind;
  }
  return std::nullopt;
}

bool IsQuery(size_t kind) { return kRows[kind].effect == Effect::kQuery; }

bool MakesStructure(size_t kind) { return std::string_view(kRows[kind].name).ends_with("_create"); }

std::optional<size_t> InstructionKind(const v1::Program& program, uint32_t instruction) {
  if (std::cmp_greater_equal(instruction, program.instructions_size())) return std::nullopt;
  return InstructionKind(program.instructions(static_cast<int>(instruction)).operation_case());
}

const char* OperationName(std::optional<size_t> kind) { return kind ? kRows[*kind].name : ""; }

absl::Status IssueInstruction(size_t kind, Execution& execution,
                              const v1::Instruction& instruction) {
  return kRows[kind].issue(execution, instruction);
}

}  // namespace hearth::server
