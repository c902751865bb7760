#include "client/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/number.h"
#include "client/formats/read.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// CLI11 knows that -5 is no option, but not -.5 or -inf. A mark in front gets those past it.
constexpr char kNumberMark = '\x01';

bool IsUnusualNegative(const std::string& word) {
  return word.starts_with("-.") || absl::StartsWithIgnoreCase(word, "-inf");
}

absl::StatusOr<absl::Duration> ParseTimeout(const std::string& text) {
  absl::Duration timeout;
  if (const std::optional<double> seconds = ParseNumber<double>(text)) {
    timeout = absl::Seconds(*seconds);
  } else if (!absl::ParseDuration(text, &timeout)) {
    timeout = absl::ZeroDuration();
  }
  if (timeout > absl::ZeroDuration()) return timeout;
  return absl::InvalidArgumentError(absl::StrCat(
      "--timeout takes a positive number of seconds, or a time such as 500ms or 2m, not \"", text,
      "\""));
}

class Grammar {
 public:
  Grammar() {
    app_.footer(
        "Example:\n"
        "  hearth bdd stats examples/adder.pla\n\n"
        "Exit status: 0 done, 1 the answer is no, 2 bad input or usage, 3 the daemon failed or\n"
        "is out of reach.");
    AddGlobalFlags(app_);
    AddCatalogCommands();
    AddQueueCommands(Add(app_, "queue", "Priority queues", "queue push jobs 5:100 2:200"));
    AddArrayCommands(Add(app_, "array", "Versioned sparse arrays", "array set prices 7 1999"));
    AddBddCommands(Add(app_, "bdd",
                       "Binary decision diagrams. With no daemon named, these start a private one",
                       "bdd stats examples/adder.pla"));
  }

  absl::StatusOr<CommandLine> Parse(std::vector<std::string> words) {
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
    if (line_.arguments.name.starts_with(kNumberMark)) line_.arguments.name.erase(0, 1);
    for (auto* list : {&line_.arguments.numbers, &line_.arguments.circuit.files}) {
      for (std::string& word : *list) std::erase(word, kNumberMark);
    }
    if (timeout_) {
      HEARTH_CLIENT_LET(timeout, ParseTimeout(*timeout_));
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

  // Every level has them, so they work anywhere on the line and show in every help.
  void AddGlobalFlags(CLI::App& app) {
    app.require_subcommand(0, 1);
    const std::string group = "Global options";
    app.add_option("--server", line_.flags.server,
                   "HOST:PORT or unix:PATH of the daemon (default: $HEARTH_SERVER)")
        ->type_name("ADDRESS")
        ->group(group);
    app.add_option("--namespace", line_.flags.namespace_name, "Where names live (default: default)")
        ->type_name("NAME")
        ->group(group);
    app.add_option("--timeout", timeout_, "Stop the work after this long: 10, 500ms, 2m")
        ->type_name("TIME")
        ->group(group);
    app.add_flag("--json", line_.flags.json, "Print one JSON object")->group(group);
    app.set_version_flag("--version", "hearth " HEARTH_VERSION, "Print the version")->group(group);
  }

  CLI::App& Add(CLI::App& parent, const char* name, const char* description, const char* example,
                Command* command = nullptr) {
    CLI::App& app = *parent.add_subcommand(name, description);
    app.footer(absl::StrCat("Example:\n  hearth ", example));
    AddGlobalFlags(app);
    if (command != nullptr) app.callback([this, command] { line_.command = command; });
    return app;
  }

  CLI::App& Named(CLI::App& app, const char* description) {
    app.add_option("NAME", line_.arguments.name, description)->required()->type_name("");
    return app;
  }

  void AddNumbers(CLI::App& app, const char* name, const char* description) {
    app.add_option(name, line_.arguments.numbers, description)->required()->type_name("");
  }

  void AddCatalogCommands() {
    Add(app_, "info", "Show the daemon's version, back end, memory and limits", "info", Info);
    Add(app_, "ls", "List the named structures", "ls jobs/", List)
        .add_option("PREFIX", line_.arguments.name, "Only the names that start with this")
        ->type_name("");
    Named(Add(app_, "drop", "Remove a name, and free what only it keeps", "drop jobs", Drop),
          "The name");
  }

  void AddQueueCommands(CLI::App& queue) {
    CLI::App& push = Add(queue, "push", "Insert entries, creating the queue if need be",
                         "queue push jobs 5:100 2:200 9", QueuePush);
    AddNumbers(Named(push, "The queue"), "ENTRY", "KEY or KEY:PAYLOAD. The payload defaults to 0");
    push.add_option("--key-type", line_.arguments.key_type,
                    "For a new queue (default: u64, or i64 or f64 if these keys need it).\n"
                    "A 32-bit type has 32-bit payloads")
        ->type_name("TYPE")
        ->check(CLI::IsMember({"u64", "i64", "f64", "u32", "i32", "f32"}));
    for (CLI::App* app : {&Add(queue, "pop", "Remove and print the least entries; exit 1 if empty",
                               "queue pop jobs -n 2", QueuePop),
                          &Add(queue, "peek", "Print the least entries; exit 1 if empty",
                               "queue peek jobs -n 2", QueuePeek)}) {
      Named(*app, "The queue")
          .add_option("-n,--count", line_.arguments.count, "At most this many (default: 1)")
          ->type_name("N");
    }
    Named(Add(queue, "size", "Print the number of entries", "queue size jobs", QueueSize),
          "The queue");
  }

  void AddArrayCommands(CLI::App& array) {
    CLI::App& set = Add(array, "set", "Set indices, all at once, creating the array if need be",
                        "array set prices 7 1999 12 250", ArraySet);
    AddNumbers(Named(set, "The array"), "PAIRS", "INDEX VALUE: unsigned, of 32 and 64 bits");
    CLI::App& get = Add(array, "get", "Print the values at indices; exit 1 if any is absent",
                        "array get prices 7 12", ArrayGet);
    AddNumbers(Named(get, "The array"), "INDEX", "Unsigned, of 32 bits");
  }

  // Takes one value each time that it is given, so that it never swallows a file's name.
  static void AddRepeatable(CLI::App& app, const char* name, std::vector<std::string>& values,
                            const char* type, const char* description) {
    app.add_option(name, values, description)->type_name(type)->allow_extra_args(false);
  }

  CLI::App& OnCircuits(CLI::App& app) {
    CircuitArguments& circuit = line_.arguments.circuit;
    app.add_option("FILE", circuit.files, "A circuit, gzipped or not, or - for standard input")
        ->type_name("");
    AddRepeatable(app, "--formula", circuit.formulas, "TEXT",
                  "In place of a file, as in '(a & !b) | c'");
    app.add_option("--format", circuit.format,
                   absl::StrJoin(formats::FormatNames(), ", ") +
                       "\n(default: told by the file's name, or else its content)")
        ->type_name("NAME");
    app.add_option("--backend", line_.arguments.daemon.backend, "Where to run (default: auto)")
        ->type_name("NAME")
        ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
    app.add_option("--memory", line_.arguments.daemon.memory,
                   "The private daemon's limit, in bytes or as in 8GiB")
        ->type_name("SIZE");
    return app;
  }

  CLI::App& Ordered(CLI::App& app, const char* usual) {
    CircuitArguments& circuit = line_.arguments.circuit;
    app.preparse_callback([&circuit, usual](size_t) { circuit.order = usual; });
    app.add_option("--order", circuit.order,
                   absl::StrCat("Of the variables: declared, auto (from the circuit's structure),\n"
                                "or a file of names, top first (default: ",
                                usual, ")"))
        ->type_name("ORDER");
    app.add_flag("--reorder", circuit.reorder, "Improve the order by sifting, as diagrams grow");
    return app;
  }

  void AddBddCommands(CLI::App& bdd) {
    CircuitArguments& circuit = line_.arguments.circuit;
    CLI::App& stats = Add(bdd, "stats", "Build a circuit's BDDs, and count their nodes and models",
                          "bdd stats examples/adder.pla --order auto --reorder", BddStats);
    Ordered(OnCircuits(stats), "declared");
    stats.add_option("--save", circuit.diagram_file, "Write the diagram, as DDDMP text")
        ->type_name("FILE");
    stats.add_option("--save-order", circuit.order_file, "Write the final order, for --order")
        ->type_name("FILE");

    CLI::App& equiv = Add(bdd, "equiv", "Compare two circuits; exit 1 with an input if they differ",
                          "bdd equiv examples/counter.bench examples/counter.blif", BddEquiv);
    OnCircuits(equiv).add_flag("--by-position", circuit.by_position,
                               "Pair pins in the order declared, and not by name");
    equiv.preparse_callback([&circuit](size_t) {
      circuit.order = "auto";
      circuit.reorder = true;
    });

    CLI::App& reach = Add(bdd, "reach", "Count reachable states; exit 1 with a trace if one is bad",
                          "bdd reach examples/counter.bench --bad 'q2 & q0'", BddReach);
    AddRepeatable(Ordered(OnCircuits(reach), "auto"), "--bad", circuit.bad, "FORMULA",
                  "An output, or a formula over inputs, latches and outputs, that\n"
                  "must never hold (default: an AIGER file's bad states)");

    CLI::App& draw = Add(bdd, "draw", "Draw a circuit's BDDs, as DOT or SVG",
                         "bdd draw --formula '(a & !b) | c' -o f.svg", BddDraw);
    AddRepeatable(Ordered(OnCircuits(draw), "declared"), "--only", circuit.only, "OUTPUT",
                  "Draw just this output. It may be repeated");
    draw.add_option("-o,--output", circuit.drawing_file, "Where to (default: standard output)")
        ->type_name("FILE");
    draw.add_flag("--svg", circuit.svg, "SVG, through Graphviz (default: if FILE ends in .svg)");
  }

  CLI::App app_{"Works with the data structures of a Hearth daemon.", "hearth"};
  CommandLine line_;
  std::optional<std::string> timeout_;
};

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> words) {
  return Grammar().Parse(std::move(words));
}

}  // namespace hearth::cli
