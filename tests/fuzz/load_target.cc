// The loading of a saved file. An input is the effects of all its records as one Record, in which
// an empty effect ends a record. It is framed here, so the checksums are always right. One of an
// odd length runs under the tiny tuning.
#include <array>
#include <utility>

#include "server/images/records.h"
#include "server/store/record_file.h"
#include "tests/fuzz/message_mutator.h"
#include "tests/fuzz/program_parts.h"
#include "tests/fuzz/program_seeds.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"
#include "tests/server/program_text.h"

namespace hearth::fuzz {
namespace {

namespace records = server::records;
using server::store::FileKind;

// Effects that a log has and a save does not write. The other seeds are saved from programs.
constexpr std::array kSeedEffects{
    R"(effects { structure: 1 create { queue { key_type: ELEMENT_TYPE_U32 } } }
       effects { structure: 1 queue_insert { keys: "\3\0\0\0\1\0\0\0\2\0\0\0\7\0\0\0" } }
       effects { structure: 1 bind { name: "a" } } effects {}
       effects { structure: 1 queue_delete { count: 1 claim: 1 } }
       effects { structure: 1 queue_delete { count: 1 claim: 2 } }
       effects { structure: 1 queue_acknowledge { claim: 1 } }
       effects { structure: 1 queue_return { claim: 2 } }
       effects { structure: 1 queue_discard { after: "\4\0\0\0" } })",
    R"(effects { structure: 1 create { table { kind: KIND_IDS key_type: ELEMENT_TYPE_U32
                                                value_type: ELEMENT_TYPE_U64 } } }
       effects { structure: 1 bind { name: "a" } } effects {}
       effects { structure: 1 table_insert { keys: "\3\0\0\0\0\0\0\0\3\0\0\0" } }
       effects { structure: 1 table_erase { keys: "\3\0\0\0" } })",
    R"(effects { structure: 1 create { array {} } } effects { structure: 2 create { manager {} } }
       effects { structure: 1 bind { name: "a" } } effects { structure: 1 bind { name: "b" } }
       effects {} effects { structure: 1 drop { name: "a" } } effects { structure: 2 forget {} })"};

// Instructions that use a structure which the one before them has opened.
const char* ProbeOf(v1::StructureKind kind) {
  switch (kind) {
    case v1::STRUCTURE_KIND_QUEUE:
      return "queue_delete_min { queue @0 count: 100 }";
    case v1::STRUCTURE_KIND_ARRAY:
      return "array_range { array @0 versions @0.1 first u[0] last u[4294967295] }";
    case v1::STRUCTURE_KIND_BDD:
      return "bdd_sift { manager @0 }; bdd_model_count { manager @0 functions @0.1 }";
    case v1::STRUCTURE_KIND_SELECTION:
      return "selection_quantiles { selection @0 fractions d[0.5] }";
    case v1::STRUCTURE_KIND_TABLE:
      return "table_entries { table @0 }; table_erase { table @0 keys @1 }";
    case v1::STRUCTURE_KIND_GRAPH:
      return "graph_summary { graph @0 source u[0] }";
    case v1::STRUCTURE_KIND_GRID:
      return "grid_routes { grid @0 starts u[0] goals u[1] }";
    default:
      return "vector_read { slice { vector @0 } }";
  }
}

std::string FrameInput(std::string_view input) {
  server::store::StringSink sink;
  server::store::RecordWriter writer(sink, FileKind::kSave);
  records::Record record;
  if (record.ParseFromArray(input.data(), input.size())) {
    google::protobuf::RepeatedPtrField<records::Effect> effects;
    effects.Swap(record.mutable_effects());
    effects.Add();
    for (records::Effect& effect : effects) {
      if (effect.ByteSizeLong() != 0) {
        *record.add_effects() = std::move(effect);
        continue;
      }
      Require(writer.Add(std::exchange(record, {}).SerializeAsString()).ok());
    }
  } else {
    Require(writer.Add(input).ok());
  }
  Require(writer.Close().ok());
  return sink.bytes();
}

std::string Unframe(const std::string& file) {
  server::store::StringSource source(file);
  auto reader = server::store::RecordReader::Open(source, FileKind::kSave, "").value();
  records::Record whole;
  while (const auto record = reader.Next().value()) {
    Require(whole.MergeFromString(std::string(*record)));
    whole.add_effects();
  }
  return whole.SerializeAsString();
}

class Loads final : public Target {
 public:
  std::vector<std::string> Seeds() override {
    std::vector<std::string> seeds;
    for (const char* text : kSeedEffects) {
      records::Record record;
      server_test::ParseText(text, record);
      seeds.push_back(record.SerializeAsString());
    }
    for (const char* text : kSeedPrograms) {
      Rig& rig = Rig::Get(/*tiny=*/false);
      rig.Begin();
      ExecuteInParts(rig, server_test::ParseProgram(text));
      if (const auto file = rig.Save(); file.ok()) seeds.push_back(Unframe(*file));
      rig.End();
    }
    return seeds;
  }

  void Run(std::string_view input) override {
    Rig& rig = Rig::Get(input.size() % 2 == 1);
    rig.Begin();
    const std::string file = FrameInput(input);
    // As it is, the input tries the first bytes of a file.
    rig.Load(input).IgnoreError();
    const int before = rig.Names().names_size();
    if (const absl::Status status = rig.Load(file); status.ok()) {
      rig.CheckRoundTrip();
      Probe(rig);
    } else {
      Require(!absl::IsInternal(status) && !status.message().empty(), status);
      Require(rig.Names().names_size() == before, status);
    }
    rig.End();
  }

  std::string Mutate(std::string input, size_t most, Random& random) override {
    return mutator_.Mutate(input, most, random);
  }

 private:
  static void Probe(Rig& rig) {
    const v1::ListResponse listed = rig.Names();
    for (const v1::NameInfo& name : listed.names()) {
      v1::Program program =
          server_test::ParseProgram(std::string("open {};") + ProbeOf(name.kind()));
      program.mutable_instructions(0)->mutable_open()->set_name(name.name());
      rig.Execute(std::move(program));
    }
  }

  MessageMutator mutator_{records::Record::default_instance(), Seeds()};
};

}  // namespace

std::unique_ptr<Target> LoadTarget() { return std::make_unique<Loads>(); }

}  // namespace hearth::fuzz
