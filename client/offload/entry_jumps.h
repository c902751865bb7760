// Finds the jumps that would land inside the patch at a function's entry. Compilers make them to
// the parts that they split from a function, which a stripped object does not tell from functions.
#pragma once

#include <cstdint>
#include <map>

#include "client/offload/object_file.h"

namespace hearth::offload {

class EntryJumps {
 public:
  // It reads all of the object's code. The object must outlive it.
  explicit EntryJumps(ObjectFile& object);

  // Whether one from outside the function does. In doubt, it does. Thread-safe.
  bool LandInPatch(const FunctionPlace& function) const;

 private:
  ObjectFile& object_;
  // By target: where there are bytes that would jump there, if they began an instruction.
  std::multimap<uint64_t, uint64_t> suspects_;
};

}  // namespace hearth::offload
