#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "client/formats/read.h"
#include "tests/client/cli/bdd_fixture.h"
#include "tests/client/logic/model.h"

namespace hearth::client_test {
namespace {

using formats::Netlist;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// The last step of the run that an answer gives, with its latches' names after `prefix`.
Tick ReplayAnswer(const Netlist& netlist, const json& answer, const std::string& prefix = "") {
  Bits initial;
  for (const auto& latch : netlist.latches) {
    initial.push_back(answer.at("initial").at(prefix + latch.name));
  }
  std::vector<Bits> steps;
  for (const json& step : answer.at("trace")) {
    steps.emplace_back();
    for (const std::string& input : netlist.inputs) steps.back().push_back(step.at(input));
  }
  return Replay(netlist, initial, steps).value();
}

class BddCheckingTest : public BddCommandTest {
 protected:
  json Answer(int status, Words words, const std::string& input = "") const {
    words.emplace_back("--json");
    const Outcome outcome = Bdd(std::move(words), input);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return json::parse(outcome.out);
  }

  const std::string counter = Example("counter.bench");
  const Netlist counter_netlist = Must(formats::ReadNetlist(counter));
};

TEST_F(BddCheckingTest, EquivalentCircuitsAreStatusZero) {
  EXPECT_EQ(Answer(0, {"equiv", counter, Example("counter.blif")})["equivalent"], true);
  EXPECT_THAT(Bdd({"equiv", "--formula", "a & b | a & !b", "--formula", "a | c & !c"}).out,
              StartsWith("equivalent  yes\n"));
}

TEST_F(BddCheckingTest, ADifferenceIsStatusOneWithTheOutputAndAnInput) {
  const char* circuit = "INPUT(a)\nINPUT(b)\nOUTPUT(sum)\nsum = XOR(a, b)\n";
  const Outcome outcome = Bdd({"equiv", "-", "--formula", "b | a"}, circuit);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("output       sum\n"), HasSubstr(" a=1 b=1\n")));
  const json answer = Answer(1, {"equiv", "-", "--formula", "x | y", "--by-position"}, circuit);
  EXPECT_EQ(answer["output_in_b"], "f");
  EXPECT_EQ(answer["trace"].dump(), R"([{"a":1,"b":1}])");
}

TEST_F(BddCheckingTest, SequentialCircuitsAreToldApartByAShortestTrace) {
  const std::string text =
      absl::StrReplaceAll(ReadFile(Example("counter.blif")), {{"101 1", "111 1"}});
  const Netlist changed = Must(formats::DecodeNetlist("changed.blif", text));
  const json answer = Answer(1, {"equiv", counter, "-"}, text);
  EXPECT_EQ(answer["output"], "wrap");
  EXPECT_EQ(answer["trace"].size(), StepsToDiffer(counter_netlist, changed));
  EXPECT_NE(ReplayAnswer(counter_netlist, answer, "A:").outputs,
            ReplayAnswer(changed, answer, "B:").outputs);
}

TEST_F(BddCheckingTest, ReachCountsStatesAndMentionsNoBadOneUnlessAsked) {
  const Outcome outcome = Bdd({"reach", counter, "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith(R"({"states":"6","depth":5,"seconds":)"));
  const json safe = Answer(0, {"reach", "--bad", "q2 & q1", counter, "--reorder"});
  EXPECT_TRUE(safe.at("bad").is_null());
}

TEST_F(BddCheckingTest, ABadOutputIsStatusOneWithATraceThatSimulationConfirms) {
  const json answer = Answer(1, {"reach", counter, "--bad", "q2 & q1", "--bad", "wrap"});
  EXPECT_EQ(answer["bad"], "wrap");
  EXPECT_EQ(answer["trace"].size(), 6);
  EXPECT_EQ(ReplayAnswer(counter_netlist, answer).outputs, Bits{1});
  EXPECT_THAT(Bdd({"reach", counter, "--bad", "q0 & !enable"}).out,
              HasSubstr("initial  q0=0 q1=0 q2=0\nstep 0   enable=1\nstep 1   enable=0\n"));
}

TEST_F(BddCheckingTest, AnAigerFileBringsItsBadStatesConstraintsAndInitialValues) {
  // l0 follows the input, l1 keeps an undetermined value, and it is bad for both to be set.
  const std::string body = "2\n4 2\n6 6 6\n8\n";
  const std::string free = "aag 4 1 2 0 1 1\n" + body + "8 4 6\n";
  const json answer = Answer(1, {"reach", "-"}, free);
  EXPECT_EQ(answer["initial"].dump(), R"({"l0":0,"l1":1})");
  EXPECT_EQ(ReplayAnswer(Must(formats::DecodeNetlist("f.aag", free)), answer).bad_states, Bits{1});
  EXPECT_EQ(Answer(0, {"reach", "-", "--bad", "0"}, free)["states"], "4");
  EXPECT_EQ(Answer(0, {"reach", "-"}, "aag 4 1 2 0 1 1 1\n" + body + "3\n8 4 6\n")["states"], "2");
}

TEST_F(BddCheckingTest, ABadOutputIsNotTakenForALatchOfItsName) {
  const char* negated = "aag 1 0 1 1 0\n2 2\n3\nl0 q\no0 q\n";
  EXPECT_EQ(Answer(1, {"reach", "-", "--bad", "q"}, negated)["depth"], 0);
}

TEST_F(BddCheckingTest, ALatchAnswersToEachNameThatItAloneHas) {
  const char* shift = "aag 2 0 2 0 0\n2 1\n4 2\nl0 r[0] both\nl1 both r[1] top.out\n";
  EXPECT_EQ(Answer(1, {"reach", "-", "--bad", "r[0] & top.out"}, shift)["depth"], 2);
  EXPECT_THAT(Refusal({"reach", "-", "--bad", "both"}, shift), HasSubstr("is called"));
}

TEST_F(BddCheckingTest, AConstantFormulaIsNotTakenForAPin) {
  const char* wire = "INPUT(1)\nOUTPUT(2)\n2 = BUFF(1)\n";
  EXPECT_THAT(Refusal({"equiv", "-", "--formula", "1"}, wire), HasSubstr("a constant and a pin"));
  EXPECT_EQ(Answer(1, {"equiv", "-", "--formula", "true"}, wire)["equivalent"], false);
  EXPECT_EQ(Answer(0, {"equiv", "-", "--formula", "\"1\""}, wire)["equivalent"], true);
  EXPECT_EQ(Answer(0, {"equiv", "--formula", "g & f", "--formula", "f & g"})["equivalent"], true);
}

TEST_F(BddCheckingTest, ABadStatePairsWithAnOutput) {
  const char* written_by_abc = "aag 1 1 0 0 0 1\n2\n3\ni0 a\nb0 f\n";
  EXPECT_EQ(Answer(0, {"equiv", "-", "--formula", "!a"}, written_by_abc)["equivalent"], true);
  EXPECT_EQ(Answer(1, {"equiv", "-", "--formula", "a"}, written_by_abc)["output"], "f");
}

TEST_F(BddCheckingTest, AMessageNamesTheOptionThatMatters) {
  EXPECT_THAT(Refusal({"equiv", "a & b", "b & a"}), HasSubstr("--formula"));
  EXPECT_THAT(Refusal({"reach", counter, "--order", "atuo"}), HasSubstr("--order takes"));
}

TEST_F(BddCheckingTest, ErrorsAreNeverStatusOne) {
  EXPECT_THAT(Refusal({"equiv", counter}), HasSubstr("two circuits are needed"));
  EXPECT_THAT(Refusal({"equiv", "-", "-"}), HasSubstr("only once"));
  EXPECT_THAT(Refusal({"equiv", counter, "absent.blif"}), HasSubstr("absent.blif"));
  EXPECT_THAT(Refusal({"equiv", counter, "-"}, kXor),
              AllOf(HasSubstr("enable"), HasSubstr("--by-position")));
  EXPECT_THAT(Refusal({"equiv", counter, "-", "--by-position"}, kXor), HasSubstr("1 and 2"));
  EXPECT_THAT(Refusal({"reach", counter, "--bad", "q0 & q7"}),
              AllOf(HasSubstr("--bad"), HasSubstr("q7")));
  EXPECT_EQ(Bdd({"reach", counter, "--server", "unix:" + (folder.path() / "none").native()}).status,
            3);
}

TEST_F(BddCheckingTest, ANameCannotDriveTheTerminal) {
  const Outcome outcome = Bdd({"reach", "-"}, "aag 1 1 0 0 0 1\n2\n2\ni0 \x1b[2J\n");
  EXPECT_THAT(outcome.out + outcome.err, AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace hearth::client_test
