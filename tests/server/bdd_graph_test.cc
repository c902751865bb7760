// The plans that a build's gates are lowered to.
#include "server/engine/instructions/bdd_graph.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <vector>

#include "kernels/bdd/plan.h"

namespace hearth::server {
namespace {

using kernels::bdd::PlanHeader;
using Literals = std::vector<BddGraph::Literal>;

// Truth tables of six variables.
constexpr std::array<uint64_t, 6> kVariables = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                0xffff0000ffff0000, 0xffffffff00000000};

uint64_t TableOf(const auto& tables, uint32_t literal) {
  return literal % 2 == 0 ? tables.at(literal / 2) : ~tables.at(literal / 2);
}

PlanHeader HeaderOf(const Value& plan) {
  PlanHeader header{};
  std::memcpy(&header, plan.owned.data(), sizeof header);
  return header;
}

// The outputs of a plan that has no inputs. A gate sees only the layers before its own.
std::vector<uint64_t> Evaluate(const Value& plan) {
  const PlanHeader header = HeaderOf(plan);
  size_t next = sizeof header / sizeof(uint32_t);
  const auto take = [&](size_t count) {
    Literals words(count);
    for (uint32_t& word : words) word = plan.number<uint32_t>(next++);
    return words;
  };
  const Literals cube_ends = take(header.cubes);
  const Literals literals = take(header.literals);
  const Literals gates = take(size_t{3} * header.gates);
  const Literals layer_ends = take(header.layers);
  const Literals last_layers = take(1 + header.cubes + header.gates);
  const Literals outputs = take(header.outputs);
  EXPECT_EQ(next, plan.length);

  std::vector<uint64_t> tables = {0};
  size_t at = 0;
  for (const uint32_t end : cube_ends) {
    uint64_t table = ~uint64_t{0};
    for (; at < end; ++at) {
      table &= TableOf(kVariables, literals[at]);
      EXPECT_TRUE(at + 1 == end || literals[at] / 2 > literals[at + 1] / 2);
    }
    tables.push_back(table);
  }
  at = 0;
  for (uint32_t layer = 1; layer <= header.layers; ++layer) {
    const std::vector<uint64_t> earlier = tables;
    const auto read = [&](uint32_t literal) {
      EXPECT_GE(last_layers[literal / 2], layer);
      return TableOf(earlier, literal);
    };
    EXPECT_LT(at, layer_ends[layer - 1]);
    for (; at < layer_ends[layer - 1]; ++at) {
      const uint64_t f = read(gates[3 * at]);
      tables.push_back((f & read(gates[3 * at + 1])) | (~f & read(gates[3 * at + 2])));
    }
  }
  std::vector<uint64_t> results(outputs.size());
  std::ranges::transform(outputs, results.begin(), [&](uint32_t o) { return TableOf(tables, o); });
  return results;
}

TEST(BddGraphTest, APlanComputesWhatWasAskedForHoweverSmallItsTables) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 2000; ++round) {
    BddGraph graph(0, {.joins = round % 40});
    Literals made = {BddGraph::kFalse};
    std::vector<uint64_t> tables = {0};
    while (made.size() < 30) {
      const uint32_t kind = made.size() < 8 ? 0 : random() % 5;
      Literals picks(kind == 4 ? 3 : random() % 7), operands;
      uint64_t all = ~uint64_t{0}, any = 0, parity = 0;
      for (uint32_t& pick : picks) {
        pick = random() % (2 * (kind == 0 ? kVariables.size() : made.size()));
        const uint64_t table = kind == 0 ? TableOf(kVariables, pick) : TableOf(tables, pick);
        all &= table;
        any |= table;
        parity ^= table;
        if (kind != 0) operands.push_back(made[pick / 2] ^ (pick % 2));
      }
      if (kind == 4) {
        const uint64_t f = TableOf(tables, picks[0]);
        tables.push_back((f & TableOf(tables, picks[1])) | (~f & TableOf(tables, picks[2])));
        made.push_back(graph.Ite(operands[0], operands[1], operands[2]));
        continue;
      }
      tables.push_back(std::array{all, all, any, parity}[kind]);
      made.push_back(kind == 0   ? graph.Cube(picks)
                     : kind == 1 ? graph.And(operands)
                     : kind == 2 ? graph.Or(operands)
                                 : graph.Xor(operands));
    }
    const size_t outputs = 1 + random() % made.size();
    ASSERT_EQ(Evaluate(std::move(graph).Finish(std::span(made).last(outputs))),
              std::vector(tables.end() - outputs, tables.end()))
        << round;
  }
}

TEST(BddGraphTest, OperandsThatAreReadyEarlyAreJoinedWhileALateOneIsMade) {
  BddGraph graph(11, {});
  const BddGraph::Literal late = graph.Ite(graph.Ite(graph.Ite(2, 4, 6), 4, 6), 4, 6);
  Literals operands = {8, 10, 12, late, 14, 16, 18, 20, 22};
  const Literals outputs = {graph.And(operands)};
  EXPECT_EQ(HeaderOf(std::move(graph).Finish(outputs)).layers, 4);
}

TEST(BddGraphTest, ConstantsRepeatsAndVariablesCostNoGatesOfTheirOwn) {
  BddGraph graph(1, {.cubes = 8, .joins = 8});
  const auto variable = [&](uint32_t literal) { return graph.Cube({&literal, 1}); };
  Literals first = {variable(0), 2, BddGraph::kTrue, variable(3), 2, variable(4)};
  Literals second = {graph.Cube(Literals{4, 0, 3}), 2};
  const Literals outputs = {graph.And(first), graph.And(second)};
  const PlanHeader header = HeaderOf(std::move(graph).Finish(outputs));
  EXPECT_EQ(header.cubes, 1);
  EXPECT_EQ(header.gates, 1);
}

}  // namespace
}  // namespace hearth::server
