// Loop nests as the protocol has them, for Program. proto/hearth/v1/nest.proto defines each field,
// and the enums' numbers are its own. NestBuilder and Nest are the easier way.
#pragma once

#include <hearth/operand.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace hearth {

enum class NestType : int32_t { kNone, kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

enum class NestOperation : int32_t {
  kConstant = 1,
  kParameter,
  kLoop,
  kEnd,
  kLoad,
  kStore,
  kGet,
  kSet,
  kResult,
  kRequire,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kRemainder,
  kMultiplyHigh,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kSquareRoot,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kSelect,
  kConvert,
  kReinterpret,
};

struct NestStep {
  NestOperation operation{};
  NestType type = NestType::kNone;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint64_t number = 0;
  std::optional<uint32_t> when = std::nullopt;
};

// Like an Operand, use it only as an argument.
struct NestMemory {
  // Absent: `zeros` bytes.
  std::optional<Operand> values = std::nullopt;
  uint64_t zeros = 0;
  bool writable = false;
};

struct NestArrayPlace {
  uint32_t memory = 0;
  uint64_t start_bytes = 0;
  uint64_t bytes = 0;
  uint64_t first_offset = 0;
};

struct NestOptions {
  // The call is declined if it is estimated to take longer.
  absl::Duration budget = absl::InfiniteDuration();
  // Gives the verdict, and does not run.
  bool check_only = false;
};

enum class NestWay : int32_t { kDeclined = 1, kSequential, kParallel };

// Which way a call went, and why.
struct NestVerdict {
  // Statements that run together, and their loops whose rounds run side by side, by their steps.
  struct Part {
    std::vector<uint32_t> statements;
    std::vector<uint32_t> parallel_loops;
  };

  NestWay way = NestWay::kDeclined;
  std::string reason;
  absl::Duration estimate;
  std::vector<Part> parts;
};

}  // namespace hearth
