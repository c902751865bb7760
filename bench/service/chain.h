// A chain of versions of an array, in which the answer to any lookup can be worked out.
#pragma once

#include <hearth/array.h>

#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "bench/check.h"

namespace hearth::bench {

// Version v is the one before it, with index v % kIndices set to v.
struct Chain {
  static constexpr uint32_t kIndices = 1 << 16;
  // The length of the chain whose last version is named for others to open.
  static constexpr uint32_t kNamedLength = 3 * kIndices / 2;
  static constexpr const char* kName = "chain";

  static Chain Make(const Client& client, uint32_t length) {
    std::vector<uint32_t> indices(length);
    std::vector<uint64_t> values(length);
    std::iota(values.begin(), values.end(), 0);
    for (uint32_t version = 0; version < length; ++version) indices[version] = version % kIndices;
    const Array array = Must(Array::Create(client));
    return {array, Must(array.Update(Must(array.Empty()), indices, values, 1))};
  }

  static std::optional<uint64_t> At(uint32_t version, uint32_t index) {
    if (index > version) return std::nullopt;
    return version - (version - index) % kIndices;
  }

  static void MakeNamed(const Client& client, const std::string& name = kName) {
    const Chain chain = Make(client, kNamedLength);
    Program program;
    program.BindMember(name, chain.array, chain.versions.handles().back(), Replace::Always());
    Must(client.Run(program).status());
  }

  // In a named chain that has been opened.
  static void CheckLookup(const OpenedArray& opened, uint32_t index) {
    Check(Must(opened.array.Get(opened.version, index)) == At(kNamedLength - 1, index), "a lookup");
  }

  Array array;
  Versions versions;
};

}  // namespace hearth::bench
