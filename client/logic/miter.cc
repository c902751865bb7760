#include "client/logic/miter.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "client/formats/structural_order.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

using formats::Netlist;
using Names = std::vector<std::string>;

constexpr uint32_t kNoPartner = UINT32_MAX;

template <typename Pin>
Names NamesOf(const std::vector<Pin>& pins) {
  Names names;
  names.reserve(pins.size());
  for (const Pin& pin : pins) names.push_back(pin.name);
  return names;
}

// For each of `from`, its position in `to`, or kNoPartner. Pins that share a name pair up in turn.
std::vector<uint32_t> Namesakes(const Names& from, const Names& to) {
  absl::flat_hash_map<absl::string_view, std::vector<uint32_t>> unpaired;
  for (uint32_t i = to.size(); i-- > 0;) unpaired[to[i]].push_back(i);
  std::vector<uint32_t> partners(from.size(), kNoPartner);
  for (size_t i = 0; i < from.size(); ++i) {
    std::vector<uint32_t>& positions = unpaired[from[i]];
    if (positions.empty()) continue;
    partners[i] = positions.back();
    positions.pop_back();
  }
  return partners;
}

std::vector<uint32_t> Positions(size_t count) {
  std::vector<uint32_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

absl::Status CheckNamesakes(const char* kind, const Names& from, const char* from_circuit,
                            const Names& to, const char* to_circuit) {
  const std::vector<uint32_t> partners = Namesakes(from, to);
  const auto lone = std::ranges::find(partners, kNoPartner);
  if (lone == partners.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", kind, " ", formats::Quote(from[lone - partners.begin()]), " of the ",
                   from_circuit, " circuit has no partner of that name in the ", to_circuit));
}

// For each of A's pins, the position of B's.
absl::StatusOr<std::vector<uint32_t>> Match(const char* kind, const Names& a, const Names& b,
                                            Matching matching) {
  if (matching == Matching::kByName) {
    HEARTH_CLIENT_TRY(CheckNamesakes(kind, a, "first", b, "second"));
    HEARTH_CLIENT_TRY(CheckNamesakes(kind, b, "second", a, "first"));
    return Namesakes(a, b);
  }
  if (a.size() == b.size()) return Positions(a.size());
  return absl::InvalidArgumentError(absl::StrCat("the circuits differ in their number of ", kind,
                                                 "s: ", a.size(), " and ", b.size()));
}

absl::StatusOr<std::vector<uint32_t>> MatchInputs(const Netlist& a, const Netlist& b,
                                                  Matching matching) {
  HEARTH_CLIENT_LET(partners, Match("input", a.inputs, b.inputs, matching));
  if (matching == Matching::kByName) return partners;
  const auto declared_at = [](const Netlist& netlist, uint32_t input) {
    return netlist.input_positions.empty() ? input : netlist.input_positions[input];
  };
  std::vector<uint32_t> declared_in_b(partners.size());
  for (uint32_t i = 0; i < partners.size(); ++i) declared_in_b[declared_at(b, i)] = i;
  for (uint32_t i = 0; i < partners.size(); ++i) partners[i] = declared_in_b[declared_at(a, i)];
  return partners;
}

// ABC writes a circuit's outputs as bad states whenever a latch does not start at 0.
std::vector<Netlist::Output> OutputsAndBadStates(const Netlist& netlist) {
  std::vector<Netlist::Output> pins = netlist.outputs;
  pins.insert(pins.end(), netlist.bad_states.begin(), netlist.bad_states.end());
  return pins;
}

// Where each signal of a circuit went in a copy.
struct Copy {
  Signal operator()(Signal signal) const {
    return {signals[signal.literal / 2].literal ^ (signal.literal % 2)};
  }

  std::vector<Signal> signals;
};

// Copies circuits into one, in which gates of one kind on the same fan-ins are one gate. What two
// circuits have in common is then built once, or not at all if it is a whole output.
class GateSharing {
 public:
  explicit GateSharing(Circuit& target) : target_(target) {}

  Copy Add(const Circuit& source, const std::vector<Signal>& inputs) {
    Copy copy{{Circuit::Constant(false)}};
    copy.signals.insert(copy.signals.end(), inputs.begin(), inputs.end());
    auto literal = source.fanins().begin();
    std::vector<Signal> fanins;
    for (size_t gate = 0; gate < source.gates().size(); ++gate) {
      fanins.resize(source.fanin_counts()[gate]);
      for (Signal& fanin : fanins) fanin = copy({*literal++});
      copy.signals.push_back(Share(source.gates()[gate], fanins));
    }
    return copy;
  }

 private:
  Signal Share(Circuit::Gate gate, const std::vector<Signal>& fanins) {
    std::vector<uint32_t> key = {static_cast<uint32_t>(gate)};
    for (const Signal fanin : fanins) key.push_back(fanin.literal);
    if (gate != Circuit::Gate::kIte) std::sort(key.begin() + 1, key.end());
    const auto [known, is_new] = gates_.try_emplace(std::move(key));
    if (!is_new) return known->second;
    return known->second = gate == Circuit::Gate::kAnd  ? target_.And(fanins)
                           : gate == Circuit::Gate::kOr ? target_.Or(fanins)
                           : gate == Circuit::Gate::kXor
                               ? target_.Xor(fanins)
                               : target_.Ite(fanins[0], fanins[1], fanins[2]);
  }

  Circuit& target_;
  absl::flat_hash_map<std::vector<uint32_t>, Signal> gates_;
};

LatchPairs EqualAtStart(const Netlist& a, const Netlist& b, Matching matching) {
  const std::vector<uint32_t> partners =
      matching == Matching::kByPosition && a.latches.size() == b.latches.size()
          ? Positions(a.latches.size())
          : Namesakes(NamesOf(a.latches), NamesOf(b.latches));
  LatchPairs pairs;
  for (uint32_t latch = 0; latch < partners.size(); ++latch) {
    if (partners[latch] != kNoPartner &&
        a.latches[latch].initial == Netlist::Initial::kUndetermined &&
        b.latches[partners[latch]].initial == Netlist::Initial::kUndetermined) {
      pairs.emplace_back(latch, a.latches.size() + partners[latch]);
    }
  }
  return pairs;
}

// Latches that start equal, or look like twins, probably hold equal values, which takes few nodes
// to say only if they are neighbours. A wrong guess costs time, and cannot change the answer.
std::vector<uint32_t> WithTwinsAdjacent(const std::vector<uint32_t>& order, const Netlist& a,
                                        const Netlist& b, const LatchPairs& equal_at_start) {
  std::vector<uint32_t> twins = Namesakes(NamesOf(a.latches), NamesOf(b.latches));
  if (a.latches.size() == b.latches.size() && std::ranges::count(twins, kNoPartner) != 0) {
    twins = Positions(twins.size());
  }
  LatchPairs pairs = equal_at_start;  // These are no guess, so they have the first choice.
  for (uint32_t latch = 0; latch < twins.size(); ++latch) {
    if (twins[latch] != kNoPartner) pairs.emplace_back(latch, a.latches.size() + twins[latch]);
  }
  std::vector<uint32_t> partner(order.size(), kNoPartner);
  for (const auto& [of_a, of_b] : pairs) {
    const uint32_t in_a = a.inputs.size() + of_a;
    const uint32_t in_b = a.inputs.size() + of_b;
    if (partner[in_a] != kNoPartner || partner[in_b] != kNoPartner) continue;
    partner[in_a] = in_b;
    partner[in_b] = in_a;
  }
  std::vector<uint32_t> adjacent;
  std::vector<bool> placed(order.size());
  for (const uint32_t variable : order) {
    for (const uint32_t next : {variable, partner[variable]}) {
      if (next == kNoPartner || placed[next]) continue;
      placed[next] = true;
      adjacent.push_back(next);
    }
  }
  return adjacent;
}

}  // namespace

absl::StatusOr<Miter> MakeMiter(const Netlist& a, const Netlist& b, Matching matching) {
  HEARTH_CLIENT_LET(input_partners, MatchInputs(a, b, matching));
  Miter miter;
  Netlist& joined = miter.netlist;
  joined.inputs = a.inputs;
  joined.logic = Circuit(a.variable_count() + b.latches.size());

  std::vector<Signal> a_variables(a.variable_count());
  std::vector<Signal> b_variables(b.variable_count());
  for (uint32_t i = 0; i < a_variables.size(); ++i) a_variables[i] = Circuit::Input(i);
  for (uint32_t i = 0; i < a.inputs.size(); ++i) b_variables[input_partners[i]] = Circuit::Input(i);
  for (uint32_t i = 0; i < b.latches.size(); ++i) {
    b_variables[b.inputs.size() + i] = Circuit::Input(a.variable_count() + i);
  }
  GateSharing sharing(joined.logic);
  const Copy from_a = sharing.Add(a.logic, a_variables);
  const Copy from_b = sharing.Add(b.logic, b_variables);

  for (const Netlist::Latch& latch : a.latches) {
    joined.latches.push_back({"A:" + latch.name, from_a(latch.next), latch.initial});
  }
  for (const Netlist::Latch& latch : b.latches) {
    joined.latches.push_back({"B:" + latch.name, from_b(latch.next), latch.initial});
  }
  for (const auto& [kind, of_a, of_b] :
       {std::tuple{"output", OutputsAndBadStates(a), OutputsAndBadStates(b)},
        std::tuple{"constraint", a.constraints, b.constraints}}) {
    HEARTH_CLIENT_LET(partners, Match(kind, NamesOf(of_a), NamesOf(of_b), matching));
    for (size_t i = 0; i < partners.size(); ++i) {
      const Netlist::Output& in_a = of_a[i];
      const Netlist::Output& in_b = of_b[partners[i]];
      const Signal f = from_a(in_a.signal);
      const Signal g = from_b(in_b.signal);
      joined.bad_states.push_back(
          {in_a.name, f == g ? Circuit::Constant(false) : joined.logic.Xor({f, g})});
      miter.names_in_b.push_back(in_b.name);
    }
  }
  miter.equal_at_start = EqualAtStart(a, b, matching);
  miter.order = WithTwinsAdjacent(formats::StructuralOrder(joined), a, b, miter.equal_at_start);
  return miter;
}

}  // namespace hearth::logic
