// Random batches of operations on one structure, with every result checked against a model.
#pragma once

#include <hearth/hearth.h>

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace hearth::bench {

using Random = std::mt19937_64;

// Each class has a Step, which sends one batch of at most `rows` operations and returns how many.

// Inserts and delete-mins.
class QueueLoad {
 public:
  explicit QueueLoad(const Client& client);
  uint64_t Step(uint64_t rows, Random& random);
  // Takes what is left, so that every insert has been checked.
  uint64_t Drain() { return DeleteMin(model_.size() + 1); }

 private:
  uint64_t DeleteMin(uint64_t rows);

  Queue<> queue_;
  std::multiset<std::pair<uint64_t, uint64_t>> model_;
};

// Inserts and delete-mins on a named queue that other processes use too. No one process knows what
// it holds, so each checks the order within its batches, and accounts for the payloads.
class SharedQueueLoad {
 public:
  // A payload is the number of the process above these bits, and a count of its inserts in them.
  static constexpr int kSerialBits = 40;

  SharedQueueLoad(const Client& client, uint32_t process);
  uint64_t Step(uint64_t rows, Random& random);
  uint64_t DeleteMin(uint64_t rows);

  uint64_t inserted() const { return inserted_; }
  const std::vector<uint64_t>& taken() const { return taken_; }

 private:
  Queue<> queue_;
  uint64_t process_;
  uint64_t inserted_ = 0;
  std::vector<uint64_t> taken_;
};

// Updates, lookups and deletes, all over a tree of versions.
class ArrayLoad {
 public:
  explicit ArrayLoad(const Client& client);
  uint64_t Step(uint64_t rows, Random& random);

 private:
  // How many different indices are used. Every update copies a cell for each.
  static constexpr uint32_t kSlots = 32;

  struct Version {
    Handle handle = 0;
    std::array<std::optional<uint64_t>, kSlots> cells;
  };

  uint64_t Update(uint64_t rows, Random& random);
  uint64_t Lookup(uint64_t rows, Random& random);
  uint64_t Delete(uint64_t rows, Random& random);

  Array array_;
  Versions empty_;
  std::vector<Version> live_;  // The first is `empty_`, and is never deleted.
};

// Applies of all 16 operators to functions of six variables, whose truth tables fit in a word.
// The instructions that check them are not counted as operations.
class BddLoad {
 public:
  BddLoad(const Client& client, Random& random);
  uint64_t Step(uint64_t rows, Random& random);

 private:
  // Adds instructions that make the functions with these truth tables, from `quarters_`.
  ResultRef Compose(Program& program, const std::vector<uint64_t>& tables, Delivery delivery) const;

  BddManager manager_;
  Functions top_;       // The first two variables.
  Functions quarters_;  // Every function of the last four, by truth table.
  std::vector<uint64_t> operand_tables_;
  std::vector<Handle> operands_;
};

}  // namespace hearth::bench
