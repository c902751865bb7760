#include "bench/work.h"

#include <array>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bench/exchange.h"
#include "bench/workloads.h"
#include "client/formats/cone.h"
#include "client/formats/pla.h"
#include "client/formats/read.h"
#include "client/status_macros.h"

namespace hearth::bench {
namespace {

absl::StatusOr<Source> Read(const std::string& path) {
  HEARTH_CLIENT_LET(netlist, formats::ReadNetlist(path));
  std::vector<Signal> roots(netlist.outputs.size());
  std::ranges::transform(netlist.outputs, roots.begin(), &formats::Netlist::Output::signal);
  Source source{formats::Cone(netlist.logic, roots)};
  if (path.ends_with(".pla")) {
    HEARTH_CLIENT_LET(file, formats::TextFile::Read(path));
    HEARTH_CLIENT_LET(pla, formats::ReadPla(file));
    source.cubes = pla.on_set;
  }
  return source;
}

}  // namespace

std::string Workload::Name() const {
  constexpr std::array kPrefixes = {"queens ", "multiplier ", "", "sift ", "and-exists ", "reach "};
  return absl::StrCat(
      kPrefixes[static_cast<size_t>(kind)],
      path.empty() ? absl::StrCat(size) : std::filesystem::path(path).stem().native());
}

absl::StatusOr<Source> Load(const Workload& workload) {
  using enum Workload::Kind;
  if (workload.kind == kQueens) return Source{Queens(workload.size)};
  if (workload.kind == kMultiplier) return Source{Multiplier(workload.size)};
  if (workload.kind == kAndExists) return Source{QueenQuarters(workload.size)};
  if (workload.kind == kReach) return Source{ExchangeList(workload.size).Relations()};
  return Read(workload.path);
}

}  // namespace hearth::bench
