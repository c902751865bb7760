#include "nest/lines.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <ranges>
#include <utility>

namespace hearth::nest {
namespace {

using kernels::nest::kAtHand;
using kernels::nest::kMostSlots;
using kernels::nest::kWide;
using kernels::nest::Place;

// By the numbers of lines.
struct Life {
  std::vector<size_t> writes;
  // It is needed after each line from its first write up to just before this.
  size_t end = 0;
  size_t reads = 0;
  // Every read is in the line after its one write.
  bool fleeting = true;

  bool IsWrittenWithin(size_t after, size_t before) const {
    const auto write = std::ranges::upper_bound(writes, after);
    return write != writes.end() && *write < before;
  }
};

std::array<Register*, 3> OperandsOf(Line& line) { return {&line.a, &line.b, &line.c}; }

std::vector<Life> LivesIn(Listing& listing) {
  std::vector<Line>& lines = listing.lines;
  // For each kLoop, its kNext.
  std::vector<size_t> ends(lines.size());
  std::vector<size_t> open;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].command.head.code == Code::kLoop) open.push_back(at);
    if (lines[at].command.head.code != Code::kNext) continue;
    ends[open.back()] = at;
    open.pop_back();
  }
  std::vector<Life> lives(listing.wide.size());
  for (size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].command.head.code == Code::kLoop) open.push_back(at);
    if (lines[at].command.head.code == Code::kNext) open.pop_back();
    // What came from before a loop is needed again in its next round.
    const auto touch = [&](Life& life) {
      const auto loop = std::ranges::upper_bound(open, life.writes.front());
      life.end = std::max(life.end, loop == open.end() ? at : ends[*loop]);
      life.fleeting &= life.writes.size() == 1 && at <= life.writes.front() + 1;
    };
    for (const Register* operand : OperandsOf(lines[at])) {
      if (*operand == kNoRegister) continue;
      ++lives[*operand].reads;
      touch(lives[*operand]);
    }
    if (lines[at].to == kNoRegister) continue;
    lives[lines[at].to].writes.push_back(at);
    touch(lives[lines[at].to]);
  }
  return lives;
}

bool IsCopy(const Line& line) {
  return line.command.head.code == CodeOf(kernels::nest::Formula::kCopy) && line.a != kNoRegister;
}

// Merges the two registers of each copy that `pair` gives as {gone, kept}, and drops that copy.
template <typename Pair>
void MergeCopies(Listing& listing, Pair pair) {
  const std::vector<Life> lives = LivesIn(listing);
  std::vector<Register> renamed(lives.size(), kNoRegister);
  const auto rename = [&](Line& line) {
    for (Register* name : {&line.a, &line.b, &line.c, &line.to}) {
      while (*name != kNoRegister && renamed[*name] != kNoRegister) *name = renamed[*name];
    }
  };
  std::vector<Line> kept;
  for (size_t at = 0; at < listing.lines.size(); ++at) {
    Line& line = listing.lines[at];
    // A copy of a copy answers for the variable behind both.
    rename(line);
    const auto merged = IsCopy(line) ? pair(line, at, lives) : std::nullopt;
    if (!merged) {
      kept.push_back(line);
    } else if (merged->first != merged->second) {
      renamed[merged->first] = merged->second;
    }
  }
  std::ranges::for_each(kept, rename);
  listing.lines = std::move(kept);
}

using Merge = std::optional<std::pair<Register, Register>>;

// A copy of a variable is needless if the variable stays as it is for as long as the copy is used.
Merge MergeRead(const Line& line, size_t at, const std::vector<Life>& lives) {
  const Life& copy = lives[line.to];
  if (copy.writes.size() != 1 || lives[line.a].IsWrittenWithin(at, copy.end)) return std::nullopt;
  return std::pair(line.to, line.a);
}

// A value that is made just before a variable takes it can be made there.
Merge MergeWrite(const Line& line, size_t at, const std::vector<Life>& lives) {
  const Life& value = lives[line.a];
  if (value.writes != std::vector{at - 1} || lives[line.to].IsWrittenWithin(at, value.end)) {
    return std::nullopt;
  }
  return std::pair(line.a, line.to);
}

void DropUnread(Listing& listing) {
  std::vector<Life> lives = LivesIn(listing);
  std::vector<Line> kept;
  for (Line& line : std::ranges::reverse_view(listing.lines)) {
    if (line.to == kNoRegister || lives[line.to].reads != 0) {
      kept.push_back(line);
      continue;
    }
    for (const Register* operand : OperandsOf(line)) {
      if (*operand != kNoRegister) --lives[*operand].reads;
    }
  }
  listing.lines.assign(kept.rbegin(), kept.rend());
}

class SlotPool {
 public:
  uint32_t most_taken() const { return most_taken_; }

  std::optional<Place> Take(bool wide) {
    const uint32_t count = wide ? 2 : 1;
    for (uint32_t slot = 0; slot + count <= kMostSlots; ++slot) {
      if (taken_[slot] || taken_[slot + count - 1]) continue;
      taken_.set(slot).set(slot + count - 1);
      most_taken_ = std::max(most_taken_, slot + count);
      return static_cast<Place>(wide ? slot + kWide : slot);
    }
    return std::nullopt;
  }

  void Return(Place place) {
    taken_.reset(place % kWide);
    if (place >= kWide) taken_.reset(place - kWide + 1);
  }

 private:
  std::bitset<kMostSlots> taken_;
  uint32_t most_taken_ = 0;
};

}  // namespace

std::optional<uint32_t> PlaceRegisters(Listing& listing) {
  DropUnread(listing);
  MergeCopies(listing, MergeRead);
  MergeCopies(listing, MergeWrite);

  const std::vector<Life> lives = LivesIn(listing);
  std::vector<Place> places(lives.size(), kernels::nest::kNowhere);
  std::vector<std::vector<Place>> freed_at(listing.lines.size() + 1);
  SlotPool pool;
  Register at_hand = kNoRegister;
  for (size_t at = 0; at < listing.lines.size(); ++at) {
    Line& line = listing.lines[at];
    kernels::nest::Head& head = line.command.head;
    for (const auto& [operand, place] :
         {std::pair(line.a, &head.a), std::pair(line.b, &head.b), std::pair(line.c, &head.c)}) {
      if (operand != kNoRegister) *place = operand == at_hand ? kAtHand : places[operand];
    }
    for (const Place place : freed_at[at]) pool.Return(place);
    at_hand = line.to;
    if (line.to == kNoRegister || lives[line.to].fleeting) continue;
    const Life& life = lives[line.to];
    if (life.writes.front() == at) {
      const std::optional<Place> place = pool.Take(listing.wide[line.to]);
      if (!place) return std::nullopt;
      places[line.to] = *place;
      // A line that writes it last of all still needs its slot.
      freed_at[life.end + (life.writes.back() == life.end ? 1 : 0)].push_back(*place);
    }
    head.to = places[line.to];
  }
  return pool.most_taken();
}

}  // namespace hearth::nest
