#include "tests/linearizability/history.h"

#include <algorithm>
#include <array>
#include <istream>
#include <ostream>
#include <string>

namespace hearth::linearizability {
namespace {

// In the order of Kind.
constexpr std::array kKindNames = {"insert", "delete",      "peek",  "size",
                                   "claim",  "acknowledge", "return"};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Operation& operation) {
  out << kKindNames[static_cast<size_t>(operation.kind)] << " called " << operation.called
      << " returned " << operation.returned << " count " << operation.count << " up_to "
      << operation.up_to << " queued " << operation.queued << " claimed " << operation.claimed
      << " drained " << operation.drained;
  for (const auto& [key, payload] : operation.given) out << " given " << key << " " << payload;
  for (const auto& [key, payload] : operation.taken) out << " taken " << key << " " << payload;
  return out << " end";
}

std::istream& operator>>(std::istream& in, Operation& operation) {
  std::string word;
  in >> word;
  const auto* const name = std::ranges::find(kKindNames, word);
  if (name == kKindNames.end()) in.setstate(std::ios::failbit);
  operation = {.kind = static_cast<Kind>(name - kKindNames.begin())};
  in >> word >> operation.called >> word >> operation.returned >> word >> operation.count >> word >>
      operation.up_to >> word >> operation.queued >> word >> operation.claimed >> word >>
      operation.drained;
  while (in >> word && word != "end") {
    Entry& entry = (word == "given" ? operation.given : operation.taken).emplace_back();
    in >> entry.first >> entry.second;
  }
  return in;
}

}  // namespace hearth::linearizability
