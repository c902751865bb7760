#include "client/cli/grammar.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/read.h"

namespace hearth::cli {
namespace {

class Grammar {
 public:
  Grammar(CLI::App& app, CommandLine& line, std::optional<std::string>& timeout)
      : app_(app), line_(line), timeout_(timeout) {}

  void Declare() {
    app_.footer(
        "Example:\n"
        "  hearth bdd stats examples/adder.pla\n\n"
        "Exit status: 0 done, 1 the answer is no, 2 bad input or usage, 3 the daemon failed or\n"
        "is out of reach.");
    AddGlobalFlags(app_);
    AddCatalogCommands();
    AddArchiveCommands();
    AddActivityCommands();
    AddQueueCommands(Add(app_, "queue", "Priority queues", "queue push jobs 5:100 2:200"));
    AddArrayCommands(Add(app_, "array", "Versioned sparse arrays", "array set prices 7 1999"));
    AddVectorCommands(Add(app_, "vector",
                          "Columns of numbers, as .npy files, text or named vectors",
                          "vector sort examples/readings.txt"));
    AddMatrixCommand();
    AddSearchCommands();
    AddBddCommands(Add(app_, "bdd",
                       "Binary decision diagrams. With no daemon named, these start a private one",
                       "bdd stats examples/adder.pla"));
    AddOffloadCommands(Add(app_, "offload", "Run a compiled program's loops in the daemon",
                           "offload profile -- ./simulate input.txt"));
  }

 private:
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
    AddCredentialFlags(app);
  }

  void AddCredentialFlags(CLI::App& app) {
    CredentialFlags& credentials = line_.flags.credentials;
    const std::string group = "Access to a named daemon";
    const auto add_file = [&](const char* name, std::optional<std::string>& path,
                              const char* description) {
      app.add_option(name, path, description)->type_name("FILE")->group(group);
    };
    add_file("--token-file", credentials.token_file, "Holds a token (default: $HEARTH_TOKEN)");
    app.add_flag("--tls", credentials.tls, "Use TLS. Each of the next three implies it")
        ->group(group);
    add_file(
        "--tls-ca", credentials.ca_file,
        "Who may vouch for the daemon\n(default: $HEARTH_TLS_CA, or the system's authorities)");
    add_file("--tls-cert", credentials.certificate_file,
             "For a daemon that asks for a certificate");
    add_file("--tls-key", credentials.key_file, "That certificate's private key");
  }

  CLI::App& Add(CLI::App& parent, const char* name, const char* description, const char* example,
                Command* command = nullptr) {
    CLI::App& app = *parent.add_subcommand(name, description);
    app.footer(absl::StrCat("Example:\n  hearth ", example));
    AddGlobalFlags(app);
    if (command != nullptr) app.callback([&line = line_, command] { line.command = command; });
    return app;
  }

  CLI::App& Named(CLI::App& app, const char* description) {
    return Required(app, "NAME", line_.arguments.name, description);
  }

  template <typename Value>
  static CLI::App& Required(CLI::App& app, const char* name, Value& value,
                            const char* description) {
    app.add_option(name, value, description)->required()->type_name("");
    return app;
  }

  CLI::App& WithDaemonFlags(CLI::App& app) {
    app.add_option("--backend", line_.arguments.daemon.backend, "Where to run (default: auto)")
        ->type_name("NAME")
        ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
    app.add_option("--memory", line_.arguments.daemon.memory,
                   "The private daemon's limit, in bytes or as in 8GiB")
        ->type_name("SIZE");
    return app;
  }

  void AddNumbers(CLI::App& app, const char* name, const char* description) {
    Required(app, name, line_.arguments.numbers, description);
  }

  void AddCount(CLI::App& app, const char* description) {
    app.add_option("-n,--count", line_.arguments.count, description)->type_name("N");
  }

  void AddCatalogCommands() {
    Add(app_, "info", "Show the daemon's version, back end, memory, limits and quotas", "info",
        Info);
    Add(app_, "ls", "List the named structures", "ls jobs/", List)
        .add_option("PREFIX", line_.arguments.name, "Only the names that start with this")
        ->type_name("");
    Named(Add(app_, "drop", "Remove a name, and free what only it keeps", "drop jobs", Drop),
          "The name");
  }

  void AddArchiveCommands() {
    ArchiveArguments& archive = line_.arguments.archive;
    Required(Add(app_, "save", "Copy the namespace's named structures to a file",
                 "save backup.hearth --namespace team", Save),
             "FILE", archive.file, "It is replaced whole, or not at all. - is standard output");
    Required(Add(app_, "load", "Add a saved file's names to the namespace: all of them, or none",
                 "load backup.hearth --namespace copy", Load),
             "FILE", archive.file, "From `hearth save`, gzipped or not, or - for standard input")
        .add_flag("--overwrite", archive.overwrite, "Replace the names that exist already");
  }

  void AddActivityCommands() {
    CLI::App& top = Add(app_, "top", "Show each namespace's rates, memory and jobs; q ends it",
                        "top --interval 500ms", Top);
    top.add_option("--interval", line_.arguments.top.interval, "Between samples (default: 1s)")
        ->type_name("TIME");
    AddCount(top, "This many samples, or with 0 no end\n(default: 0 on a terminal, and else 1)");
    AddNumbers(Add(app_, "cancel", "Stop running jobs; exit 1 if one has ended or is atomic",
                   "cancel 40213", CancelJobs),
               "JOB", "As `hearth top` lists it");
  }

  void AddQueueCommands(CLI::App& queue) {
    QueueArguments& asked = line_.arguments.queue;
    CLI::App& push = Add(queue, "push", "Insert entries, creating the queue if need be",
                         "queue push jobs 5:100 2:200 9", QueuePush);
    AddNumbers(Named(push, "The queue"), "ENTRY", "KEY or KEY:PAYLOAD. The payload defaults to 0");
    push.add_option("--key-type", asked.key_type,
                    "For a new queue (default: u64, or i64 or f64 if these keys need it).\n"
                    "A 32-bit type has 32-bit payloads")
        ->type_name("TYPE")
        ->check(CLI::IsMember({"u64", "i64", "f64", "u32", "i32", "f32"}));
    push.add_flag("--max", asked.greatest_first, "For a new queue: the greatest key leaves first");
    push.add_option("--payload-bytes", asked.payload_bytes,
                    "For a new queue: each payload is N bytes, up to 256,\n"
                    "given as text or as 0x and hex digits")
        ->type_name("N");

    CLI::App& pop =
        Add(queue, "pop", "Remove and print the first entries; exit 1 if there are none",
            "queue pop jobs -n 2 --up-to 10 --wait 5s", QueuePop);
    CLI::App& peek = Add(queue, "peek", "Print the first entries; exit 1 if empty",
                         "queue peek jobs -n 2", QueuePeek);
    for (CLI::App* app : {&pop, &peek})
      AddCount(Named(*app, "The queue"), "At most this many (default: 1)");
    pop.add_option("--up-to", asked.key, "Leave the entries whose keys come after this")
        ->type_name("KEY");
    pop.add_option("--wait", asked.wait, "If there is none to take, wait this long for one")
        ->type_name("TIME");

    Named(Add(queue, "size", "Print the number of entries", "queue size jobs", QueueSize),
          "The queue");
    CLI::App& discard = Add(queue, "discard", "Remove the entries whose keys come after a key",
                            "queue discard jobs 100", QueueDiscard);
    Required(Named(discard, "The queue"), "KEY", asked.key, "Entries with this key stay");
    CLI::App& merge = Add(queue, "merge", "Insert a copy of another queue's entries",
                          "queue merge jobs new-jobs", QueueMerge);
    Required(Named(merge, "The queue"), "SOURCE", line_.arguments.other_name,
             "The other queue, which does not change");
  }

  void AddArrayCommands(CLI::App& array) {
    ArrayArguments& asked = line_.arguments.array;
    const auto add = [&](const char* name, const char* description, const char* example,
                         Command* command) -> CLI::App& {
      return Named(Add(array, name, description, example, command), "The array");
    };
    AddNumbers(add("set", "Set indices, all at once, creating the array if need be",
                   "array set prices 7 1999 12 250", ArraySet),
               "PAIRS", "INDEX VALUE: unsigned, of 32 and 64 bits");
    AddNumbers(
        add("remove", "Make indices absent, all at once", "array remove prices 12", ArrayRemove),
        "INDEX", "Unsigned, of 32 bits");
    Required(add("copy", "Give the present version a second name; nothing is duplicated",
                 "array copy prices yesterday", ArrayCopy),
             "NEW", line_.arguments.other_name, "A name that is not in use");
    AddNumbers(add("get", "Print the values at indices; exit 1 if any is absent",
                   "array get prices 7 12", ArrayGet),
               "INDEX", "Unsigned, of 32 bits");
    add("size", "Print the number of defined indices", "array size prices", ArraySize);
    CLI::App& range = add("range", "Print entries in order of index; exit 1 if there are none",
                          "array range prices 0 99", ArrayRange);
    range.add_option("FIRST", asked.index, "The lowest index (default: 0)")->type_name("");
    range.add_option("LAST", asked.last_index, "The highest (default: no bound)")->type_name("");
    AddCount(range, "At most this many (default: all)");
    add("next", "Print the entry after an index; exit 1 if there is none", "array next prices 7",
        ArrayNext)
        .add_option("INDEX", asked.index, "Left out: print the first entry")
        ->type_name("");
    add("previous", "Print the entry before an index; exit 1 if there is none",
        "array previous prices 12", ArrayPrevious)
        .add_option("INDEX", asked.index, "Left out: print the last entry")
        ->type_name("");
    Required(add("find", "Print the indices that hold a value; exit 1 if there are none",
                 "array find prices 250", ArrayFind),
             "VALUE", asked.value, "Unsigned, of 64 bits");
    Required(add("diff", "Print what another array holds where the two differ; exit 1 if they do",
                 "array diff yesterday prices", ArrayDiff),
             "OTHER", line_.arguments.other_name, "The other array");
  }

  CLI::App& Typed(CLI::App& app, const char* description) {
    app.add_option("--type", line_.arguments.vector.type, description)
        ->type_name("TYPE")
        ->check(CLI::IsMember({"u64", "i64", "f64", "u32", "i32", "f32", "u8"}));
    return app;
  }

  CLI::Option* AddColumnOutput(CLI::App& app, const char* names, const char* description) {
    VectorArguments& asked = line_.arguments.vector;
    CLI::Option* output = app.add_option(names, asked.output, description)->type_name("FILE");
    app.add_option("--format", asked.format, "Of the output (default: npy if FILE ends in .npy)")
        ->type_name("NAME")
        ->check(CLI::IsMember({"npy", "text"}));
    return output;
  }

  void AddVectorCommands(CLI::App& vector) {
    VectorArguments& asked = line_.arguments.vector;
    const char* const of_source =
        "Convert the numbers (default: their own, or u64, i64 or f64 for text)";
    const char* const output_names = "OUTPUT,-o,--output";
    const char* const to_output = "Where to (default: standard output)";
    CLI::App& put =
        Add(vector, "put", "Store a file's numbers, in place of any vector of that name",
            "vector put readings examples/readings.txt", VectorPut);
    Typed(Named(put, "The vector"), of_source)
        .add_option("FILE", asked.source,
                    ".npy, or text with a number on each line (default: standard input)")
        ->type_name("");
    CLI::App& get = Add(vector, "get", "Print a vector, or write it to a file",
                        "vector get readings readings.npy", VectorGet);
    AddColumnOutput(Typed(Named(get, "The vector"), "Convert the numbers"), output_names,
                    to_output);

    CLI::App& sort =
        Add(vector, "sort", "Sort numbers, with NaN after infinity",
            "vector sort examples/readings.txt --descending -o sorted.npy", VectorSort);
    CLI::App& scan = Add(vector, "scan", "Give running totals",
                         "vector scan examples/readings.txt --op max", VectorScan);
    CLI::App& reduce = Add(vector, "reduce", "Fold numbers into one",
                           "vector reduce examples/readings.txt --op sum", VectorReduce);
    for (CLI::App* app : {&sort, &scan, &reduce}) {
      CLI::Option* source =
          app->add_option("SOURCE", asked.source,
                          "A .npy or text file, or else a vector's name, which does not change\n"
                          "(default: standard input)")
              ->type_name("");
      app->add_option("--name", asked.source_name, "In place of SOURCE: a vector, and never a file")
          ->type_name("NAME")
          ->excludes(source);
      Typed(*app, of_source);
    }
    for (CLI::App* app : {&sort, &scan}) {
      CLI::Option* output = AddColumnOutput(*app, output_names, to_output);
      app->add_option("--into", asked.into, "Keep the result in the daemon, under this name")
          ->type_name("NAME")
          ->excludes(output);
    }
    sort.add_flag("--descending", asked.descending, "The greatest first");
    for (CLI::App* app : {&scan, &reduce}) {
      app->add_option("--op", asked.fold, "How numbers are combined (default: sum)")
          ->type_name("NAME")
          ->check(CLI::IsMember({"sum", "product", "min", "max", "and", "or"}));
    }
    scan.add_flag("--exclusive,!--inclusive", asked.exclusive, "Leave out each row's own number");
    scan.add_flag("--backward", asked.backward, "Start from the end");
    for (CLI::App* app : {&sort, &scan, &reduce}) WithDaemonFlags(*app);
  }

  void AddMatrixCommand() {
    VectorArguments& asked = line_.arguments.vector;
    CLI::App& spmv = Add(app_, "spmv", "Multiply a sparse matrix by a vector, and sum the product",
                         "spmv examples/springs.mtx --x examples/readings.txt", MultiplyMatrix);
    Required(spmv, "FILE", asked.source, "A Matrix Market file, or - for standard input");
    CLI::Option* x =
        spmv.add_option("--x", asked.x_file,
                        ".npy or text, with a number for each column (default: 1, 2, 3, ...)")
            ->type_name("FILE");
    Typed(spmv, "Convert the numbers of --x").get_option("--type")->needs(x);
    AddColumnOutput(spmv, "-o,--output", "Also write the product. - is standard output");
    WithDaemonFlags(spmv);
  }

  void AddSearchCommands() {
    SearchArguments& search = line_.arguments.search;
    CLI::App& path =
        Add(app_, "path", "Find shortest paths in a graph; exit 1 if --to is not reached",
            "path examples/towns.gr --from 1 --to 5", FindPaths);
    Required(path, "FILE", search.file, "A DIMACS graph or an edge list, or - for standard input");
    path.add_option("--from", search.from, "The source, as the file numbers it")
        ->required()
        ->type_name("VERTEX");
    path.add_option("--to", search.to, "Also print the distance and a path to this")
        ->type_name("VERTEX");
    path.add_flag("--undirected", search.undirected, "Every arc also leads back");

    CLI::App& route =
        Add(app_, "route", "Find shortest routes on a grid; exit 1 if a query has none",
            "route examples/rooms.map examples/rooms.map.scen --picture rooms.png", FindRoutes);
    Required(route, "MAP", search.file, "A MovingAI .map file");
    Required(route, "SCENARIO", search.scenario_file, "Its queries, as a .scen file");
    route.add_option("--query", search.only, "Only the Nth query, from 1")->type_name("N");
    route.add_flag("--routes", search.routes, "Also print the cells of each route");
    route
        .add_option("--picture", search.picture_file,
                    "Draw the map, the longest route and what its search explored")
        ->type_name("OUT.png");

    CLI::App& knapsack = Add(app_, "knapsack", "Choose the items of most profit within a capacity",
                             "knapsack examples/rucksack.txt", PackKnapsack);
    Required(knapsack, "FILE", search.file,
             "ITEMS CAPACITY and then lines of PROFIT WEIGHT, or Pisinger's .csv.\n"
             "The answer counts items from 1");
    knapsack.add_option("--instance", search.only, "Which of a .csv file's instances, from 1")
        ->type_name("N");
    for (CLI::App* app : {&path, &route, &knapsack}) WithDaemonFlags(*app);
  }

  // Takes one value each time that it is given, so that it never swallows a file's name.
  static void AddRepeatable(CLI::App& app, const char* name, std::vector<std::string>& values,
                            const char* type, const char* description) {
    app.add_option(name, values, description)->type_name(type)->allow_extra_args(false);
  }

  CLI::App& OnCircuits(CLI::App& app) { return WithDaemonFlags(WithCircuitSources(app)); }

  CLI::App& WithCircuitSources(CLI::App& app) {
    CircuitArguments& circuit = line_.arguments.circuit;
    app.add_option("FILE", circuit.files, "A circuit, gzipped or not, or - for standard input")
        ->type_name("");
    AddRepeatable(app, "--formula", circuit.formulas, "TEXT",
                  "In place of a file, as in '(a & !b) | c'");
    app.add_option("--format", circuit.format,
                   absl::StrJoin(formats::FormatNames(), ", ") +
                       "\n(default: told by the file's name, or else its content)")
        ->type_name("NAME");
    return app;
  }

  CLI::App& WithFirstOrder(CLI::App& app, const char* usual) {
    CircuitArguments& circuit = line_.arguments.circuit;
    app.preparse_callback([&circuit, usual](size_t) { circuit.order = usual; });
    app.add_option("--order", circuit.order,
                   absl::StrCat("Of the variables: declared, auto (from the circuit's structure),\n"
                                "or a file of names, top first (default: ",
                                usual, ")"))
        ->type_name("ORDER");
    return app;
  }

  CLI::App& Ordered(CLI::App& app, const char* usual) {
    WithFirstOrder(app, usual)
        .add_flag("--reorder", line_.arguments.circuit.reorder,
                  "Improve the order by sifting, as diagrams grow");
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

    CLI::App& netlist = Add(bdd, "netlist", "Print a circuit's pins and gates as JSON",
                            "bdd netlist examples/counter.bench", BddNetlist);
    WithFirstOrder(WithCircuitSources(netlist), "declared");
  }

  void AddOffloadCommands(CLI::App& parent) {
    OffloadArguments& offload = line_.arguments.offload;
    CLI::App& profile = Add(parent, "profile", "Run a program, and write a plan of its hot loops",
                            "offload profile -- ./simulate input.txt", OffloadProfile);
    CLI::App& explain =
        Add(parent, "explain", "Show each function's loops, or why it is not lifted",
            "offload explain --json", OffloadExplain);
    CLI::App& run = Add(parent, "run", "Run a program with the plan's functions redirected",
                        "offload run -- ./simulate input.txt", OffloadRun);
    for (CLI::App* app : {&profile, &explain, &run}) {
      app->add_option("--plan", offload.plan, "The plan (default: " + offload.plan + ")")
          ->type_name("FILE");
    }
    for (CLI::App* app : {&profile, &run}) {
      app->add_option("PROGRAM", offload.program, "After --, the program and its arguments")
          ->type_name("");
    }
    run.add_option("--report", offload.report, "Write what became of the calls, as JSON")
        ->type_name("FILE");
    run.add_flag("-q,--quiet", offload.quiet, "Print no summary");
    run.add_flag("--always", offload.always,
                 "Offload whatever the estimate says. Checks still hold");
    run.add_flag("--ignore-float-flags", offload.ignore_float_flags,
                 "Offload even if the program may read the floating-point exception flags");
    run.add_flag("--ignore-store-order", offload.ignore_store_order,
                 "Offload even if another thread may rely on the order of a call's stores");
    WithDaemonFlags(run);
  }

  CLI::App& app_;
  CommandLine& line_;
  std::optional<std::string>& timeout_;
};

}  // namespace

void DeclareGrammar(CLI::App& app, CommandLine& line, std::optional<std::string>& timeout) {
  Grammar(app, line, timeout).Declare();
}

}  // namespace hearth::cli
