#include "tests/fuzz/program_parts.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "tests/fuzz/message_mutator.h"
#include "tests/server/program_text.h"

namespace hearth::fuzz {
namespace {

class LiveHandles {
 public:
  explicit LiveHandles(Rig& rig) : rig_(rig) {}

  void Learn(const v1::Results& results) {
    for (const uint64_t number : server_test::Numbers(results)) {
      if (number > UINT32_MAX) handles_.push_back(number);
    }
    for (const v1::Result& result : results.results()) {
      if (result.name().revision() != 0) handles_.push_back(result.name().revision());
      if (result.claim() != 0) handles_.push_back(result.claim());
    }
  }

  void Substitute(v1::Program& program) {
    for (google::protobuf::Message* part : PartsOf(program)) {
      if (auto* list = google::protobuf::DynamicCastToGenerated<v1::UnsignedList>(part)) {
        for (uint64_t& value : *list->mutable_values()) value = Live(value);
      }
      for (const char* name : {"handle", "claim", "if_revision", "buffer"}) {
        const auto* field = part->GetDescriptor()->FindFieldByName(name);
        if (field == nullptr || field->message_type() != nullptr) continue;
        const uint64_t value = part->GetReflection()->GetUInt64(*part, field);
        if (value == 0) continue;
        part->GetReflection()->SetUInt64(part, field,
                                         field->name() == "buffer" ? Buffer() : Live(value));
      }
    }
  }

 private:
  uint64_t Live(uint64_t value) const {
    return value - 7000 < handles_.size() ? handles_[value - 7000] : value;
  }

  uint64_t Buffer() {
    if (buffer_ == 0) buffer_ = rig_.CreateBuffer();
    return buffer_;
  }

  Rig& rig_;
  std::vector<uint64_t> handles_;
  uint64_t buffer_ = 0;
};

}  // namespace

v1::Failure ExecuteInParts(Rig& rig, v1::Program whole) {
  google::protobuf::RepeatedPtrField<v1::Instruction> instructions;
  instructions.Swap(whole.mutable_instructions());
  instructions.Add();
  LiveHandles handles(rig);
  v1::Failure first;
  for (v1::Instruction& instruction : instructions) {
    if (instruction.ByteSizeLong() != 0) {
      *whole.add_instructions() = std::move(instruction);
      continue;
    }
    handles.Substitute(whole);
    const v1::Results results = rig.Execute(whole);
    handles.Learn(results);
    if (first.reason() == 0) first = results.failure();
    whole.clear_instructions();
  }
  return first;
}

}  // namespace hearth::fuzz
