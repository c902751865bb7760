// The checking and running of programs. An input is a v1::Program, which is sent in parts. An odd
// tag chooses the tiny tuning. What does not parse is sent as it is.
#include <utility>

#include "tests/fuzz/message_mutator.h"
#include "tests/fuzz/program_parts.h"
#include "tests/fuzz/program_seeds.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"
#include "tests/server/program_text.h"

namespace hearth::fuzz {
namespace {

class Programs final : public Target {
 public:
  std::vector<std::string> Seeds() override {
    std::vector<std::string> seeds;
    std::string failures;
    for (const char* text : kSeedPrograms) {
      v1::Program program = server_test::ParseProgram(text);
      Rig& rig = Rig::Get(/*tiny=*/false);
      rig.Begin();
      // One that fails would leave its later instructions out of reach.
      const v1::Failure failure = ExecuteInParts(rig, program);
      if (failure.reason() != 0 && failure.reason() != v1::REASON_DEADLINE_EXCEEDED) {
        failures += std::string(text) + "\n" + failure.DebugString();
      }
      rig.End();
      seeds.push_back(program.SerializeAsString());
      program.set_tag(1);
      seeds.push_back(program.SerializeAsString());
    }
    Require(failures.empty(), failures);
    return seeds;
  }

  void Run(std::string_view input) override {
    v1::Program program;
    const bool parses = program.ParseFromArray(input.data(), input.size());
    Rig& rig = Rig::Get(program.tag() % 2 == 1);
    rig.Begin();
    if (parses) {
      ExecuteInParts(rig, std::move(program));
    } else {
      rig.Execute(input);
    }
    rig.CheckRoundTrip();
    rig.End();
  }

  std::string Mutate(std::string input, size_t most, Random& random) override {
    return mutator_.Mutate(input, most, random);
  }

 private:
  MessageMutator mutator_{v1::Program::default_instance(), Seeds()};
};

}  // namespace

std::unique_ptr<Target> ProgramTarget() { return std::make_unique<Programs>(); }

}  // namespace hearth::fuzz
