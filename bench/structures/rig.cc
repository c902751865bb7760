#include "bench/structures/rig.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/structures/parallel.h"
#include "bench/timing.h"

namespace hearth::bench {

Rig::Rig(const DaemonFlags& daemon, const SuiteFlags& flags)
    : flags_(flags), daemon_(daemon), client_(daemon_.Connect()) {
  while (lanes_.size() < Cores()) lanes_.push_back(daemon_.Connect());
}

uint64_t Rig::Scaled(uint64_t size) const {
  return std::max<uint64_t>(1, std::llround(static_cast<double>(size) * flags_.scale));
}

absl::StatusOr<Results> Rig::Run(Program& program) const {
  Results results = client_.Run(program, call());
  HEARTH_CLIENT_TRY(results.status());
  return results;
}

absl::StatusOr<Owned> Rig::Create(Program& program, ResultRef structure) const {
  HEARTH_CLIENT_LET(handle, client_.Run(program, call()).One(structure));
  return Owned(client_, handle);
}

absl::StatusOr<Timed> Rig::Time(Program& program) const {
  HEARTH_CLIENT_TRY(client_.FlushReleases(call()));
  HEARTH_CLIENT_LET(before, daemon_.Instructions());
  // Both ends have slept while the metrics were read, and waking them can cost more than the work.
  Program nothing;
  for (int round = 0; round < 2; ++round) HEARTH_CLIENT_TRY(Run(nothing).status());
  HEARTH_CLIENT_LET(timed, TimeCall(program));
  HEARTH_CLIENT_LET(after, daemon_.Instructions());
  timed.timing.device = after.seconds - before.seconds;
  return std::move(timed);
}

absl::StatusOr<Timed> Rig::TimeCall(Program& program) const {
  const Stopwatch stopwatch;
  HEARTH_CLIENT_LET(results, Run(program));
  return Timed{std::move(results), {.wall = stopwatch.Seconds()}};
}

void Rig::Report(const std::string& row, const absl::StatusOr<std::string>& figures) {
  failed_ |= !figures.ok();
  absl::PrintF("%-26s %s\n", row,
               figures.ok() ? *figures : absl::StrCat("FAILED: ", figures.status().message()));
}

std::string Rig::Target(const std::string& target, bool met) const {
  return flags_.scale == 1 ? absl::StrCat("  [", target, ": ", Verdict(met), "]") : "";
}

std::string Rig::Against(const PeerTime& peer, double seconds, double times) const {
  if (peer.name.empty()) return "";
  return Beside(peer, seconds) + Target(absl::StrCat(times, "x"), peer.seconds >= times * seconds);
}

}  // namespace hearth::bench
