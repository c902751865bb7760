// What a function does, in order: the steps of its nest other than their arithmetic.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/offload/lift/decoder.h"
#include "client/offload/lift/flow.h"
#include "client/offload/lift/values.h"

namespace hearth::offload::lift {

inline constexpr int kResultPlaces = 6;
// A bit for each ResultPlace.
using PlaceMask = uint8_t;

struct Effect {
  enum class Action : uint8_t {
    // `subject` is its counter, and `value` its count.
    kLoop,
    kEnd,
    // `subject` is what it loads. It is a kMemory if the load is taken to give that.
    kLoad,
    kStore,
    // `subject` is the variable's value here.
    kGet,
    kSet,
    // If it has a `subject`, it is needed only if that is.
    kRequire,
    // `number` is the ResultPlace.
    kResult,
  };

  Action action{};
  // The instruction that it comes from.
  uint64_t origin = 0;
  // It holds in the rounds of the innermost loop round it in which it happens.
  Value when = nullptr;
  Value subject = nullptr;
  Value address = nullptr;
  Value value = nullptr;
  // Of an access.
  Type type = Type::kNone;
  // The cells of the stack, for a load from one of them that is not yet known.
  std::shared_ptr<const std::vector<Value>> frame;
  // Of a variable or a result.
  uint32_t number = 0;
  // A result is what its register holds at the end of this block, or on the way to it if it
  // `sums_up` the loop that has just ended. One for the entry sums up the whole function.
  BlockId block = 0;
  bool sums_up = false;
};

using Action = Effect::Action;

// The instructions whose loads are taken to give what memory held at the call. Absent: all of them.
using FixedLoads = std::optional<std::set<uint64_t>>;

struct Trace {
  explicit Trace(const Code& function) : code(function) {}

  // The first refusal stands.
  void Refuse(uint64_t at, std::string cause) {
    if (!refusal)
      refusal =
          code.RefusalAt(values.exhausted() ? code.address : at,
                         values.exhausted() ? "the function is too intricate" : std::move(cause));
  }
  bool failed() {
    if (values.exhausted()) Refuse(code.address, "");
    return refusal.has_value();
  }

  const Code& code;
  Values values;
  std::vector<Effect> effects;
  uint32_t variables = 0;
  uint32_t frame_bytes = 0;
  // By block: the result registers that it writes.
  std::vector<PlaceMask> written;
  std::optional<Refusal> refusal;
  // The head of a loop whose rounds could not be counted.
  std::optional<BlockId> uncounted;
};

// Follows the function through all of its paths at once.
void Follow(const Flow& flow, const Region& function, const FixedLoads& fixed, Trace& trace);

// Of a trace that took all loads to be fixed: those that must be, since counts and addresses need
// them, and those of constants.
std::set<uint64_t> ChooseFixedLoads(const Trace& trace);

// Replaces what indexed loads from the frame give. It may refuse.
void ReadFrameTables(Trace& trace);

// Leaves out the results that others overwrite or stand for.
void ChooseResults(const Flow& flow, Trace& trace);

// Leaves out the loads, variables and requirements that nothing needs.
void Prune(Trace& trace);

// Says whether it has changed a pruned trace. More calls then fit, but the nest is larger.
bool Reshape(Trace& trace);

// These two are for a pruned trace. The first may refuse.
LiftedFunction Emit(Trace& trace);
std::vector<std::string> Outline(const Trace& trace);

}  // namespace hearth::offload::lift
