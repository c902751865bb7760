#include "server/engine/instructions/bdd_graph.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "kernels/bdd/plan.h"

namespace hearth::server {
namespace {

// An AND takes the literals of cubes this short into one cube, which needs no layer. Longer ones
// would let a plan grow much faster than its request.
constexpr uint32_t kShortCubeLiterals = 4;
// After this many, a search gives up and overwrites. More would share a few more signals, and let a
// request that makes hashes collide cost more.
constexpr int kMostProbes = 8;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Fills a plan's words in any order.
class PlanWriter {
 public:
  explicit PlanWriter(const kernels::bdd::PlanHeader& header)
      : literals(cube_ends + header.cubes),
        gates(literals + header.literals),
        layer_ends(gates + size_t{3} * header.gates),
        last_layers(layer_ends + header.layers),
        outputs(last_layers + 1 + header.inputs + header.cubes + header.gates),
        words_{.type = kU32, .length = outputs + header.outputs} {
    words_.owned.resize(words_.length * sizeof(uint32_t));
    std::memcpy(words_.owned.data(), &header, sizeof header);
  }

  void Put(size_t place, std::span<const uint32_t> words) {
    std::memcpy(words_.owned.data() + place * sizeof(uint32_t), words.data(), words.size_bytes());
  }
  void Put(size_t place, uint32_t word) { Put(place, {&word, 1}); }

  Value Finish() && { return std::move(words_); }

  // Where each part begins.
  const size_t cube_ends = sizeof(kernels::bdd::PlanHeader) / sizeof(uint32_t);
  const size_t literals, gates, layer_ends, last_layers, outputs;

 private:
  Value words_;
};

}  // namespace

using Literal = BddGraph::Literal;

BddGraph::BddGraph(uint32_t inputs, const Expected& expected) : inputs_(inputs) {
  signals_.reserve(1 + inputs + expected.cubes + expected.joins + expected.ites);
  signals_.resize(1 + inputs);
  cube_literals_.reserve(expected.cube_literals);
  known_.resize(std::bit_ceil(2 * (expected.cubes + expected.joins)));
}

Literal BddGraph::Cube(std::span<const uint32_t> literals) {
  if (literals.empty()) return kTrue;
  // A cube is built from the bottom up. Files list most from the top down, and so need no sorting.
  ordered_.resize(literals.size());
  auto place = ordered_.rbegin();
  int64_t above = -1;
  bool rising = true;
  for (const uint32_t literal : literals) {
    *place++ = literal;
    rising &= literal > above;
    above = literal | 1;
  }
  if (!rising) {
    if (!std::ranges::is_sorted(ordered_)) std::ranges::sort(ordered_);
    std::ranges::reverse(ordered_);
    ordered_.erase(std::unique(ordered_.begin(), ordered_.end()), ordered_.end());
  }
  variables_ = std::max<uint64_t>(variables_, ordered_.front() / 2 + 1);
  const auto opposed = [](uint32_t a, uint32_t b) { return (a ^ b) == 1; };
  if (!rising && std::ranges::adjacent_find(ordered_, opposed) != ordered_.end()) return kFalse;
  // A variable and its negation are one signal.
  const uint32_t negated = ordered_.size() == 1 ? ordered_.front() % 2 : 0;
  ordered_.front() ^= negated;
  return SharedCube(ordered_) ^ negated;
}

Literal BddGraph::And(std::span<Literal> operands) {
  ++ands_;
  gathered_.clear();
  size_t kept = 0;
  size_t cube_position = 0;
  for (const Literal operand : operands) {
    if (operand == kTrue) continue;
    uint32_t& mark = signals_[operand / 2].mark;
    const uint32_t own_mark = 2 * ands_ + operand % 2;
    if (operand == kFalse || mark == (own_mark ^ 1)) return kFalse;
    if (mark == own_mark) continue;
    mark = own_mark;
    const bool none_gathered = gathered_.empty();
    if (GatherIfShortCube(operand)) {
      if (!none_gathered) continue;
      cube_position = kept;
    }
    operands[kept++] = operand;
  }
  if (kept == 0) return kTrue;
  if (!gathered_.empty()) operands[cube_position] = Cube(gathered_);
  return JoinEarliestFirst(operands.first(kept),
                           [&](Literal a, Literal b) { return AndOfTwo(a, b); });
}

Literal BddGraph::Or(std::span<Literal> operands) {
  for (Literal& operand : operands) operand ^= 1;
  return And(operands) ^ 1;
}

Literal BddGraph::Xor(std::span<Literal> operands) {
  Literal parity = kFalse;
  size_t kept = 0;
  for (const Literal operand : operands) {
    parity ^= operand % 2;
    if (operand > kTrue) operands[kept++] = operand & ~1U;
  }
  if (kept == 0) return parity;
  return parity ^ JoinEarliestFirst(operands.first(kept),
                                    [&](Literal a, Literal b) { return XorOfTwo(a, b); });
}

// These are not shared: most are the nodes of a diagram, which has no two alike.
Literal BddGraph::Ite(Literal f, Literal g, Literal h) {
  if (f == kTrue || g == h) return g;
  if (f == kFalse) return h;
  if (g <= kTrue && h <= kTrue) return f ^ h;
  return AddGate(f, g, h);
}

Value BddGraph::Finish(std::span<const Literal> outputs) && {
  kernels::bdd::PlanHeader header{.inputs = inputs_,
                                  .outputs = static_cast<uint32_t>(outputs.size())};
  for (const Literal output : outputs) {
    signals_[output / 2].last_layer = UINT32_MAX;
    header.layers = std::max(header.layers, Layer(output));
  }
  header.paired_layers = header.layers / 2 * 2;
  // For each layer, and the cubes before them: how many are needed, and then the next one's place.
  std::vector<uint32_t> places(1 + header.layers);
  for (size_t id = signals_.size() - 1; id > inputs_; --id) {
    const Signal& signal = signals_[id];
    if (signal.last_layer == 0) continue;
    ++places[signal.layer];
    if (signal.layer == 0) {
      header.literals += signal.operands[1];
      header.longest_cube = std::max(header.longest_cube, signal.operands[1]);
      continue;
    }
    ++header.gates;
    bool pairs = signal.operands[2] == kFalse;
    for (const Literal operand : signal.operands) {
      uint32_t& last_layer = signals_[operand / 2].last_layer;
      last_layer = std::max(last_layer, signal.layer);
      pairs &= signal.layer % 2 != 0 || operand % 2 == 0 || Layer(operand) + 1 != signal.layer;
    }
    if (!pairs) header.paired_layers = std::min(header.paired_layers, (signal.layer - 1) / 2 * 2);
  }
  header.cubes = places.front();
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);

  PlanWriter plan(header);
  std::vector<uint32_t> numbers(signals_.size());
  const auto renumber = [&](Literal literal) { return numbers[literal / 2] * 2 + literal % 2; };
  uint32_t literals = 0;
  for (uint32_t id = 0; id < signals_.size(); ++id) {
    const Signal& signal = signals_[id];
    if (id > inputs_ && signal.last_layer == 0) continue;
    numbers[id] = id <= inputs_ ? id : 1 + inputs_ + places[signal.layer]++;
    plan.Put(plan.last_layers + numbers[id], signal.last_layer);
    if (id <= inputs_) continue;
    const size_t place = numbers[id] - 1 - inputs_;
    if (signal.layer == 0) {
      plan.Put(plan.literals + literals, LiteralsOf(signal));
      literals += signal.operands[1];
      plan.Put(plan.cube_ends + place, literals);
    } else {
      const auto [f, g, h] = signal.operands;
      plan.Put(plan.gates + 3 * (place - header.cubes),
               std::array{renumber(f), renumber(g), renumber(h)});
    }
  }
  for (uint32_t layer = 1; layer <= header.layers; ++layer) {
    plan.Put(plan.layer_ends + layer - 1, places[layer] - header.cubes);
  }
  for (size_t i = 0; i < outputs.size(); ++i) plan.Put(plan.outputs + i, renumber(outputs[i]));
  return std::move(plan).Finish();
}

Literal BddGraph::Add(const Signal& signal) {
  signals_.push_back(signal);
  return 2 * (signals_.size() - 1);
}

Literal BddGraph::AddGate(Literal f, Literal g, Literal h) {
  return Add({.operands = {f, g, h}, .layer = 1 + std::max({Layer(f), Layer(g), Layer(h)})});
}

// A general hash map would take longer than all the rest of a small build's planning.
template <typename Matches, typename Make>
Literal BddGraph::Share(uint64_t hash, Matches matches, Make make) {
  size_t slot = (hash ^ hash >> 32) * kGoldenRatio >> 32;
  for (int probe = 0; probe < kMostProbes; ++probe) {
    slot = (slot + 1) & (known_.size() - 1);
    if (known_[slot] == kFalse) break;
    if (matches(signals_[known_[slot] / 2])) return known_[slot];
  }
  return known_[slot] = make();
}

Literal BddGraph::SharedGate(Literal f, Literal g, Literal h) {
  return Share(
      f * kGoldenRatio + g + h,
      [&](const Signal& other) {
        return other.operands[0] == f && other.operands[1] == g && other.operands[2] == h &&
               other.layer != 0;
      },
      [&] { return AddGate(f, g, h); });
}

Literal BddGraph::SharedCube(std::span<const uint32_t> falling) {
  uint64_t hash = 0;
  for (const uint32_t literal : falling) hash = std::rotl(hash, 7) + literal + 1;
  const auto check = static_cast<uint32_t>(hash * kGoldenRatio >> 32);
  return Share(
      hash,
      [&](const Signal& other) {
        return other.operands[2] == check && other.layer == 0 &&
               std::ranges::equal(LiteralsOf(other), falling);
      },
      [&] {
        const auto first = static_cast<uint32_t>(cube_literals_.size());
        cube_literals_.insert(cube_literals_.end(), falling.begin(), falling.end());
        return Add({.operands = {first, static_cast<uint32_t>(falling.size()), check}});
      });
}

std::span<const uint32_t> BddGraph::LiteralsOf(const Signal& cube) const {
  return std::span(cube_literals_).subspan(cube.operands[0], cube.operands[1]);
}

Literal BddGraph::AndOfTwo(Literal a, Literal b) {
  if (a > b) std::swap(a, b);
  if (a == kTrue || a == b) return b;
  return a == kFalse || (a ^ b) == 1 ? kFalse : SharedGate(a, b, kFalse);
}

// Neither is negated.
Literal BddGraph::XorOfTwo(Literal a, Literal b) {
  if (a > b) std::swap(a, b);
  if (a == b) return kFalse;
  return a == kFalse ? b : SharedGate(a, b ^ 1, b);
}

bool BddGraph::GatherIfShortCube(Literal literal) {
  const Signal& signal = signals_[literal / 2];
  const uint32_t negated = literal % 2;
  const uint32_t most = negated != 0 ? 1 : kShortCubeLiterals;
  if (literal / 2 <= inputs_ || signal.layer != 0 || signal.operands[1] > most) return false;
  // From the top down, as Cube likes them.
  const std::span<const uint32_t> own = LiteralsOf(signal);
  for (size_t i = own.size(); i-- > 0;) gathered_.push_back(own[i] ^ negated);
  return true;
}

// Each layer joins the operands that are ready by then in pairs, which ends as early as any tree
// can. The pairs are of neighbours, since those tend to be related and have small products.
template <typename JoinTwo>
Literal BddGraph::JoinEarliestFirst(std::span<const Literal> operands, JoinTwo join) {
  if (operands.size() <= 2) {
    return operands.size() == 1 ? operands[0] : join(operands[0], operands[1]);
  }
  waiting_.resize(operands.size());
  for (uint32_t i = 0; i < operands.size(); ++i) waiting_[i] = {i, operands[i]};
  const auto layer_of = [&](const Operand& operand) { return Layer(operand.literal); };
  if (!std::ranges::is_sorted(waiting_, {}, layer_of)) {
    std::ranges::stable_sort(waiting_, {}, layer_of);
  }
  ready_.clear();
  auto next = waiting_.begin();
  for (uint32_t layer = 0; ready_.size() > 1 || next != waiting_.end(); ++layer) {
    if (ready_.size() <= 1) layer = layer_of(*next);
    const auto end = std::ranges::upper_bound(next, waiting_.end(), layer, {}, layer_of);
    const auto arrived = ready_.insert(ready_.end(), next, end);
    next = end;
    std::ranges::inplace_merge(ready_, arrived, {}, &Operand::position);
    for (size_t i = 0; i < ready_.size(); i += 2) {
      Operand pair = ready_[i];
      if (i + 1 < ready_.size()) pair.literal = join(pair.literal, ready_[i + 1].literal);
      ready_[i / 2] = pair;
    }
    ready_.resize((ready_.size() + 1) / 2);
  }
  return ready_.front().literal;
}

}  // namespace hearth::server
