#include "bench/structures/figures.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace hearth::bench {
namespace {

// Three significant digits, and never an exponent for a large number.
std::string Digits(double number) {
  return number < 999 ? absl::StrFormat("%.3g", number) : absl::StrFormat("%.0f", number);
}

}  // namespace

std::string Duration(double seconds) {
  if (seconds < 1e-3) return Digits(seconds * 1e6) + " us";
  return seconds < 1 ? Digits(seconds * 1e3) + " ms" : Digits(seconds) + " s";
}

std::string Rate(uint64_t rows, double seconds) {
  const double rate = static_cast<double>(rows) / seconds;
  return rate < 1e9 ? Digits(rate / 1e6) + " M/s" : Digits(rate / 1e9) + " G/s";
}

std::string Describe(const Timing& timing, uint64_t rows) {
  return absl::StrCat(Duration(timing.wall), timing.sampled ? " (sampled)" : "",
                      timing.device > 0 ? "  device " + Duration(timing.device) : "",
                      rows > 0 ? "  " + Rate(rows, timing.wall) : "");
}

std::string Describe(const Timings& timings, uint64_t rows) {
  return absl::StrCat("first ", Duration(timings.first.wall), "  best ",
                      Describe(timings.best, rows));
}

std::string Beside(const PeerTime& peer, double seconds) {
  if (peer.name.empty()) return "";
  const char* over = peer.capped() ? "over " : "";
  return absl::StrCat("  ", peer.name, " ", over, Duration(peer.seconds), ": ", over,
                      Digits(peer.seconds / seconds), "x");
}

absl::Status Expect(bool right, const char* what) {
  return right ? absl::OkStatus() : absl::DataLossError(absl::StrCat("WRONG ANSWER: ", what));
}

}  // namespace hearth::bench
