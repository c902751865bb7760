#include "client/formats/read.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/aiger.h"
#include "client/formats/bench.h"
#include "client/formats/blif.h"
#include "client/formats/cnf.h"
#include "client/formats/dddmp.h"
#include "client/formats/formula.h"
#include "client/formats/lines.h"
#include "client/formats/pla.h"
#include "client/formats/source.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

absl::StatusOr<Netlist> ReadPlaNetlist(const TextFile& file) {
  HEARTH_CLIENT_LET(pla, ReadPla(file));
  return ToNetlist(std::move(pla));
}

absl::StatusOr<Netlist> ReadTextAiger(const TextFile& file) {
  return ReadAiger(file.name(), file.text());
}

struct Reader {
  Format format;
  absl::StatusOr<Netlist> (*read)(const TextFile&);
  // The format's name, and then its other extensions.
  std::array<absl::string_view, 3> names;
  // How a line starts that only this format has, in lower case and with single spaces.
  std::array<absl::string_view, 4> marks;
};

constexpr std::array<Reader, 7> kReaders = {{
    {Format::kPla, ReadPlaNetlist, {"pla"}, {".i ", ".o ", ".mv "}},
    {Format::kBlif, ReadBlif, {"blif"}, {".model", ".inputs", ".outputs", ".names"}},
    {Format::kBench, ReadBench, {"bench"}, {"input(", "input (", "output(", "output ("}},
    {Format::kAiger, ReadTextAiger, {"aiger", "aig", "aag"}, {"aag "}},
    {Format::kCnf, ReadCnf, {"cnf", "dimacs"}, {"p cnf", "p wcnf"}},
    {Format::kDddmp, ReadDddmp, {"dddmp"}, {".ver "}},
    {Format::kFormula, ReadFormula, {"formula"}, {}},
}};

std::optional<Format> FormatCalled(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  for (const Reader& reader : kReaders) {
    if (!name.empty() && std::ranges::count(reader.names, lower) > 0) return reader.format;
  }
  return std::nullopt;
}

std::optional<Format> FormatByExtension(absl::string_view name) {
  if (absl::EndsWithIgnoreCase(name, ".gz")) name.remove_suffix(3);
  const size_t dot = name.rfind('.');
  return dot == absl::string_view::npos ? std::nullopt : FormatCalled(name.substr(dot + 1));
}

std::optional<Format> FormatByContent(const TextFile& file) {
  constexpr size_t kStartBytes = 64;  // More than any mark, with its spaces.
  std::vector<absl::string_view> words;
  for (Lines lines(file); lines.Next(); words.clear()) {
    AppendWords(lines.text().substr(0, kStartBytes), words);
    const std::string start = absl::AsciiStrToLower(absl::StrJoin(words, " "));
    for (const Reader& reader : kReaders) {
      for (const absl::string_view mark : reader.marks) {
        if (!mark.empty() && absl::StartsWith(start, mark)) return reader.format;
      }
    }
  }
  return std::nullopt;
}

std::string ListFormats() { return absl::StrJoin(FormatNames(), ", "); }

// A lone word is a formula too, but more likely a mistake.
absl::StatusOr<Netlist> ReadUnmarked(const TextFile& file) {
  if (!Lines(file).Next()) return file.Error(1, "the file is empty");
  absl::StatusOr<Netlist> formula = ReadFormula(file);
  if (formula.ok() && formula->outputs[0].signal != Circuit::Input(0)) return formula;
  std::string cause = absl::StrCat("the format is none of ", ListFormats());
  if (!formula.ok()) absl::StrAppend(&cause, " (as a formula: ", formula.status().message(), ")");
  return file.Error(1, cause);
}

absl::StatusOr<Netlist> ReadSource(Source source, std::optional<Format> format) {
  if (!format) format = FormatByExtension(source.name);
  if (format.value_or(Format::kAiger) == Format::kAiger && IsBinaryAiger(source.bytes)) {
    return ReadAiger(source.name, source.bytes);
  }
  HEARTH_CLIENT_LET(file, TextFile::Decode(std::move(source.name), std::move(source.bytes)));
  if (!format) format = FormatByContent(file);
  if (!format) return ReadUnmarked(file);
  return std::ranges::find(kReaders, *format, &Reader::format)->read(file);
}

}  // namespace

std::vector<std::string> FormatNames() {
  std::vector<std::string> names;
  names.reserve(kReaders.size());
  for (const Reader& reader : kReaders) names.emplace_back(reader.names[0]);
  return names;
}

absl::StatusOr<Format> FormatNamed(absl::string_view name) {
  if (const std::optional<Format> format = FormatCalled(name)) return *format;
  return absl::InvalidArgumentError(
      absl::StrCat("the format ", Quote(name), " is none of ", ListFormats()));
}

absl::StatusOr<Netlist> ReadNetlist(const std::string& path, std::optional<Format> format) {
  HEARTH_CLIENT_LET(source, Source::Read(path));
  return ReadSource(std::move(source), format);
}

absl::StatusOr<Netlist> DecodeNetlist(const std::string& name, std::string bytes,
                                      std::optional<Format> format) {
  HEARTH_CLIENT_LET(source, Source::Unpack(name, std::move(bytes)));
  return ReadSource(std::move(source), format);
}

}  // namespace hearth::formats
