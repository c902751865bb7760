// Environments as the versions of one array, which maps each name's index to its value. A scope or
// a closure keeps the version that it saw, so the versions branch and nothing is ever copied.
#pragma once

#include <hearth/hearth.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace interpreter {

// A version, and the bindings on top of it that the daemon has not been sent.
struct Environment {
  hearth::Handle version = 0;
  std::vector<uint32_t> held_names;
  std::vector<uint64_t> held_values;
};
using Scope = std::shared_ptr<Environment>;

class Environments {
 public:
  struct Statistics {
    uint64_t bindings = 0;
    uint64_t versions = 0;
    uint64_t lookups = 0;
    uint64_t collections = 0;
  };

  explicit Environments(const hearth::Client& client);

  Scope Empty();
  // Holds the update back until a lookup needs it, which may be never.
  Scope Bind(const Scope& parent, uint32_t name, uint64_t value);
  // One round trip, which also sends what was held back.
  std::optional<uint64_t> Lookup(const Scope& scope, uint32_t name);

  // For the collector: every value that the scopes might give, and then the scopes that are live.
  bool crowded() const { return handles_ >= collect_at_; }
  std::vector<uint64_t> ValuesIn(const std::vector<Scope>& scopes) const;
  void Retain(const std::vector<Scope>& live);

  const Statistics& statistics() const { return statistics_; }

 private:
  // Collecting more often costs round trips, and saves device memory.
  static constexpr uint64_t kLeastBetweenCollections = 100;

  // Runs a program whose first instruction writes what the environment held back.
  hearth::Results RunWrite(hearth::Program& program, Environment& environment);

  hearth::Array array_;
  uint64_t handles_ = 0;
  uint64_t collect_at_ = kLeastBetweenCollections;
  Statistics statistics_;
};

}  // namespace interpreter
