// A namespace with every kind of structure. tests/data/format-1.hearth was saved from it, so what
// these make and expect must never change.
#pragma once

#include <hearth/client.h>

#include <cstddef>

namespace hearth::client_test {

inline constexpr size_t kEveryStructureNames = 15;

void MakeEveryStructure(const Client& client);
// Changes nothing that has a name.
void ExpectEveryStructure(const Client& client);

}  // namespace hearth::client_test
