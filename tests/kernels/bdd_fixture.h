// What the BDD tests share: a daemon with a client, and functions whose sizes are known.
#pragma once

#include <gmock/gmock.h>
#include <hearth/hearth.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::bdd_test {

using client_test::Must;
using client_test::ReasonFor;

using Variables = std::vector<uint32_t>;
using Bits = std::vector<uint8_t>;

class BddTest : public ::testing::Test {
 protected:
  // Replaces the daemon that is running, if there is one.
  void Start(const testing::DaemonOptions& options = {});
  BddManager Manager(uint32_t variables) { return Must(BddManager::Create(*client_, variables)); }

  std::optional<testing::TestDaemon> daemon_;
  std::optional<Client> client_;
};

// `count` numbers from `first` up, `stride` apart.
Variables Iota(uint32_t count, uint32_t first = 0, uint32_t stride = 1);
// Iota(count) in an order that the seed fixes.
Variables Shuffled(uint32_t count, uint32_t seed);
// `top`, and then the rest of `order` as it was.
Variables WithOnTop(Variables top, const Variables& order);
// In decimal.
std::string PowerOfTwo(uint32_t exponent, int plus = 0);

// The AND, OR or XOR of some variables.
Functions Join(const BddManager& manager, Circuit::Gate gate, const Variables& variables);

// x1 y1 + x2 y2 + ... + xn yn, a term at a time, over the inputs x1 to xn and then y1 to yn. It has
// 2^(n + 1) - 2 nodes in that order, and the least possible, 2n, in PairedOrder.
Circuit SumOfPairs(uint32_t n);
Variables PairedOrder(uint32_t n);

// Whether f and g are the same functions, row by row.
bool Same(const BddManager& manager, const Functions& f, const Functions& g);
// The nodes that a collection leaves, once the functions that are gone have been released.
uint64_t LiveNodes(const BddManager& manager);
// Exports the functions. Throws unless the diagram is ordered and reduced, with no node that is
// repeated or out of reach.
Diagram CanonicalExport(const BddManager& manager, const Functions& functions);

}  // namespace hearth::bdd_test
