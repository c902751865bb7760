// A queue of any form, and a std::multiset that each of its results must agree with.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/server/peer.h"

namespace hearth::heap_test {

inline constexpr uint64_t kEverything = UINT64_MAX;

// It holds every key of every type exactly.
using Key = long double;

struct Form {
  v1::ElementType key_type = v1::ELEMENT_TYPE_U64;
  bool greatest_first = false;
  uint32_t payload_bytes = 0;
};

struct Row {
  Key key;
  // A number has its most significant byte first, so that it compares as a string does.
  std::string payload;
};
using Rows = std::vector<Row>;

enum class Keys : uint8_t { kAnyBits, kExtreme, kFew, kRising, kFalling, kEqual };
inline constexpr int kKindsOfKeys = 6;

class RowSource {
 public:
  RowSource(const Form& form, uint64_t seed) : form_(form), random_(seed) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  Key DrawKey(Keys kind);
  Rows Draw(uint64_t count, Keys kind = Keys::kAnyBits);

 private:
  Form form_;
  std::mt19937_64 random_;
  int64_t rising_ = 0;
  int64_t falling_ = 1 << 24;
};

// What disagrees with the model is thrown, and GoogleTest reports it as a failure.
class CheckedQueue {
 public:
  explicit CheckedQueue(server_test::Peer& peer, const Form& form = {});

  uint64_t size() const { return model_.size(); }
  // The key of the entry that has this many before it.
  Key KeyAt(uint64_t rank) const { return std::next(model_.begin(), rank)->key; }
  // Oldest first.
  std::vector<uint64_t> claims() const;

  // Returns its Verdict.
  std::string TryInsert(const Rows& rows);
  void Insert(const Rows& rows);
  void Merge(const CheckedQueue& source);
  void Peek(uint64_t count);
  Rows DeleteMin(uint64_t count, std::optional<Key> up_to = std::nullopt);
  void Claim(uint64_t count, std::optional<Key> up_to = std::nullopt);
  void Acknowledge(uint64_t claim, const Rows& successors);
  void Return(uint64_t claim);
  void Discard(Key after);
  void CheckSize();

 private:
  struct Order {
    bool Before(Key a, Key b) const;
    bool operator()(const Row& a, const Row& b) const;
    bool greatest_first;
  };

  // `name` and `fields` are as in program_text.h.
  v1::Program Begin(const std::string& name, const std::string& fields = "") const;
  void ExpectNumbers(const v1::Program& program, const std::vector<uint64_t>& numbers);
  // Runs a delete or a peek, checks it against the model, and returns the claim and the entries.
  std::pair<uint64_t, Rows> Least(v1::Program program, uint64_t count, std::optional<Key> up_to);

  server_test::Peer& peer_;
  Form form_;
  uint64_t handle_;
  std::multiset<Row, Order> model_;
  std::map<uint64_t, Rows> claims_;
};

}  // namespace hearth::heap_test
