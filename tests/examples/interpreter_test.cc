#include "absl/strings/str_cat.h"
#include "tests/examples/fixture.h"

namespace hearth::client_test {
namespace {

class InterpreterTest : public ExampleTest {
 protected:
  using ExampleTest::ExampleTest;

  Outcome Interpret(const std::string& program) const {
    return RunExample("hearth_interpreter", {"/dev/stdin"}, program);
  }
  double Ran(const std::string& opcode) const {
    return daemon.Metric("hearth_instructions_total{opcode=\"" + opcode + "\"");
  }
};

class TinyInterpreterTest : public InterpreterTest {
 protected:
  TinyInterpreterTest() : InterpreterTest({.tiny = true}) {}
};

TEST_F(InterpreterTest, TheSampleProgramPrintsWhatItsCommentsSay) {
  const Outcome outcome = RunExample(
      "hearth_interpreter", {testing::SourcePath() / "examples/interpreter/closures.lisp"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "111\n21\n42\n7\n55\n20\n");
  EXPECT_GT(Ran("array_retain"), 0);
}

TEST_F(InterpreterTest, UpdatesAreHeldBackUntilALookupNeedsThem) {
  EXPECT_EQ(Interpret("(let a 1 (let b 2 (let c 3 -7)))").out, "-7\n");
  EXPECT_EQ(Ran("array_write"), 0);
  const Outcome outcome = Interpret("(let a 1 (let b 2 (let a 30 (+ a b))))");
  EXPECT_EQ(outcome.out, "32\n");
  EXPECT_EQ(outcome.err, "bindings 3, versions 1, lookups 2, collections 0\n");
  EXPECT_EQ(Ran("array_write"), 1);
}

TEST_F(InterpreterTest, MoreDefinitionsThanCanBeHeldBackAreAllKept) {
  std::string program;
  for (int i = 0; i < 1000; ++i) absl::StrAppend(&program, "(define v", i, " ", i, ")\n");
  EXPECT_EQ(Interpret(program + "v0 v256 v999").out, "0\n256\n999\n");
}

// A list made of closures, each of which only a value in another's environment keeps alive.
TEST_F(TinyInterpreterTest, TheCollectorKeepsWhatIsReachedThroughEnvironments) {
  const Outcome outcome = Interpret(R"(
      (define pair (lambda (head tail) (lambda (first) (if first head tail))))
      (define upto (lambda (n list) (if (= n 0) list (upto (- n 1) (pair n list)))))
      (define sum (lambda (list n) (if (= n 0) 0 (+ (list 1) (sum (list 0) (- n 1))))))
      (sum (upto 60 0) 60))");
  EXPECT_EQ(outcome.out, "1830\n") << outcome.err;
  EXPECT_GT(Ran("array_retain"), 0);
}

TEST_F(InterpreterTest, AMistakeIsReportedWithItsLine) {
  std::string deep;
  for (int i = 0; i < 200'000; ++i) deep += "(+ 1 ";
  const std::pair<std::string, std::string> mistakes[] = {
      {"(let x 1 x) x", "x is not defined"},
      {"(+ 1", "a ( is never closed"},
      {")", "a ) closes nothing"},
      {"(let 1 2 3)", "expected (let NAME VALUE BODY)"},
      {"(1 2)", "a number is not a function"},
      {"((lambda (x) x))", "the number of arguments must be 1"},
      {"(* 4000000000 2000000000)", "the number is too large"},
      {deep + "1" + std::string(200'000, ')'), "forms are nested over 100000 deep"}};
  for (const auto& [program, cause] : mistakes) {
    const Outcome outcome = Interpret("; A comment.\n" + program);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, "interpreter: line 2: " + cause + "\n");
  }
}

}  // namespace
}  // namespace hearth::client_test
