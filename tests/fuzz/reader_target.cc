// The readers of the files that people give. An input is a byte that chooses one, and then a file.
#include <hearth/diagram_text.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "client/formats/column_file.h"
#include "client/formats/cone.h"
#include "client/formats/formula.h"
#include "client/formats/graph_file.h"
#include "client/formats/grid_map.h"
#include "client/formats/knapsack_file.h"
#include "client/formats/matrix_market.h"
#include "client/formats/npy.h"
#include "client/formats/order_file.h"
#include "client/formats/read.h"
#include "client/formats/scenario.h"
#include "client/formats/source.h"
#include "client/formats/structural_order.h"
#include "server/access/tokens.h"
#include "tests/fuzz/target.h"

namespace hearth::fuzz {
namespace {

using formats::Format;
using formats::Netlist;
using std::string_literals::operator""s;

constexpr const char* kInputName = "input";

// Whether the file was read. A refusal must name it, and be safe to print.
template <typename T>
bool Accepted(const absl::StatusOr<T>& result, absl::string_view name = kInputName) {
  if (result.ok()) return true;
  const absl::string_view message = result.status().message();
  Require(absl::IsInvalidArgument(result.status()) && absl::StartsWith(message, name), message);
  Require(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }), message);
  return false;
}

void CheckOrder(std::vector<uint32_t> order, const Netlist& netlist) {
  std::vector<uint32_t> all(netlist.variable_count());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(order);
  Require(order == all);
}

void CheckNetlist(const Netlist& netlist) {
  const Circuit& logic = netlist.logic;
  Require(netlist.variable_count() == netlist.inputs.size() + netlist.latches.size());
  uint64_t signals = 1 + logic.input_count();
  size_t fanin = 0;
  for (const uint32_t count : logic.fanin_counts()) {
    for (uint32_t i = 0; i < count; ++i) Require(logic.fanins().at(fanin++) / 2 < signals);
    ++signals;
  }
  std::vector<Signal> roots;
  for (const auto* pins : {&netlist.outputs, &netlist.bad_states, &netlist.constraints}) {
    for (const Netlist::Output& pin : *pins) roots.push_back(pin.signal);
  }
  for (const Netlist::Latch& latch : netlist.latches) roots.push_back(latch.next);
  for (const Signal root : roots) Require(root.literal / 2 < signals);
  Require(formats::Cone(logic, roots).outputs().size() == roots.size());
  // A short file can declare many pins, which are slow to order.
  if (signals + roots.size() < 500) CheckOrder(formats::StructuralOrder(netlist), netlist);
}

// As `Source::Read` would, but with a gzip bomb cut short.
std::optional<formats::TextFile> DecodeText(const std::string& bytes) {
  auto source = formats::Source::Unpack(kInputName, bytes, 1 << 20);
  if (!Accepted(source)) return std::nullopt;
  auto file = formats::TextFile::Decode(kInputName, std::move(source->bytes));
  return Accepted(file) ? std::optional(*std::move(file)) : std::nullopt;
}

void ReadCircuit(const std::string& bytes, std::optional<Format> format) {
  const auto netlist = formats::DecodeNetlist(kInputName, bytes, format);
  if (Accepted(netlist)) CheckNetlist(*netlist);
}

template <Format kFormat>
void ReadCircuitAs(const std::string& bytes) {
  ReadCircuit(bytes, kFormat);
}

Netlist SampleNetlist() {
  return formats::DecodeNetlist("sample.bench",
                                "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nq = DFF(y)\ny = AND(a, q)\n")
      .value();
}

void ReadFormulaText(const std::string& bytes) {
  ReadCircuit(bytes, Format::kFormula);
  Netlist netlist = SampleNetlist();
  const auto signal = formats::AddFormula(bytes, netlist);
  if (Accepted(signal, "")) netlist.outputs.push_back({"f", *signal});
  CheckNetlist(netlist);
}

void ReadDiagram(const std::string& bytes) {
  ReadCircuit(bytes, Format::kDddmp);
  const auto read = FromDddmp(bytes);
  if (!Accepted(read, "")) return;
  Require(ToDot(read->diagram, read->names).ok());
  // Two variables may have one name, which cannot be written.
  const auto written = ToDddmp(read->diagram, read->names);
  if (!written.ok()) return;
  const auto again = FromDddmp(*written);
  Require(again.ok(), again.status());
  Require(again->diagram.order == read->diagram.order, *written);
}

void ReadOrderFile(const std::string& bytes) {
  static const int file = memfd_create(kInputName, MFD_CLOEXEC);
  Require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  const Netlist netlist = SampleNetlist();
  const auto order = formats::ReadOrder(path, netlist);
  if (Accepted(order, path)) CheckOrder(*order, netlist);
}

void ReadGraphFile(const std::string& bytes) {
  const auto file = DecodeText(bytes);
  if (!file) return;
  const auto graph = formats::ReadGraph(*file);
  if (!Accepted(graph)) return;
  Require(graph->heads.size() == graph->tails.size() &&
          graph->weights.units.size() == graph->tails.size());
  for (const auto* column : {&graph->tails, &graph->heads}) {
    for (const uint32_t index : *column) {
      Require(index < graph->vertices.count());
      Require(graph->vertices.IndexOf(graph->vertices.NumberOf(index)) == index);
    }
  }
}

void ReadMapFile(const std::string& bytes) {
  const auto file = DecodeText(bytes);
  if (!file) return;
  const auto map = formats::ReadGridMap(*file);
  if (Accepted(map)) Require(map->terrain.size() == uint64_t{map->width} * map->height);
}

void ReadScenarioFile(const std::string& bytes) {
  const auto file = DecodeText(bytes);
  if (!file) return;
  const auto queries = formats::ReadScenario(*file, {4, 2, std::vector<uint8_t>(8, 1)});
  if (!Accepted(queries)) return;
  for (size_t i = 0; i < queries->lengths.size(); ++i) {
    Require(queries->starts.at(i) < 8 && queries->goals.at(i) < 8);
  }
}

void ReadKnapsackFile(const std::string& bytes) {
  const auto file = DecodeText(bytes);
  if (!file) return;
  const auto instances = formats::ReadKnapsacks(*file);
  if (!Accepted(instances)) return;
  Require(!instances->empty());
  for (const formats::KnapsackInstance& instance : *instances) {
    Require(instance.profits.units.size() == instance.weights.units.size());
    for (const auto* column : {&instance.profits.units, &instance.weights.units}) {
      Require(std::accumulate(column->begin(), column->end(), __uint128_t{0}) <= INT64_MAX);
    }
  }
}

void ReadTokenFile(const std::string& bytes) {
  const auto tokens = server::TokenSet::Parse(bytes);
  if (Accepted(tokens, "line ")) return;
  Require(!absl::StrContains(tokens.status().message(), "0123456789abcdef"), tokens.status());
}

// A short file can declare many rows, which are slow to lay out.
constexpr uint32_t kMostMatrixSide = 1 << 12;

// What is read must come back the same from both of the forms that it can be written in.
void ReadColumnBytes(const std::string& bytes) {
  Accepted(formats::DecodeColumnFile({kInputName, bytes}, ElementType::kI32, kMostMatrixSide));
  const auto file = formats::DecodeColumnFile({kInputName, bytes}, std::nullopt, kMostMatrixSide);
  if (!Accepted(file)) return;
  const auto text_of = [](const formats::NumberColumn& column) {
    std::string text;
    for (size_t row = 0; row < column.size(); ++row) text += column.Text(row) + "\n";
    return text;
  };
  const formats::NumberColumn& values = file->values;
  const std::string text = text_of(values);
  for (const std::string& written : {text, formats::NpyHeader(values).append(values.bytes())}) {
    const auto again = formats::DecodeColumnFile({kInputName, written}, values.type());
    Require(again.ok(), again.status());
    Require(text_of(again->values) == text, text);
  }
}

void ReadMatrixFile(const std::string& bytes) {
  const auto file = DecodeText(bytes);
  if (!file) return;
  const auto matrix = formats::ReadMatrixMarket(*file, kMostMatrixSide);
  if (!Accepted(matrix)) return;
  Require(matrix->offsets.front() == 0 && std::ranges::is_sorted(matrix->offsets));
  Require(matrix->offsets.back() == matrix->columns.size() &&
          matrix->values.size() == matrix->columns.size());
  for (const uint32_t column : matrix->columns) Require(column < matrix->column_count);
}

struct FileReader {
  const char* name;
  void (*read)(const std::string& bytes);
  std::vector<std::string> seeds;
};

// Only add at the end: a kept input's first byte is a place here.
std::vector<FileReader> FileReaders() {
  return {
      {"any",
       [](const std::string& bytes) { ReadCircuit(bytes, std::nullopt); },
       {"\xEF\xBB\xBF.i 1\r\n.o 1\r\n1 1\r\n", "\xFF\xFEp\0 \0&\0 \0q\0"s, "p cnf 1 1\n1 0\n",
        "\xFF\xFE\0\0!\0\0\0p\0\0\0"s,
        "\37\213\10\0\0\0\0\0\2\3\113\254\111\2\0\213\116\142\226\3\0\0\0"s}},
      {"pla",
       ReadCircuitAs<Format::kPla>,
       {".i 3\n.o 2\n.ilb a b c\n.ob f g\n.type fr\n.p 2\n1-0 10\n01- |~1\n.e\n",
        ".i 2\n.o 1\n.type fdr\n.phase 1\n1\n1 1\n00 - # free\n.end\n"}},
      {"blif",
       ReadCircuitAs<Format::kBlif>,
       {".model m\n.inputs a \\\n b\n.outputs y\n.clock c\n.latch y q re c 1\n.names a q t\n1- 1\n"
        "-0 1\n.names t b y\n11 0\n.names one\n1\n.exdc\n.end\n"}},
      {"bench",
       ReadCircuitAs<Format::kBench>,
       {"# c\nINPUT(a)\nINPUT(b)\nOUTPUT(y)\nq = DFF(y)\nt = NAND(a, q)\nu = NOT(b)\n"
        "v = XNOR(t, u, a)\ny = BUFF(v)\n"}},
      {"aiger",
       ReadCircuitAs<Format::kAiger>,
       {"aag 4 2 1 1 1 1 1\n2\n4\n6 8 6\n9\n8\n3\n8 2 7\ni0 a\nl0 q\no0 y\nb0 bad\nc\nnote\n",
        "aig 4 2 1 1 1\n8 1\n9\n\x01\x05i0 a\n"}},
      {"cnf", ReadCircuitAs<Format::kCnf>, {"c note\np cnf 4 3\n1 -2 0\n2 3\n-4 0 4 0\n%\n0\n"}},
      {"dddmp",
       ReadDiagram,
       {".ver DDDMP-2.0\n.mode A\n.varinfo 3\n.nnodes 4\n.nvars 4\n.nsuppvars 3\n"
        ".suppvarnames a b c\n.orderedvarnames c u a b\n.ids 0 1 3\n.permids 2 3 0\n.nroots 1\n"
        ".rootids 4\n.nodes\n1 T 1 0 0\n2 b 2 1 -1\n3 a 1 2 1\n4 c 0 1 -3\n.end\n",
        ToDddmp({{{1, 0, 1}}, {2, 1}, {2, 1, 0}}, {{"a", "b c"}, {"f g", "h"}}).value()}},
      {"formula", ReadFormulaText, {"(a & !b) | q ^ 1 -> \"y\" <-> not a and (b or false)\n"}},
      {"order", ReadOrderFile, {"# top first\nq b\na # last\n"}},
      {"graph",
       ReadGraphFile,
       {"c roads\np sp 3 2\na 1 2 7\na 3 1 0\n", "# arcs\n0 1 5\n1 20 1.5e1\n",
        "Source,Target,Type,Weight\n\"0\",1,Undirected,0.25\n2,1,Directed,3\n", "0;1;2,5\n"}},
      {"map", ReadMapFile, {"type octile\nheight 2\nwidth 4\nmap\n.G@O\nTSW.\n"}},
      {"scenario", ReadScenarioFile, {"version 1\n0 my maps/a.map 4 2 3 0 0 1 3.5\n"}},
      {"knapsack",
       ReadKnapsackFile,
       {"2 9\n5 6\n0.25 1.5\n1 0\n", "2\n1 5 6\n2 1 0\n9\n",
        "first\nn 2\nc 9\nz 5\ntime 0.00\n1,5,6,1\n2,3,4,0\n-----\n\nsecond\nn 1\nc 2\n1,7,8,0\n"}},
      {"tokens",
       ReadTokenFile,
       {"# team\n0123456789abcdef write a, b\r\n0123456789abcdef0\tREAD * # all\n"}},
      {"column",
       ReadColumnBytes,
       {"price\n1.5e3 # first\n\"-0\"\nnan,\n", "-9223372036854775808\n+7\n"}},
      {"npy",
       ReadColumnBytes,
       {formats::NpyHeader(formats::NumberColumn(ElementType::kF64, 1)) + "12345678",
        "\x93NUMPY\2\0\62\0\0\0{'descr':'>i2','fortran_order':True,'shape':(2,3)}0123456789ab"s}},
      {"matrix",
       ReadMatrixFile,
       {"%%MatrixMarket matrix coordinate real general\n% note\n2 3 2\n1 3 -.5\n2 1 1e2\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n-2\n3\n"}},
  };
}

class Readers final : public Target {
 public:
  explicit Readers(std::optional<size_t> only) : only_(only) {}

  std::vector<std::string> Seeds() override {
    std::vector<std::string> seeds;
    for (size_t index = 0; index < readers_.size(); ++index) {
      if (only_.value_or(index) != index) continue;
      for (const std::string& seed : readers_[index].seeds) {
        seeds.push_back(static_cast<char>(index) + seed);
      }
    }
    return seeds;
  }

  void Run(std::string_view input) override {
    if (input.empty()) return;
    const size_t index = only_.value_or(static_cast<uint8_t>(input[0]) % readers_.size());
    readers_[index].read(std::string(input.substr(1)));
  }

  // The first byte stays, so that what one reader is found to fail on can be given to `reader`.
  std::string Mutate(std::string input, size_t most, Random& /*random*/) override {
    input.resize(std::max<size_t>(input.size(), 1));
    return static_cast<char>(only_.value_or(input[0])) +
           MutateBytes(input.substr(1), std::max<size_t>(most, 2) - 1);
  }

 private:
  const std::vector<FileReader> readers_ = FileReaders();
  const std::optional<size_t> only_;
};

}  // namespace

std::unique_ptr<Target> ReaderTarget(std::string_view only) {
  if (only.empty()) return std::make_unique<Readers>(std::nullopt);
  const std::vector<FileReader> readers = FileReaders();
  const auto found = std::ranges::find(readers, only, &FileReader::name);
  return found == readers.end() ? nullptr : std::make_unique<Readers>(found - readers.begin());
}

}  // namespace hearth::fuzz
