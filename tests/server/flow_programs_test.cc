// Whole computations as one program, against plain ones on the host.
#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/server/flow_text.h"
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

// A program's text, built up by instructions that are discarded unless they say otherwise.
class FlowScript {
 public:
  int size() const { return size_; }
  const std::string& text() const { return text_; }

  template <typename... Arguments>
  int Return(const std::string& instruction, const Arguments&... arguments) {
    absl::StrAppend(&text_, absl::Substitute(instruction, arguments...), ";");
    return size_++;
  }
  template <typename... Arguments>
  int Add(const std::string& instruction, const Arguments&... arguments) {
    return Return("discard " + instruction, arguments...);
  }
  // `b` is a column's text.
  int Compute(const char* formula, int a, const std::string& b) {
    return Add("vector_compute { formula: FORMULA_$0 a @$1 b $2 }", formula, a, b);
  }
  int Compute(const char* formula, int a, int b) {
    return Compute(formula, a, absl::StrCat("@", b));
  }

 private:
  std::string text_;
  int size_ = 0;
};

TEST(FlowProgramsTest, ConjugateGradientsSolveASystem) {
  constexpr int kRows = 300;
  // Each row is -1, 2.01, -1, and the right side is its number.
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < kRows; ++row) {
    for (int column = std::max(row - 1, 0); column < std::min(row + 2, kRows); ++column) {
      columns.push_back(column);
      values.push_back(column == row ? 2.01 : -1);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  FlowScript script;
  const auto dot = [&](int a, int b) {
    return script.Add("vector_reduce { values @$0 }", script.Compute("MULTIPLY", a, b));
  };
  const auto step = [&](const char* formula, int from, int scalar, int direction) {
    return script.Compute(formula, from,
                          script.Compute("MULTIPLY", direction, absl::StrCat("@", scalar, "*")));
  };
  const int x = script.Add("vector_fill { length u[$0] value d[0] }", kRows);
  const int r = script.Add("vector_iota { length u[$0] type: ELEMENT_TYPE_F64 }", kRows);
  const int p = script.Add("vector_part { values @$0 }", r);
  const int rr = dot(r, r);
  const int ap = script.Add("vector_spmv { offsets u[$0] columns u[$1] values d[$2] x @$3 }",
                            absl::StrJoin(offsets, ","), absl::StrJoin(columns, ","),
                            absl::StrJoin(values, ","), p);
  const int alpha = script.Compute("DIVIDE", rr, dot(p, ap));
  const int next_x = step("ADD", x, alpha, p);
  const int next_r = step("SUBTRACT", r, alpha, ap);
  const int next_rr = dot(next_r, next_r);
  const int next_p = step("ADD", next_r, script.Compute("DIVIDE", next_rr, rr), p);
  const int loop = script.Return(
      "repeat { first: $0 condition @$1 most_rounds: 1000 $2 }", ap,
      script.Compute("GREATER", next_rr, "d[1e-16]"),
      CarryText(next_x, x) + CarryText(next_r, r) + CarryText(next_p, p) + CarryText(next_rr, rr));
  script.Return("vector_part { values @$0 }", x);

  const TestDaemon daemon;
  Peer peer(daemon);
  const v1::Results results = peer.Succeed(peer.Program(script.text()));
  EXPECT_GT(results.results(loop).columns(0).unsigned_list().values(0), 50);
  EXPECT_EQ(results.results(loop).columns(1).unsigned_list().values(0), 0);
  const auto& solution = results.results(loop + 1).columns(0).double_list().values();
  ASSERT_EQ(solution.size(), kRows);
  for (int row = 0; row < kRows; ++row) {
    double sum = 0;
    for (int i = offsets[row]; i < offsets[row + 1]; ++i) sum += values[i] * solution[columns[i]];
    EXPECT_NEAR(sum, row, 1e-6);
  }
}

TEST(FlowProgramsTest, ABestFirstSearchFindsEveryDistance) {
  constexpr uint64_t kStates = 499;
  struct Move {
    uint64_t factor;
    uint64_t term;
    uint64_t cost;
  };
  const std::vector<Move> moves{{3, 1, 5}, {1, 7, 2}};
  std::map<uint64_t, uint64_t> distances;
  for (std::set<std::pair<uint64_t, uint64_t>> open{{0, 0}}; !open.empty();) {
    const auto [distance, state] = open.extract(open.begin()).value();
    if (!distances.emplace(state, distance).second) continue;
    for (const Move& move : moves) {
      open.emplace(distance + move.cost, (state * move.factor + move.term) % kStates);
    }
  }
  std::vector<uint64_t> expected;
  expected.reserve(2 * distances.size());
  for (const auto& entry : distances) expected.push_back(entry.first);
  for (const auto& entry : distances) expected.push_back(entry.second);

  FlowScript script;
  const auto each = [](uint64_t number) { return absl::StrCat("u[", number, "]*"); };
  script.Add("queue_create {}");
  script.Add("table_create {}");
  script.Add("queue_insert { queue @0 keys u[0] payloads u[0] }");
  script.Add("table_insert { table @1 keys u[0] values u[0] }");
  const int best = script.Add("queue_delete_min { queue @0 count: 16 }");
  const int states = script.Add("vector_part { values @$0.1 }", best);
  int queued = 0;
  for (const Move& move : moves) {
    const int scaled = script.Compute("MULTIPLY", states, each(move.factor));
    const int next =
        script.Compute("REMAINDER", script.Compute("ADD", scaled, each(move.term)), each(kStates));
    const int costs = script.Compute("ADD", best, each(move.cost));
    const int won =
        script.Add("table_insert { table @1 keys @$0 values @$1 keep: KEEP_LEAST }", next, costs);
    const int keys = script.Add("vector_compact { values @$0 flags @$1 }", costs, won);
    const int payloads = script.Add("vector_compact { values @$0 flags @$1 }", next, won);
    queued = script.Add("queue_insert { queue @0 keys @$0 payloads @$1 }", keys, payloads);
  }
  script.Add("repeat { first: $0 condition @$1 most_rounds: 9999 }", best, queued);
  script.Return("table_entries { table @1 }");

  for (const bool tiny : {false, true}) {
    const TestDaemon daemon({.tiny = tiny});
    EXPECT_EQ(Peer(daemon).Do(script.text()), expected);
  }
}

TEST(FlowProgramsTest, AChainOfLargeColumnsNeedsMemoryForAFew) {
  // Each column takes a MiB. The offsets are used only by Segments, at the very end.
  FlowScript script;
  const int offsets = script.Add("vector_iota { length u[3] step u[65536] }");
  int column = script.Add("vector_fill { length u[131072] value u[0] }");
  for (int i = 0; i < 50; ++i) column = script.Compute("ADD", column, "u[1]*");
  script.Return("vector_reduce { values @$0 segments { offsets @$1 } }", column, offsets);
  const TestDaemon daemon({.quota = {.memory_bytes = 6 * kMiB}});
  EXPECT_EQ(Peer(daemon).Do(script.text()), std::vector<uint64_t>(2, 50 * 65536));
}

// Nested loops over columns whose elements are all alike, so that a number stands for each.
class RandomLoops {
 public:
  explicit RandomLoops(unsigned seed) : random_(seed) {
    for (int i = 0; i < 3; ++i) {
      const uint64_t value = random_();
      columns_.push_back(script_.Add("vector_fill { length u[2048] value u[$0] }", value));
      steps_.push_back({.kind = Step::kFill, .number = value});
    }
    AddBlock(0);
    AddAnswer();
  }

  const std::string& text() const { return script_.text(); }

  std::vector<uint64_t> Answers() const {
    std::vector<uint64_t> values(steps_.size());
    std::vector<uint64_t> rounds(steps_.size());
    for (size_t next = 0; next < steps_.size();) {
      const size_t place = next++;
      const Step& step = steps_[place];
      if (step.kind == Step::kFill) values[place] = step.number;
      if (step.kind == Step::kSubtract) values[place] = values[step.a] - values[step.b];
      if (step.kind == Step::kAnswer) values[place] = values[step.a];
      if (step.kind != Step::kRepeat) continue;
      const std::vector<uint64_t> before = values;
      for (const auto& [to, from] : step.carries) values[to] = before[from];
      rounds[place] = (rounds[place] + 1) % step.number;
      if (rounds[place] != 0) next = step.a;
    }
    std::vector<uint64_t> answers;
    for (size_t place = 0; place < steps_.size(); ++place) {
      if (steps_[place].kind == Step::kAnswer) answers.push_back(values[place]);
    }
    return answers;
  }

 private:
  struct Step {
    enum { kFill, kSubtract, kAnswer, kRepeat } kind;
    uint64_t number = 0;
    int a = 0;
    int b = 0;
    std::map<int, int> carries;
  };

  int OneOfFirst(size_t count) { return columns_[random_() % count]; }

  void AddAnswer() {
    steps_.push_back({.kind = Step::kAnswer, .a = OneOfFirst(columns_.size())});
    script_.Return("vector_reduce { values @$0 fold: FOLD_MAX }", steps_.back().a);
  }

  void AddBlock(int depth) {
    for (uint64_t left = 2 + random_() % 5; left != 0; --left) {
      if (depth < 3 && random_() % 4 == 0) {
        AddLoop(depth + 1);
        continue;
      }
      const Step step{
          .kind = Step::kSubtract, .a = columns_.back(), .b = OneOfFirst(columns_.size())};
      steps_.push_back(step);
      columns_.push_back(script_.Compute("SUBTRACT", step.a, step.b));
      if (random_() % 3 == 0) AddAnswer();
    }
  }

  void AddLoop(int depth) {
    Step loop{.kind = Step::kRepeat, .number = 1 + random_() % 3, .a = script_.size()};
    const size_t outside = columns_.size();
    AddBlock(depth);
    for (uint64_t left = random_() % 4; left != 0; --left) {
      const int to = OneOfFirst(outside);
      loop.carries[to] = OneOfFirst(columns_.size());
    }
    std::string carries;
    for (const auto& [to, from] : loop.carries) carries += CarryText(from, to);
    script_.Add("repeat { first: $0 condition u[1] most_rounds: $1 $2 }", loop.a, loop.number,
                carries);
    steps_.push_back(std::move(loop));
  }

  std::mt19937_64 random_;
  FlowScript script_;
  std::vector<Step> steps_;
  // The instructions whose results are whole columns.
  std::vector<int> columns_;
};

// With little memory, spent columns are freed from the ninth on; with much, never.
TEST(FlowProgramsTest, RandomNestsOfLoopsAgreeWithAModel) {
  for (const uint64_t memory_bytes : {4 * kMiB, 1024 * kMiB}) {
    const TestDaemon daemon({.quota = {.memory_bytes = memory_bytes}});
    Peer peer(daemon);
    for (unsigned seed = 0; seed < 80; ++seed) {
      const RandomLoops loops(seed);
      ASSERT_EQ(peer.Do(loops.text()), loops.Answers()) << loops.text();
    }
  }
}

}  // namespace
}  // namespace hearth::server_test
