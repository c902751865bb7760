#include "client/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/grammar.h"
#include "client/cli/number.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// CLI11 knows that -5 is no option, but not -.5 or -inf. A mark in front gets those past it.
constexpr char kNumberMark = '\x01';

bool IsUnusualNegative(const std::string& word) {
  return word.starts_with("-.") || absl::StartsWithIgnoreCase(word, "-inf");
}

void RemoveNumberMarks(Arguments& arguments) {
  const auto unmark = [](std::string& word) {
    if (word.starts_with(kNumberMark)) word.erase(0, 1);
  };
  for (std::string* word : {&arguments.name, &arguments.other_name, &arguments.search.file,
                            &arguments.search.scenario_file, &arguments.archive.file}) {
    unmark(*word);
  }
  VectorArguments& vector = arguments.vector;
  for (std::optional<std::string>* word :
       {&arguments.queue.key, &vector.source, &vector.source_name, &vector.x_file, &vector.output,
        &vector.into}) {
    if (*word) unmark(**word);
  }
  std::ranges::for_each(arguments.numbers, unmark);
  std::ranges::for_each(arguments.circuit.files, unmark);
}

// Takes out what follows the `--` of an offload command. CLI11 would find lists and marks in it.
std::vector<std::string> TakeProgram(const CLI::App& app, std::vector<std::string>& words) {
  const auto mark = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != mark && mark != words.end(); ++word) {
    if (*word == "offload") {
      std::vector<std::string> program(mark + 1, words.end());
      words.erase(mark, words.end());
      return program;
    }
    const CLI::Option* option = app.get_option_no_throw(*word);
    if (!word->starts_with('-')) break;
    if (option != nullptr && option->get_items_expected_max() != 0 && word + 1 != mark) ++word;
  }
  return {};
}

class Parser {
 public:
  Parser() { DeclareGrammar(app_, line_, timeout_); }

  absl::StatusOr<CommandLine> Parse(std::vector<std::string> words) {
    const std::vector<std::string> program = TakeProgram(app_, words);
    for (std::string& word : words) {
      if (IsUnusualNegative(word)) word.insert(0, 1, kNumberMark);
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      return Help(Innermost().help(Path(Innermost().get_parent())));
    } catch (const CLI::CallForVersion& version) {
      return Help(absl::StrCat(version.what(), "\n"));
    } catch (const CLI::ParseError& error) {
      return UsageError(error.what());
    }
    if (line_.command == nullptr) return UsageError("a command is needed");
    RemoveNumberMarks(line_.arguments);
    if (!line_.arguments.offload.program.empty()) return UsageError("put -- before the program");
    if (line_.command == OffloadExplain && !program.empty())
      return UsageError("it runs no program");
    line_.arguments.offload.program = program;
    if (timeout_) {
      HEARTH_CLIENT_LET(timeout, ParseTime("--timeout", *timeout_));
      line_.flags.timeout = timeout;
    }
    const char* server = std::getenv("HEARTH_SERVER");  // NOLINT(concurrency-mt-unsafe)
    if (line_.flags.server.empty() && server != nullptr) line_.flags.server = server;
    return line_;
  }

 private:
  static CommandLine Help(std::string text) {
    CommandLine line;
    line.help = std::move(text);
    return line;
  }

  // "hearth queue push".
  static std::string Path(const CLI::App* app) {
    std::vector<std::string> names;
    for (; app != nullptr; app = app->get_parent()) names.push_back(app->get_name());
    return absl::StrJoin(names.rbegin(), names.rend(), " ");
  }

  const CLI::App& Innermost() const {
    const CLI::App* app = &app_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return *app;
  }

  absl::Status UsageError(const std::string& cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat(cause, ". See `", Path(&Innermost()), " --help`"));
  }

  CLI::App app_{"Works with the data structures of a Hearth daemon.", "hearth"};
  CommandLine line_;
  std::optional<std::string> timeout_;
};

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> words) {
  return Parser().Parse(std::move(words));
}

}  // namespace hearth::cli
