// `bdd stats` and `bdd draw`, which build a circuit's diagram and describe it.
#include <gmpxx.h>
#include <hearth/bdd.h>
#include <hearth/diagram_text.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/circuit_job.h"
#include "client/cli/commands.h"
#include "client/cli/graphviz.h"
#include "client/cli/output_file.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::Netlist;

// DOT takes about 100 bytes a node. Graphviz can take minutes to lay out a few thousand.
constexpr uint64_t kMaxDotNodes = 1'000'000;
constexpr uint64_t kMaxSvgNodes = 2'000;

absl::StatusOr<std::string> SumDecimals(const std::vector<std::string>& terms) {
  mpz_class sum;
  mpz_class term;
  for (const std::string& text : terms) {
    if (term.set_str(text, 10) != 0) return absl::InternalError("a model count is not a number");
    sum += term;
  }
  return sum.get_str();
}

absl::StatusOr<std::optional<OutputFile>> PrepareIfNamed(const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  return OutputFile::Prepare(*path);
}

std::vector<std::string> VariableNames(const Netlist& netlist) {
  std::vector<std::string> names = netlist.inputs;
  for (const Netlist::Latch& latch : netlist.latches) names.push_back(latch.name);
  return names;
}

DiagramNames NamesOf(const Netlist& netlist) {
  DiagramNames names{.variables = VariableNames(netlist), .roots = {}};
  for (const Netlist::Output& root : logic::Roots(netlist)) names.roots.push_back(root.name);
  return names;
}

absl::StatusOr<std::string> DddmpText(const Invocation& invocation, const Netlist& netlist,
                                      const Diagram& diagram) {
  const LocalWork formatting(invocation);
  return ToDddmp(diagram, NamesOf(netlist));
}

std::string OrderText(const Netlist& netlist, const std::vector<uint32_t>& order) {
  std::string text;
  for (const uint32_t variable : order)
    absl::StrAppend(&text, netlist.variable_name(variable), "\n");
  return text;
}

// Leaves the netlist with the named roots as its outputs, and nothing else to build.
absl::Status KeepOnly(const std::vector<std::string>& names, Netlist& netlist) {
  const std::vector<Netlist::Output> roots = logic::Roots(netlist);
  netlist.outputs.clear();
  for (const std::string& name : names) {
    const auto root = std::ranges::find(roots, name, &Netlist::Output::name);
    if (root == roots.end()) {
      return absl::InvalidArgumentError("--only: no output is called " + formats::Quote(name));
    }
    netlist.outputs.push_back(*root);
  }
  netlist.inputs = VariableNames(netlist);
  netlist.latches.clear();
  netlist.bad_states.clear();
  netlist.constraints.clear();
  return absl::OkStatus();
}

// Otherwise DOT would be written under a picture's name.
absl::Status CheckDrawingName(const std::string& path) {
  for (const char* extension : {".png", ".pdf", ".jpg", ".jpeg", ".gif", ".ps", ".eps"}) {
    if (!absl::EndsWithIgnoreCase(path, extension)) continue;
    return absl::InvalidArgumentError(absl::StrCat("only DOT and SVG are written. For ", extension,
                                                   ", pipe the DOT into `dot -T", extension + 1,
                                                   "`"));
  }
  return absl::OkStatus();
}

absl::Status CheckDrawable(uint64_t nodes, bool svg) {
  if (nodes <= (svg ? kMaxSvgNodes : kMaxDotNodes)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the diagram has ", nodes, " nodes, and the limit is ", kMaxSvgNodes, " for SVG and ",
      kMaxDotNodes, " for DOT. Choose outputs with --only, or try --order auto and --reorder"));
}

absl::StatusOr<std::string> DotText(const Invocation& invocation, const Netlist& netlist,
                                    const Diagram& diagram) {
  const LocalWork formatting(invocation);
  return ToDot(diagram, NamesOf(netlist));
}

}  // namespace

absl::StatusOr<Answer> BddStats(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(diagram_file, PrepareIfNamed(arguments.circuit.diagram_file));
  HEARTH_CLIENT_LET(order_file, PrepareIfNamed(arguments.circuit.order_file));
  HEARTH_CLIENT_LET(circuits, ReadCircuits(invocation, arguments.circuit, 1));
  const Netlist& netlist = circuits.front();
  HEARTH_CLIENT_LET(ordering, ChooseOrdering(invocation, arguments.circuit, netlist));

  Fields fields;
  fields.Add("inputs", netlist.inputs.size());
  fields.Add("latches", netlist.latches.size());
  fields.Add("outputs", netlist.outputs.size());
  Diagram diagram;
  const auto count = [&](const Client& client, const logic::Job& job) {
    HEARTH_CLIENT_LET(built, logic::Build(client, netlist, ordering, job));
    HEARTH_CLIENT_LET(nodes, built.manager.NodeCount(built.roots, job.call()));
    const Functions outputs = built.roots.Slice(0, netlist.outputs.size());
    HEARTH_CLIENT_LET(counts, built.manager.ModelCount(outputs, job.call()));
    HEARTH_CLIENT_LET(satcount, SumDecimals(counts));
    fields.Add("nodes", nodes);
    fields.Add("satcount", satcount);
    if (diagram_file || order_file) {
      const Functions saved = diagram_file ? built.roots : Functions();
      HEARTH_CLIENT_LET(exported, built.manager.Export(saved, job.call()));
      diagram = std::move(exported);
    }
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunJob(invocation, arguments, count));
  summary.AddTo(fields);

  if (order_file)
    HEARTH_CLIENT_TRY(order_file->Write(OrderText(netlist, diagram.order), invocation));
  if (diagram_file) {
    HEARTH_CLIENT_LET(text, DddmpText(invocation, netlist, diagram));
    HEARTH_CLIENT_TRY(diagram_file->Write(text, invocation));
  }
  return std::move(fields).ToAnswer();
}

absl::StatusOr<Answer> BddDraw(Invocation& invocation, const Arguments& arguments) {
  const CircuitArguments& asked = arguments.circuit;
  if (asked.drawing_file) HEARTH_CLIENT_TRY(CheckDrawingName(*asked.drawing_file));
  HEARTH_CLIENT_LET(file,
                    PrepareIfNamed(asked.drawing_file == "-" ? std::nullopt : asked.drawing_file));
  const bool svg = asked.svg || (file && absl::EndsWithIgnoreCase(*asked.drawing_file, ".svg"));
  const absl::StatusOr<Graphviz> graphviz = Graphviz::Find();
  if (svg) HEARTH_CLIENT_TRY(graphviz.status());
  HEARTH_CLIENT_LET(circuits, ReadCircuits(invocation, asked, 1));
  Netlist& netlist = circuits.front();
  if (!asked.only.empty()) HEARTH_CLIENT_TRY(KeepOnly(asked.only, netlist));
  HEARTH_CLIENT_LET(ordering, ChooseOrdering(invocation, asked, netlist));

  Diagram diagram;
  const auto fetch = [&](const Client& client, const logic::Job& job) {
    HEARTH_CLIENT_LET(built, logic::Build(client, netlist, ordering, job));
    HEARTH_CLIENT_LET(nodes, built.manager.NodeCount(built.roots, job.call()));
    HEARTH_CLIENT_TRY(CheckDrawable(nodes, svg));
    HEARTH_CLIENT_LET(exported, built.manager.Export(built.roots, job.call()));
    diagram = std::move(exported);
    return absl::OkStatus();
  };
  HEARTH_CLIENT_TRY(RunJob(invocation, arguments, fetch).status());
  HEARTH_CLIENT_LET(dot, DotText(invocation, netlist, diagram));
  HEARTH_CLIENT_LET(drawing, svg ? graphviz->ToSvg(dot, invocation) : std::move(dot));

  Answer answer{.json = {{"nodes", diagram.nodes.size()}}, .text = {}};
  if (file) {
    HEARTH_CLIENT_TRY(file->Write(drawing, invocation));
  } else {
    answer.json["drawing"] = drawing;
    answer.text = std::move(drawing);
  }
  return answer;
}

}  // namespace hearth::cli
