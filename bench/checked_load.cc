#include "bench/checked_load.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "bench/check.h"

namespace hearth::bench {
namespace {

// The sizes round which the structures hover. Larger ones make the models slower.
constexpr uint64_t kQueueEntries = 1 << 16;
constexpr uint64_t kLiveVersions = 1 << 14;
constexpr uint64_t kBddOperands = 1 << 12;

// Few enough for equal keys to be common.
constexpr uint64_t kDistinctKeys = 1 << 20;

// Bit m of a truth table is the value where the variables spell m, the first being the highest.
constexpr uint32_t kVariables = 6;
constexpr uint32_t kQuarterVariables = 4;
constexpr uint32_t kQuarterBits = 1 << kQuarterVariables;

// Odd multipliers spread small numbers over the whole range, and keep them distinct.
uint32_t IndexOf(uint32_t slot) { return slot * 0x9e37'79b1U; }
uint64_t KeyOf(uint64_t payload) { return payload * 0x9e37'79b9'7f4a'7c15U; }

// More likely the further `size` is below `usual`.
bool ShouldGrow(uint64_t size, uint64_t usual, Random& random) {
  return random() % (2 * usual) >= size;
}

CubeList EveryQuarter() {
  CubeList list;
  for (uint32_t minterm = 0; minterm < kQuarterBits; ++minterm) {
    std::array<uint32_t, kQuarterVariables> literals{};
    for (uint32_t bit = 0; bit < kQuarterVariables; ++bit) {
      literals[bit] = CubeList::Literal(kVariables - 1 - bit, (minterm >> bit & 1) != 0);
    }
    list.AddCube(literals);
  }
  for (uint32_t table = 0; table < 1U << kQuarterBits; ++table) {
    std::vector<uint32_t> minterms;
    for (uint32_t minterm = 0; minterm < kQuarterBits; ++minterm) {
      if ((table >> minterm & 1) != 0) minterms.push_back(minterm);
    }
    list.AddOutput(minterms);
  }
  return list;
}

uint64_t ApplyToTables(uint32_t operator_table, uint64_t f, uint64_t g) {
  const std::array<uint64_t, 4> cases = {~f & ~g, ~f & g, f & ~g, f & g};
  uint64_t result = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    if ((operator_table >> i & 1) != 0) result |= cases[i];
  }
  return result;
}

}  // namespace

QueueLoad::QueueLoad(const Client& client) : queue_(Must(Queue<>::Create(client))) {}

uint64_t QueueLoad::Step(uint64_t rows, Random& random) {
  if (!ShouldGrow(model_.size(), kQueueEntries, random)) return DeleteMin(rows);
  std::vector<uint64_t> keys(rows);
  std::vector<uint64_t> payloads(rows);
  for (uint64_t row = 0; row < rows; ++row) {
    keys[row] = random() % kDistinctKeys;
    payloads[row] = random();
    model_.emplace(keys[row], payloads[row]);
  }
  Check(Must(queue_.Insert(keys, payloads)) == model_.size(), "a queue's size");
  return rows;
}

uint64_t QueueLoad::DeleteMin(uint64_t rows) {
  const auto [keys, payloads] = Must(queue_.DeleteMin(rows));
  Check(keys.size() == std::min(rows, model_.size()), "the length of a delete-min");
  for (size_t row = 0; row < keys.size(); ++row) {
    Check(*model_.begin() == std::pair(keys[row], payloads.at(row)), "an entry of a delete-min");
    model_.erase(model_.begin());
  }
  return keys.size();
}

SharedQueueLoad::SharedQueueLoad(const Client& client, uint32_t process)
    : queue_(Must(Queue<>::OpenOrCreate(client, "shared"))), process_(process) {}

uint64_t SharedQueueLoad::Step(uint64_t rows, Random& random) {
  if (random() % 2 == 0) return DeleteMin(rows);
  std::vector<uint64_t> payloads(rows);
  std::iota(payloads.begin(), payloads.end(), process_ << kSerialBits | inserted_);
  std::vector<uint64_t> keys(rows);
  std::ranges::transform(payloads, keys.begin(), KeyOf);
  Check(Must(queue_.Insert(keys, payloads)) >= rows, "the shared queue's size");
  inserted_ += rows;
  return rows;
}

uint64_t SharedQueueLoad::DeleteMin(uint64_t rows) {
  const auto [keys, payloads] = Must(queue_.DeleteMin(rows));
  Check(keys.size() <= rows && std::ranges::is_sorted(keys), "the shared queue's order");
  Check(std::ranges::equal(keys, payloads, {}, {}, KeyOf), "a shared entry's key or payload");
  taken_.insert(taken_.end(), payloads.begin(), payloads.end());
  return keys.size();
}

ArrayLoad::ArrayLoad(const Client& client)
    : array_(Must(Array::Create(client))),
      empty_(Must(array_.Empty())),
      live_{{.handle = empty_.handles()[0]}} {}

uint64_t ArrayLoad::Step(uint64_t rows, Random& random) {
  if (random() % 2 == 0) return Lookup(rows, random);
  return ShouldGrow(live_.size() - 1, kLiveVersions, random) ? Update(rows, random)
                                                             : Delete(rows, random);
}

uint64_t ArrayLoad::Update(uint64_t rows, Random& random) {
  const size_t first = live_.size();
  std::vector<Handle> parents(rows);
  std::vector<uint32_t> indices(rows);
  std::vector<uint64_t> values(rows);
  for (uint64_t row = 0; row < rows; ++row) {
    Version version = live_[random() % first];
    const uint32_t slot = random() % kSlots;
    parents[row] = version.handle;
    indices[row] = IndexOf(slot);
    version.cells[slot] = values[row] = random();
    live_.push_back(version);
  }
  Program program;
  const ResultRef made = program.ArrayUpdate(array_, parents, indices, values);
  const std::vector<Handle> handles = Must(array_.client().Run(program).Get<Handle>(made));
  Check(handles.size() == rows, "the length of an update");
  for (uint64_t row = 0; row < rows; ++row) live_[first + row].handle = handles[row];
  return rows;
}

uint64_t ArrayLoad::Lookup(uint64_t rows, Random& random) {
  std::vector<Handle> versions(rows);
  std::vector<uint32_t> indices(rows);
  Array::Lookups expected;
  for (uint64_t row = 0; row < rows; ++row) {
    const Version& version = live_[random() % live_.size()];
    const uint32_t slot = random() % kSlots;
    versions[row] = version.handle;
    indices[row] = IndexOf(slot);
    expected.values.push_back(version.cells[slot].value_or(0));
    expected.found.push_back(version.cells[slot] ? 1 : 0);
  }
  Program program;
  const auto [values, found] = program.ArrayLookup(array_, versions, indices);
  const Results results = array_.client().Run(program);
  Check(Must(results.Get<uint64_t>(values)) == expected.values &&
            Must(results.Get<uint8_t>(found)) == expected.found,
        "a lookup");
  return rows;
}

uint64_t ArrayLoad::Delete(uint64_t rows, Random& random) {
  std::vector<Handle> versions(std::min(rows, live_.size() - 1));
  for (Handle& handle : versions) {
    Version& version = live_[1 + random() % (live_.size() - 1)];
    handle = version.handle;
    version = live_.back();
    live_.pop_back();
  }
  Program program;
  program.ArrayDelete(array_, versions);
  Must(array_.client().Run(program).status());
  return versions.size();
}

BddLoad::BddLoad(const Client& client, Random& random)
    : manager_(Must(BddManager::Create(client, kVariables))),
      top_(Must(manager_.Variables({0, 1}))),
      quarters_(Must(manager_.Build(EveryQuarter()))),
      operand_tables_(kBddOperands) {
  std::ranges::generate(operand_tables_, std::ref(random));
  Program program;
  const ResultRef made = Compose(program, operand_tables_, Delivery::kReturn);
  operands_ = Must(client.Run(program).Get<Handle>(made));
}

ResultRef BddLoad::Compose(Program& program, const std::vector<uint64_t>& tables,
                           Delivery delivery) const {
  std::array<std::vector<Handle>, 4> parts;
  for (const uint64_t table : tables) {
    for (size_t part = 0; part < parts.size(); ++part) {
      parts[part].push_back(
          quarters_.handles()[static_cast<uint16_t>(table >> part * kQuarterBits)]);
    }
  }
  const ResultRef low = program.BddIte(manager_, top_[1], parts[1], parts[0], Delivery::kDiscard);
  const ResultRef high = program.BddIte(manager_, top_[1], parts[3], parts[2], Delivery::kDiscard);
  return program.BddIte(manager_, top_[0], high, low, delivery);
}

uint64_t BddLoad::Step(uint64_t rows, Random& random) {
  const uint32_t operator_table = random() % 16;
  std::vector<Handle> f(rows);
  std::vector<Handle> g(rows);
  std::vector<uint64_t> tables(rows);
  std::vector<std::string> ones(rows);
  for (uint64_t row = 0; row < rows; ++row) {
    const size_t left = random() % kBddOperands;
    const size_t right = random() % kBddOperands;
    f[row] = operands_[left];
    g[row] = operands_[right];
    tables[row] = ApplyToTables(operator_table, operand_tables_[left], operand_tables_[right]);
    ones[row] = absl::StrCat(std::popcount(tables[row]));
  }
  Program program;
  const ResultRef applied = program.BddApply(manager_, static_cast<BddOperator>(operator_table + 1),
                                             f, g, Delivery::kDiscard);
  // Equality pins the whole truth table. The count catches a fault that both sides share.
  const ResultRef composed = Compose(program, tables, Delivery::kDiscard);
  const ResultRef equal = program.BddEqual(manager_, applied, composed);
  const ResultRef models = program.BddModelCount(manager_, applied);
  const Results results = manager_.client().Run(program);
  Check(Must(results.Get<uint8_t>(equal)) == std::vector<uint8_t>(rows, 1), "an apply");
  Check(Must(results.Text(models)) == ones, "a model count");
  return rows;
}

}  // namespace hearth::bench
