// Random programs that are well formed and mean nothing.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Fills instructions by reflection, so that new ones are covered. Most choices are plausible, or
// few programs would get as far as the device.
class Babbler {
 public:
  explicit Babbler(uint64_t seed) : random_(seed) {}

  // Structures are named after the fields that take them.
  void Restart(Peer& peer) {
    const auto made = peer.Do(
        "array_create {}; bdd_create { variable_count: 6 }; queue_create {};"
        "vector_create { type: ELEMENT_TYPE_U64 length: 5000 };"
        "bdd_variables { manager @1 variables u[0,1,2,3,4,5] };"
        "discard bind { name: 'array' structure @0 overwrite: true };"
        "discard bind { name: 'manager' structure @1 overwrite: true };"
        "discard bind { name: 'queue' structure @2 overwrite: true };"
        "discard bind { name: 'vector' structure @3 overwrite: true }");
    handles_ = {{"array", {made[1]}},
                {"manager", {made.begin() + 5, made.end()}},
                {"structure", {made[0], made[2], made[3], made[4]}}};
    peer.Do(
        "discard selection_create { keys u[4,1,3,1,5,9,2] };"
        "discard graph_create { vertices: 6 tails u[0,1,2,4] heads u[1,2,0,5] weights u[1,2,3,0] };"
        "discard grid_create { width: 3 height: 2 terrain u[1,1,1,1,0,2] };"
        "discard table_create {}; discard bind { name: 'table' structure @3 overwrite: true };"
        "discard bind { name: 'selection' structure @0 overwrite: true };"
        "discard bind { name: 'graph' structure @1 overwrite: true };"
        "discard bind { name: 'grid' structure @2 overwrite: true }");
    const v1::Results claimed = peer.Succeed(
        peer.Program("queue_insert { queue &queue keys u[1,2] };"
                     "queue_delete_min { queue &queue count: 1 claim_micros: 3600000000 }"));
    handles_["claim"] = {claimed.results(1).claim()};
    // It cannot be named. It has no arguments, since few calls would have the right ones.
    handles_["nest"] = {peer.One(
        "nest_create { steps { operation: NEST_OPERATION_CONSTANT type: NEST_TYPE_I64 number: 3 }"
        " steps { operation: NEST_OPERATION_LOOP }"
        " steps { operation: NEST_OPERATION_RESULT type: NEST_TYPE_I64 a: 1 }"
        " steps { operation: NEST_OPERATION_END } }")};
  }

  void AddInstructions(v1::Program& program) {
    const auto& operations = *v1::Instruction::descriptor()->FindOneofByName("operation");
    const uint64_t count = 1 + Below(5);
    for (index_ = 0; index_ < count; ++index_) {
      v1::Instruction& instruction = *program.add_instructions();
      if (OneIn(2)) instruction.set_delivery(static_cast<v1::Delivery>(Below(4)));
      rows_ = OneIn(30) ? 3000 : Below(4);
      width_ = OneIn(2) ? variables_.size() : Below(variables_.size());
      std::ranges::shuffle(variables_, random_);
      const FieldDescriptor& operation = *operations.field(Below(operations.field_count()));
      operation_ = operation.name();
      tame_ = operation_.starts_with("vector") && OneIn(2);
      members_of_ = operation.name().starts_with("bdd") ? "manager" : "array";
      Set(instruction, operation);
    }
  }

  // Keeps the members that the program has returned, for later ones.
  void Learn(const v1::Program& program, const v1::Results& results) {
    for (int i = 0; i < results.results_size(); ++i) {
      const v1::Instruction& instruction = program.instructions(i);
      if (const uint64_t claim = results.results(i).claim()) handles_["claim"].push_back(claim);
      const bool array = instruction.has_array_update() || instruction.has_array_empty();
      const bool function = instruction.has_bdd_apply() || instruction.has_bdd_ite() ||
                            instruction.has_bdd_and_exists() || instruction.has_bdd_compose();
      if (!array && !function) continue;
      for (const v1::Column& column : results.results(i).columns()) {
        const auto& values = column.unsigned_list().values();
        if (!values.empty()) handles_[array ? "array" : "manager"].push_back(values[0]);
      }
    }
  }

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }
  bool OneIn(uint64_t odds) { return Below(odds) == 0; }
  uint64_t Pick(const std::vector<uint64_t>& choices) { return choices[Below(choices.size())]; }

  // Small, or near a power of two.
  uint64_t Number() {
    if (!OneIn(12)) return Below(1 + Below(6));
    return (uint64_t{2} << Pick({7, 11, 15, 30, 31, 60, 62, 63})) - Below(2);
  }

  std::string Name() {
    return std::array{"array", "manager", "queue", "vector", "x", "x", "y", "y", ""}[Below(9)];
  }

  void Fill(v1::ResultRef& ref) {
    ref.set_instruction(OneIn(10) ? Number() : Below(std::max(index_, 1U)));
    ref.set_column(OneIn(3) ? Number() : 0);
  }

  void Fill(v1::StructureRef& ref, const std::string& field) {
    if (OneIn(12)) return Fill(*ref.mutable_result());
    if (OneIn(12)) return ref.set_handle(OneIn(4) ? Number() : Pick(handles_["structure"]));
    if (field == "nest") return ref.set_handle(Pick(handles_["nest"]));
    ref.set_name(OneIn(12) || field == "structure" ? Name() : field == "source" ? "queue" : field);
  }

  bool IsListOfVariables(const std::string& field) const {
    return field == "variables" && operation_ != "bdd_variables";
  }

  // What would suit the instruction's other columns.
  uint64_t Length(const std::string& field) const {
    static const std::set<std::string> kBesideVariables{"substitutes",  "targets", "false_weights",
                                                        "true_weights", "groups",  "names"};
    static const std::set<std::string> kOfOneRow{"function", "version", "up_to",    "source",
                                                 "start",    "goal",    "condition"};
    if (kOfOneRow.contains(field) || operation_ == "queue_discard") return 1;
    if (field == "assignments") return rows_ * width_;
    const bool beside =
        kBesideVariables.contains(field) || (field == "values" && operation_ == "bdd_cofactor");
    return beside || IsListOfVariables(field) ? width_ : rows_;
  }

  // An operation on columns has many, and one wrong column is enough to refuse it.
  void FillTamely(v1::Column& column, const std::string& field) {
    static const std::set<std::string> kOneValue{"length", "offset", "value", "start", "step"};
    static const std::set<std::string> kIndexed{"source", "base", "x"};
    std::vector<uint64_t> values(kOneValue.contains(field)  ? 1
                                 : kIndexed.contains(field) ? 3
                                                            : rows_);
    for (uint64_t& value : values) value = Below(3);
    if (field.ends_with("_keys")) std::ranges::sort(values);
    if (field == "offsets") values = {0, Below(rows_ + 1), rows_};
    if (operation_ == "vector_tridiagonal" || OneIn(4)) {
      column.mutable_double_list()->mutable_values()->Add(values.begin(), values.end());
    } else {
      column.mutable_unsigned_list()->mutable_values()->Add(values.begin(), values.end());
    }
  }

  void Fill(v1::Column& column, const std::string& field) {
    if (tame_) return FillTamely(column, field);
    static const std::set<std::string> kMemberFields{"versions",    "f",         "g",      "h",
                                                     "function",    "functions", "inputs", "member",
                                                     "substitutes", "version",   "before", "after"};
    column.set_repeat(OneIn(IsListOfVariables(field) ? 30 : 6));
    const uint64_t rows = OneIn(15) ? Below(4) : column.repeat() ? 1 : Length(field);
    if (index_ > 0 && OneIn(5)) return Fill(*column.mutable_result());
    if (OneIn(8)) {
      return Set(column, *v1::Column::descriptor()->oneof_decl(0)->field(Below(7)));
    }
    auto& list = *column.mutable_unsigned_list();
    const bool wild = OneIn(6);
    for (uint64_t row = 0; row < rows; ++row) {
      list.add_values(wild ? Number()
                      : kMemberFields.contains(field) && operation_ != "queue_discard"
                          ? Pick(handles_[members_of_])
                      : field == "handles" ? Pick(handles_["structure"])
                      : IsListOfVariables(field)
                          ? variables_[row]
                          : Below(field == "values" || field == "assignments" ? 2 : 6));
    }
  }

  void Fill(Message& message, const std::string& field) {
    if (auto* ref = dynamic_cast<v1::StructureRef*>(&message)) return Fill(*ref, field);
    if (auto* column = dynamic_cast<v1::Column*>(&message)) return Fill(*column, field);
    if (auto* ref = dynamic_cast<v1::ResultRef*>(&message); ref != nullptr && field != "result") {
      return Fill(*ref);
    }
    const auto& type = *message.GetDescriptor();
    for (int i = 0; i < type.field_count(); ++i) {
      const FieldDescriptor& own = *type.field(i);
      const bool optional = own.is_repeated() || own.containing_oneof() != nullptr ||
                            own.name() == "member" || own.name() == "follows";
      if (OneIn(optional ? 2 : own.name() == "variables" ? 6 : 30)) continue;
      for (uint64_t count = own.is_repeated() ? Length(own.name()) : 1; count > 0; --count) {
        Set(message, own);
      }
    }
  }

  // Sets the field, or adds one value to it.
  void Set(Message& message, const FieldDescriptor& field) {
    const auto add = [&](const auto& value) {
      ParseText(absl::StrCat(field.name(), ": ", value), message);
    };
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Fill(field.is_repeated()
                        ? *message.GetReflection()->AddMessage(&message, &field)
                        : *message.GetReflection()->MutableMessage(&message, &field),
                    field.name());
      case FieldDescriptor::CPPTYPE_STRING:
        return add("'" + Name() + "'");
      case FieldDescriptor::CPPTYPE_ENUM:
        return add(Below(field.enum_type()->value_count()));
      case FieldDescriptor::CPPTYPE_BOOL:
        return add(Below(2));
      case FieldDescriptor::CPPTYPE_UINT32:
        if (operation_ == "repeat" && field.name() == "first" && !OneIn(6))
          return add(Below(index_ + 1));
        return add(static_cast<uint32_t>(Number()));
      case FieldDescriptor::CPPTYPE_INT64:
        return add(static_cast<int64_t>(Number()));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return add(OneIn(10) ? NAN : static_cast<double>(Number()) / 2);
      default:
        if (field.name() == "claim" && !OneIn(4)) return add(Pick(handles_["claim"]));
        // No one else would end a long loop or wait.
        if (field.name() == "most_rounds") return add(Below(5));
        return add(field.name() == "wait_micros" ? Below(2) * Below(300) : Number());
    }
  }

  std::mt19937_64 random_;
  std::map<std::string, std::vector<uint64_t>> handles_;
  // Of the instruction being made.
  uint32_t index_ = 0;
  uint64_t rows_ = 0;
  uint64_t width_ = 0;
  bool tame_ = false;
  std::array<uint64_t, 6> variables_{0, 1, 2, 3, 4, 5};
  std::string operation_;
  std::string members_of_;
};

// At its failure, at a guard, or at its last instruction. A bad loop stops it from beginning.
bool EndsWhereItShould(const v1::Program& program, const v1::Results& results) {
  const int count = results.results_size();
  if (results.has_failure()) {
    return std::cmp_equal(count, results.failure().instruction()) ||
           (count == 0 &&
            std::ranges::any_of(program.instructions(), &v1::Instruction::has_repeat));
  }
  return count == program.instructions_size() ||
         (count != 0 && program.instructions(count - 1).has_guard());
}

class NonsenseTest : public ::testing::TestWithParam<bool> {};

TEST_P(NonsenseTest, EveryProgramGetsAReplyAndHarmsNoBystander) {
  const TestDaemon daemon({.memory_bytes = 64 * kMiB, .tiny = GetParam()});
  Peer bystander(daemon);
  const uint64_t queue = bystander.One(
      "queue_create {}; queue_insert { queue @0 keys u[3,1,2] payloads u[30,10,20] }");
  const uint64_t bystanders_bytes = bystander.Info().memory_used_bytes();

  // --gtest_random_seed gives other programs.
  Babbler babbler(2 * GTEST_FLAG_GET(random_seed) + GetParam());
  for (int round = 0; round < 200; ++round) {
    Peer peer(daemon);
    babbler.Restart(peer);
    Call stream(peer, "Stream");
    for (int i = 0; i < 40; ++i) {
      v1::Program program = peer.Program("");
      babbler.AddInstructions(program);
      stream.Send(program);
      const v1::Results results = stream.Reply();
      const v1::Failure& failure = results.failure();
      ASSERT_TRUE(EndsWhereItShould(program, results)) << program.ShortDebugString();
      ASSERT_TRUE(!results.has_failure() || (failure.reason() != 0 && !failure.message().empty()))
          << program.ShortDebugString();
      babbler.Learn(program, results);
    }
    ASSERT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
  }

  const v1::InfoResponse info = bystander.Info();
  for (const std::string& name : info.instructions()) {
    EXPECT_GT(daemon.Metric("hearth_instructions_total{opcode=\"" + name + "\"}"), 0) << name;
  }
  const v1::ListResponse left = bystander.List("");
  for (const v1::NameInfo& name : left.names()) bystander.Do("drop { name: '$0' }", name.name());
  EXPECT_EQ(bystander.Info().memory_used_bytes(), bystanders_bytes);
  EXPECT_EQ(bystander.Run("queue_delete_min { queue #$0 count: 9 }", queue),
            "u[1,2,3] u[10,20,30]");
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
}

INSTANTIATE_TEST_SUITE_P(Tiny, NonsenseTest, ::testing::Bool());

}  // namespace
}  // namespace hearth::server_test
