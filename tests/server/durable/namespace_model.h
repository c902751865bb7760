// What a namespace should hold, and seeded random programs that change it. A copy is independent.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/server/peer.h"

namespace hearth::server_test {

class NamespaceModel {
 public:
  explicit NamespaceModel(uint64_t seed) : random_(seed) {}

  // The text of a program that must succeed. The model takes it as done. If `indivisible`, a crash
  // keeps all of its changes or none.
  std::string NextProgram(bool indivisible);
  // Of that program.
  void TakeResults(const v1::Results& results);
  // Every claim lapses.
  void Restart();

  // Reads all that the namespace has, and expects it to be as the model says.
  void Check(Peer& peer) const;

 private:
  using Numbers = std::vector<uint64_t>;
  // A key, and a payload's elements.
  using Entries = std::vector<std::pair<uint64_t, Numbers>>;

  struct Thing {
    v1::StructureKind kind;
    // A queue's.
    const char* key_type = "U64";
    bool greatest_first = false;
    uint32_t payload_bytes = 0;
    Entries entries;
    std::map<uint64_t, Entries> claims;
    // A vector's elements, a selection's keys, the weights along a graph that is one path, the
    // terrain of a grid of one row, or a manager's order.
    Numbers numbers;
    std::vector<std::string> variable_names;
  };
  struct Named {
    size_t thing;
    bool is_member = false;
    std::map<uint64_t, uint64_t> version;
    // Of the first six variables.
    uint64_t truth_table = 0;
  };
  struct PendingClaim {
    size_t thing;
    Entries entries;
  };

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  Numbers SomeNumbers(uint64_t count, uint64_t bound);
  // Returns the instruction's place.
  size_t Add(std::string instruction);
  // Gives one of a few names to the structure of a result, or to a member of it.
  void BindSomeName(size_t structure, Named named, const std::string& member = "");

  void AddStep(bool alone, bool indivisible);
  void Create();
  void Change(const std::string& name, bool alone, bool indivisible);
  void ChangeQueue(const std::string& queue, size_t thing, bool alone);
  // The operands of an insert.
  std::string NewEntries(Thing& queue);
  void ChangeVector(const std::string& vector, Thing& thing);
  void NameVersion(const std::string& name);
  void NameFunction(const std::string& name);
  void ChangeManager(const std::string& manager, size_t thing, bool may_sift);

  static void Enqueue(Thing& queue, const Entries& entries);
  static Entries TakeFirst(Thing& queue, uint64_t count);
  // A name of the same structure, which need not be this one.
  const std::string& FirstNameOf(size_t thing) const;
  void CheckName(Peer& peer, const std::string& name, const Named& named) const;

  std::mt19937_64 random_;
  std::map<size_t, Thing> things_;
  size_t next_thing_ = 0;
  std::map<std::string, Named> names_;

  // Of the latest program.
  std::vector<std::string> instructions_;
  std::optional<PendingClaim> pending_claim_;
  std::optional<size_t> sifted_;
};

}  // namespace hearth::server_test
