#include "examples/interpreter/environments.h"

#include <algorithm>

#include "examples/or_throw.h"

namespace interpreter {
namespace {

// A new scope copies what its parent holds back, so there has to be a bound.
constexpr size_t kMostHeld = 256;

std::vector<hearth::Handle> VersionsOf(const std::vector<Scope>& scopes) {
  std::vector<hearth::Handle> versions;
  versions.reserve(scopes.size());
  for (const Scope& scope : scopes) versions.push_back(scope->version);
  std::ranges::sort(versions);
  versions.erase(std::ranges::unique(versions).begin(), versions.end());
  return versions;
}

}  // namespace

Environments::Environments(const hearth::Client& client)
    : array_(OrThrow(hearth::Array::Create(client))) {}

Scope Environments::Empty() {
  hearth::Program program;
  const hearth::ResultRef empty = program.ArrayEmpty(array_);
  return std::make_shared<Environment>(
      Environment{.version = OrThrow(array_.client().Run(program).One(empty))});
}

Scope Environments::Bind(const Scope& parent, uint32_t name, uint64_t value) {
  ++statistics_.bindings;
  if (parent->held_names.size() == kMostHeld) {
    hearth::Program program;
    program.ArrayWrite(array_, parent->version, parent->held_names, parent->held_values);
    OrThrow(RunWrite(program, *parent).status());
  }
  auto scope = std::make_shared<Environment>(*parent);
  scope->held_names.push_back(name);
  scope->held_values.push_back(value);
  return scope;
}

std::optional<uint64_t> Environments::Lookup(const Scope& scope, uint32_t name) {
  ++statistics_.lookups;
  const bool holding = !scope->held_names.empty();
  hearth::Program program;
  hearth::Operand version = scope->version;
  if (holding) version = program.ArrayWrite(array_, version, scope->held_names, scope->held_values);
  const auto [value, found] = program.ArrayLookup(array_, version, name);
  const hearth::Results results =
      holding ? RunWrite(program, *scope) : array_.client().Run(program);
  if (OrThrow(results.One<uint8_t>(found)) == 0) return std::nullopt;
  return OrThrow(results.One(value));
}

std::vector<uint64_t> Environments::ValuesIn(const std::vector<Scope>& scopes) const {
  hearth::Program program;
  const hearth::ResultRef sent = program.ArrayRange(array_, VersionsOf(scopes)).values;
  std::vector<uint64_t> values = OrThrow(array_.client().Run(program).Get<uint64_t>(sent));
  for (const Scope& scope : scopes) {
    values.insert(values.end(), scope->held_values.begin(), scope->held_values.end());
  }
  return values;
}

void Environments::Retain(const std::vector<Scope>& live) {
  ++statistics_.collections;
  const std::vector<hearth::Handle> versions = VersionsOf(live);
  hearth::Program program;
  program.ArrayRetain(array_, versions);
  OrThrow(array_.client().Run(program).status());
  handles_ = versions.size();
  collect_at_ = 2 * handles_ + kLeastBetweenCollections;
}

hearth::Results Environments::RunWrite(hearth::Program& program, Environment& environment) {
  hearth::Results results = array_.client().Run(program);
  environment = {.version = OrThrow(results.One({.instruction = 0}))};
  ++statistics_.versions;
  ++handles_;
  return results;
}

}  // namespace interpreter
