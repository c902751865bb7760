// What client processes asked of one priority queue, what they were told, and when.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <utility>
#include <vector>

namespace hearth::linearizability {

using Entry = std::pair<uint64_t, uint64_t>;  // A key and its payload.

enum class Kind : uint8_t { kInsert, kDelete, kPeek, kSize, kClaim, kAcknowledge, kReturn };

struct Operation {
  Kind kind = Kind::kSize;
  // On a clock that the processes share: before the request left, and after the reply came.
  int64_t called = 0;
  int64_t returned = 0;

  std::vector<Entry> given = {};  // Inserted, acknowledged as successors, or returned.
  uint64_t count = 0;             // The most entries to take, or the size of a claim that ends.
  uint64_t up_to = UINT64_MAX;

  std::vector<Entry> taken = {};
  uint64_t queued = 0;   // The answer to kInsert, kAcknowledge and kSize.
  uint64_t claimed = 0;  // To kSize.
  bool drained = false;  // To kClaim.

  bool operator==(const Operation&) const = default;
};

// One process's operations, each of which returned before the next was called.
using Session = std::vector<Operation>;
using History = std::vector<Session>;

// One line of text.
std::ostream& operator<<(std::ostream& out, const Operation& operation);
std::istream& operator>>(std::istream& in, Operation& operation);

}  // namespace hearth::linearizability
