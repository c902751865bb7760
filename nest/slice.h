// Statements with all the steps that they need. A value that two slices need is computed by both,
// so slices hand each other nothing but what is in memory.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "nest/instance.h"

namespace hearth::nest {

struct Slice {
  void Add(const Slice& other);

  // In ascending order.
  std::vector<StepId> statements;
  // Neither constants nor the arithmetic of counts and offsets, which their forms replace.
  std::bitset<kMostSteps> steps;
  // Places in Instance::accesses.
  std::bitset<kMostAccesses> accesses;
  // Those out of whose rounds a variable's value comes to it, so that it needs them all, in order.
  LoopSet carrying;
  // The loops round all its statements, outermost first.
  std::vector<uint32_t> path;
};

// One for each statement, in their order.
std::vector<Slice> SliceStatements(const Instance& instance);

}  // namespace hearth::nest
