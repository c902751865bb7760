#include "tests/server/durable/namespace_model.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hearth::server_test {
namespace {

using absl::StrCat;
using absl::Substitute;

constexpr uint64_t kModelNames = 14;
constexpr uint64_t kTableVariables = 6;
constexpr uint64_t kModelKeyBound = 50;

std::string ListText(const std::vector<uint64_t>& numbers, const char* form = "u") {
  return StrCat(form, "[", absl::StrJoin(numbers, ","), "]");
}

std::vector<uint64_t> CountTo(uint64_t count, uint64_t first = 0) {
  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

uint64_t TableOfVariable(uint64_t variable) {
  uint64_t table = 0;
  for (uint64_t row = 0; row < 64; ++row) table |= (row >> variable & 1) << row;
  return table;
}

}  // namespace

NamespaceModel::Numbers NamespaceModel::SomeNumbers(uint64_t count, uint64_t bound) {
  Numbers numbers(count);
  for (uint64_t& number : numbers) number = Below(bound);
  return numbers;
}

size_t NamespaceModel::Add(std::string instruction) {
  instructions_.push_back(std::move(instruction));
  return instructions_.size() - 1;
}

std::string NamespaceModel::NextProgram(bool indivisible) {
  instructions_.clear();
  pending_claim_.reset();
  sifted_.reset();
  std::erase_if(things_, [&](const auto& thing) {
    return std::ranges::none_of(names_,
                                [&](auto& name) { return name.second.thing == thing.first; });
  });
  const uint64_t steps = Below(3) == 0 ? 2 + Below(5) : 1;
  for (uint64_t step = 0; step < steps; ++step) AddStep(steps == 1, indivisible);
  const bool atomic = (steps > 1 && indivisible) || Below(3) == 0;
  return StrCat(atomic ? "atomic: true; " : "", absl::StrJoin(instructions_, "; "));
}

void NamespaceModel::TakeResults(const v1::Results& results) {
  if (pending_claim_ && !pending_claim_->entries.empty()) {
    things_.at(pending_claim_->thing).claims[results.results(0).claim()] = pending_claim_->entries;
  }
  if (sifted_) {
    const auto& order = results.results(1).columns(0).unsigned_list().values();
    things_.at(*sifted_).numbers.assign(order.begin(), order.end());
  }
}

void NamespaceModel::Restart() {
  for (auto& [id, thing] : things_) {
    for (const auto& [claim, entries] : std::exchange(thing.claims, {})) Enqueue(thing, entries);
  }
}

void NamespaceModel::BindSomeName(size_t structure, Named named, const std::string& member) {
  const std::string name = StrCat("n", Below(kModelNames));
  Add(Substitute("bind { name: '$0' structure @$1 $2 overwrite: true }", name, structure,
                 member.empty() ? "" : "member " + member));
  named.is_member = !member.empty();
  names_[name] = std::move(named);
}

void NamespaceModel::AddStep(bool alone, bool indivisible) {
  const uint64_t choice = Below(24);
  if (names_.empty() || choice < 3) return Create();
  const auto [name, named] = *std::next(names_.begin(), Below(names_.size()));
  if (choice == 3) {
    Add(StrCat("drop { name: '", name, "' }"));
    names_.erase(name);
  } else if (choice == 4) {
    const size_t opened = Add(StrCat("open { name: '", name, "' }"));
    BindSomeName(opened, named, named.is_member ? StrCat("@", opened, ".1") : "");
  } else if (choice < 8 && !alone) {
    // It changes while it may have no name.
    const size_t opened = Add(StrCat("open { name: '", name, "' }"));
    Add(StrCat("drop { name: '", name, "' }"));
    names_.erase(name);
    Thing& thing = things_.at(named.thing);
    if (thing.kind == v1::STRUCTURE_KIND_QUEUE) {
      Add(Substitute("queue_insert { queue @$0 $1 }", opened, NewEntries(thing)));
    }
    if (thing.kind == v1::STRUCTURE_KIND_VECTOR) ChangeVector(StrCat("@", opened), thing);
    if (thing.kind == v1::STRUCTURE_KIND_BDD)
      ChangeManager(StrCat("@", opened), named.thing, false);
    BindSomeName(opened, named, named.is_member ? StrCat("@", opened, ".1") : "");
  } else {
    Change(name, alone, indivisible);
  }
}

void NamespaceModel::Create() {
  const size_t id = next_thing_++;
  Thing& thing = things_[id];
  const size_t made = instructions_.size();
  const uint64_t count = 2 + Below(Below(4) == 0 ? 300 : 8);
  std::string member;
  switch (Below(12)) {
    case 0:
      thing = {.kind = v1::STRUCTURE_KIND_SELECTION, .numbers = SomeNumbers(count, 100)};
      Add(StrCat("selection_create { keys ", ListText(thing.numbers), " }"));
      break;
    case 1:
      thing = {.kind = v1::STRUCTURE_KIND_GRAPH, .numbers = SomeNumbers(count % 40 + 1, 100)};
      Add(Substitute("graph_create { vertices: $0 tails $1 heads $2 weights $3 }",
                     thing.numbers.size() + 1, ListText(CountTo(thing.numbers.size())),
                     ListText(CountTo(thing.numbers.size(), 1)), ListText(thing.numbers)));
      break;
    case 2:
      thing = {.kind = v1::STRUCTURE_KIND_GRID, .numbers = SomeNumbers(count % 10 + 2, 3)};
      Add(Substitute("grid_create { width: $0 height: 1 terrain $1 }", thing.numbers.size(),
                     ListText(thing.numbers)));
      break;
    case 3:
      thing = {.kind = v1::STRUCTURE_KIND_VECTOR, .numbers = Numbers(count)};
      Add(StrCat("vector_create { type: ELEMENT_TYPE_U32 length: ", count, " }"));
      ChangeVector(StrCat("@", made), thing);
      break;
    case 4:
    case 5:
      thing.kind = v1::STRUCTURE_KIND_ARRAY;
      Add("array_create {}");
      if (Below(2) == 0) member = StrCat("@", made, ".1");
      break;
    case 6:
    case 7:
      thing = {.kind = v1::STRUCTURE_KIND_BDD,
               .numbers = CountTo(kTableVariables),
               .variable_names = std::vector<std::string>(kTableVariables)};
      Add(StrCat("bdd_create { variable_count: ", kTableVariables, " }"));
      break;
    default:
      thing = {.kind = v1::STRUCTURE_KIND_QUEUE,
               .key_type = std::array{"U64", "U32", "I64", "F32"}[Below(4)],
               .greatest_first = Below(2) == 0,
               .payload_bytes = std::array{0U, 0U, 3U, 11U}[Below(4)]};
      Add(Substitute(
          "queue_create { key_type: ELEMENT_TYPE_$0 greatest_first: $1 payload_bytes: $2 }",
          thing.key_type, thing.greatest_first, thing.payload_bytes));
      Add(Substitute("queue_insert { queue @$0 $1 }", made, NewEntries(thing)));
  }
  BindSomeName(made, {id}, member);
}

void NamespaceModel::Change(const std::string& name, bool alone, bool indivisible) {
  const size_t id = names_.at(name).thing;
  switch (things_.at(id).kind) {
    case v1::STRUCTURE_KIND_QUEUE:
      return ChangeQueue("&" + name, id, alone);
    case v1::STRUCTURE_KIND_VECTOR:
      return ChangeVector("&" + name, things_.at(id));
    case v1::STRUCTURE_KIND_ARRAY:
      return NameVersion(name);
    case v1::STRUCTURE_KIND_BDD:
      // Only its reply says what a sift has done, and a crash may take that.
      return Below(2) == 0 ? NameFunction(name)
                           : ChangeManager("&" + name, id, alone && !indivisible);
    default:
      return Create();
  }
}

void NamespaceModel::Enqueue(Thing& queue, const Entries& entries) {
  queue.entries.insert(queue.entries.end(), entries.begin(), entries.end());
  std::ranges::sort(queue.entries, [&](const auto& a, const auto& b) {
    return a.first != b.first ? (a.first > b.first) == queue.greatest_first : a.second < b.second;
  });
}

NamespaceModel::Entries NamespaceModel::TakeFirst(Thing& queue, uint64_t count) {
  const auto end = queue.entries.begin() + std::min<uint64_t>(count, queue.entries.size());
  Entries taken(queue.entries.begin(), end);
  queue.entries.erase(queue.entries.begin(), end);
  return taken;
}

std::string NamespaceModel::NewEntries(Thing& queue) {
  const uint64_t rows = 1 + Below(Below(8) == 0 ? 120 : 6);
  const uint64_t width = std::max(queue.payload_bytes, 1U);
  const uint64_t form = Below(6);
  const bool one_key = form == 0, one_payload = form == 1, no_payloads = form == 2;
  const Numbers keys = SomeNumbers(one_key ? 1 : rows, kModelKeyBound);
  const Numbers payloads =
      no_payloads ? Numbers(width) : SomeNumbers(width * (one_payload ? 1 : rows), 256);
  Entries entries;
  for (uint64_t row = 0; row < rows; ++row) {
    const auto payload = payloads.begin() + (row * width) % payloads.size();
    entries.emplace_back(keys[row % keys.size()], Numbers(payload, payload + width));
  }
  Enqueue(queue, entries);
  return StrCat(
      "keys ", ListText(keys), one_key ? "*" : "",
      no_payloads ? "" : StrCat(" payloads ", ListText(payloads), one_payload ? "*" : ""));
}

void NamespaceModel::ChangeQueue(const std::string& queue, size_t id, bool alone) {
  Thing& thing = things_.at(id);
  const uint64_t choice = Below(12);
  const uint64_t count = Below(Below(6) == 0 ? 80 : 5);
  if (choice < 2) {
    TakeFirst(thing, count);
    Add(Substitute("$0 queue_delete_min { queue $1 count: $2 }",
                   std::array{"", "packed", "discard", "resident"}[Below(4)], queue, count));
  } else if (choice == 2) {
    const uint64_t after = Below(kModelKeyBound);
    std::erase_if(thing.entries, [&](const auto& entry) {
      return thing.greatest_first ? entry.first < after : entry.first > after;
    });
    Add(Substitute("queue_discard { queue $0 after u[$1] }", queue, after));
  } else if (choice == 3 && thing.entries.size() < 200) {
    Enqueue(thing, Entries(thing.entries));
    Add(Substitute("queue_merge { queue $0 source $0 }", queue));
  } else if (choice == 4 && alone) {
    // It has lapsed by the next program.
    Add(Substitute("queue_delete_min { queue $0 count: $1 claim_micros: 1 }", queue, count));
  } else if (choice < 8 && alone) {
    pending_claim_ = {id, TakeFirst(thing, count)};
    Add(Substitute("queue_delete_min { queue $0 count: $1 claim_micros: 3600000000 }", queue,
                   count));
  } else if (choice < 10 && !thing.claims.empty()) {
    const auto claim = thing.claims.extract(thing.claims.begin());
    if (choice == 8) {
      Enqueue(thing, claim.mapped());
      Add(Substitute("queue_return { queue $0 claim: $1 }", queue, claim.key()));
    } else {
      Add(Substitute("queue_acknowledge { queue $0 claim: $1 $2 }", queue, claim.key(),
                     Below(2) == 0 ? "" : NewEntries(thing)));
    }
  } else {
    Add(Substitute("queue_insert { queue $0 $1 }", queue, NewEntries(thing)));
  }
}

void NamespaceModel::ChangeVector(const std::string& vector, Thing& thing) {
  const uint64_t offset = Below(thing.numbers.size());
  const Numbers values = SomeNumbers(1 + Below(thing.numbers.size() - offset), 1000);
  std::ranges::copy(values, thing.numbers.begin() + offset);
  Add(Substitute("vector_write { vector $0 offset u[$1] values $2 }", vector, offset,
                 ListText(values)));
}

void NamespaceModel::NameVersion(const std::string& name) {
  Named named = names_.at(name);
  const size_t opened = Add(StrCat("open { name: '", name, "' }"));
  const std::string base = named.is_member
                               ? StrCat("@", opened, ".1")
                               : StrCat("@", Add(StrCat("array_empty { array @", opened, " }")));
  const uint64_t rows = 1 + Below(Below(4) == 0 ? 100 : 4);
  const Numbers indices = SomeNumbers(rows, 120), values = SomeNumbers(rows, 1000);
  Numbers present;
  for (uint64_t row = 0; row < rows; ++row) {
    named.version[indices[row]] = values[row];
    if (present.emplace_back(Below(4) != 0) == 0) named.version.erase(indices[row]);
  }
  const size_t written =
      Add(Substitute("array_write { array @$0 version $1 indices $2 values $3 present $4 }", opened,
                     base, ListText(indices), ListText(values), ListText(present)));
  BindSomeName(opened, std::move(named), StrCat("@", written));
}

void NamespaceModel::NameFunction(const std::string& name) {
  Named named = names_.at(name);
  const size_t opened = Add(StrCat("open { name: '", name, "' }"));
  const Numbers variables = SomeNumbers(3, kTableVariables);
  std::vector<std::string> operands;
  Numbers tables;
  for (const uint64_t variable : variables) {
    operands.push_back(StrCat(
        "@", Add(Substitute("bdd_variables { manager @$0 variables u[$1] }", opened, variable))));
    tables.push_back(TableOfVariable(variable));
  }
  if (named.is_member) {
    operands[0] = StrCat("@", opened, ".1");
    tables[0] = named.truth_table;
  }
  const size_t chosen = Add(Substitute("bdd_ite { manager @$0 f $1 g $2 h $3 }", opened,
                                       operands[0], operands[1], operands[2]));
  const size_t negated = Add(Substitute("bdd_not { manager @$0 f @$1 }", opened, chosen));
  named.truth_table = ~((tables[0] & tables[1]) | (~tables[0] & tables[2]));
  BindSomeName(opened, std::move(named), StrCat("@", negated));
}

void NamespaceModel::ChangeManager(const std::string& manager, size_t id, bool may_sift) {
  Thing& thing = things_.at(id);
  Numbers& order = thing.numbers;
  const uint64_t choice = Below(5);
  const uint64_t variable = Below(order.size());
  if (choice == 0) {
    order.push_back(order.size());
    thing.variable_names.emplace_back();
    Add(Substitute("bdd_add_variables { manager $0 count: 1 }", manager));
  } else if (choice == 1) {
    thing.variable_names[variable] = Below(4) == 0 ? "" : StrCat("x", variable, "_", Below(100));
    Add(Substitute("bdd_set_names { manager $0 variables u[$1] names: '$2' }", manager, variable,
                   thing.variable_names[variable]));
  } else if (choice == 2 && may_sift) {
    sifted_ = id;
    Add(Substitute("bdd_sift { manager $0 }", manager));
    Add(Substitute("bdd_order { manager $0 }", manager));
  } else {
    const auto place = std::ranges::find(order, variable);
    std::rotate(order.begin(), place, place + 1);
    Add(Substitute("bdd_set_order { manager $0 variables u[$1] }", manager, variable));
  }
}

const std::string& NamespaceModel::FirstNameOf(size_t thing) const {
  return std::ranges::find_if(names_, [&](auto& name) { return name.second.thing == thing; })
      ->first;
}

void NamespaceModel::Check(Peer& peer) const {
  std::map<std::string, v1::StructureKind> listed, expected;
  const v1::ListResponse list = peer.List("");
  for (const v1::NameInfo& info : list.names()) listed[info.name()] = info.kind();
  for (const auto& [name, named] : names_) expected[name] = things_.at(named.thing).kind;
  ASSERT_EQ(listed, expected);
  for (const auto& [name, named] : names_) CheckName(peer, name, named);
}

void NamespaceModel::CheckName(Peer& peer, const std::string& name, const Named& named) const {
  const Thing& thing = things_.at(named.thing);
  const Numbers& numbers = thing.numbers;
  // Of the last instruction. $0 is the name, and $1 one that must stand for the same structure.
  const auto expect = [&](const std::string& program, const std::string& shown) {
    const std::string all = peer.Run(program, name, FirstNameOf(named.thing));
    EXPECT_EQ(all.substr(all.find(';') == std::string::npos ? 0 : all.rfind(';') + 2), shown)
        << name << ": " << program;
  };
  EXPECT_EQ(peer.Do("open { name: '$0' }", name).size(), named.is_member ? 2 : 1) << name;
  Numbers first, second;
  switch (thing.kind) {
    case v1::STRUCTURE_KIND_QUEUE:
      for (const auto& [key, payload] : thing.entries) {
        first.push_back(key);
        second.insert(second.end(), payload.begin(), payload.end());
      }
      return expect("queue_peek { queue &$0 count: 1000000 }",
                    StrCat(ListText(first, *thing.key_type == 'U'   ? "u"
                                           : *thing.key_type == 'I' ? "s"
                                                                    : "d"),
                           " ", ListText(second)));
    case v1::STRUCTURE_KIND_VECTOR:
      return expect("vector_read { slice { vector &$0 } }", ListText(numbers));
    case v1::STRUCTURE_KIND_SELECTION:
      first = numbers;
      std::ranges::sort(first);
      return expect(
          StrCat("selection_select { selection &$0 ranks ", ListText(CountTo(first.size())), " }"),
          ListText(first));
    case v1::STRUCTURE_KIND_GRAPH:
      first = second = {0};
      for (uint64_t arc = 0; arc < numbers.size(); ++arc) {
        first.push_back(first.back() + numbers[arc]);
        second.push_back(arc);
      }
      return expect("graph_distances { graph &$0 source u[0] }",
                    StrCat(ListText(first), " ", ListText(second)));
    case v1::STRUCTURE_KIND_GRID: {
      std::vector<std::string> lengths;
      for (uint64_t cell = 1; cell < numbers.size(); ++cell) {
        lengths.emplace_back(numbers[cell] != 0 && numbers[cell] == numbers[cell - 1] ? "1"
                                                                                      : "inf");
      }
      return expect(
          StrCat("grid_routes { grid &$0 starts ", ListText(CountTo(lengths.size())), " goals ",
                 ListText(CountTo(lengths.size(), 1)), " lengths_only: true }"),
          StrCat("d[", absl::StrJoin(lengths, ","), "] u[] u[]"));
    }
    case v1::STRUCTURE_KIND_ARRAY:
      if (!named.is_member) return;
      for (const auto& [index, value] : named.version) {
        first.push_back(index);
        second.push_back(value);
      }
      return expect("open { name: '$0' }; array_range { array &$1 versions @0.1 }",
                    StrCat("u[", first.size(), "] ", ListText(first), " ", ListText(second)));
    default:
      expect("bdd_order { manager &$0 }", ListText(numbers));
      expect("bdd_names { manager &$0 }",
             StrCat("t[", absl::StrJoin(thing.variable_names, ","), "]"));
      if (!named.is_member) return;
      for (uint64_t row = 0; row < 64; ++row) {
        for (uint64_t variable = 0; variable < kTableVariables; ++variable) {
          first.push_back(row >> variable & 1);
        }
        second.push_back(named.truth_table >> row & 1);
      }
      expect(StrCat("open { name: '$0' }; bdd_evaluate { manager &$1 functions @0.1* variables ",
                    ListText(CountTo(kTableVariables)), " assignments ", ListText(first), " }"),
             ListText(second));
  }
}

}  // namespace hearth::server_test
