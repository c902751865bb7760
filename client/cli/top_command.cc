// `top`: samples a daemon's activity, for a terminal or a stream.
#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/activity_sample.h"
#include "client/cli/commands.h"
#include "client/cli/failures.h"
#include "client/cli/number.h"
#include "client/cli/screen.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

constexpr absl::Duration kUsualInterval = absl::Seconds(1);
constexpr absl::Duration kLeastInterval = absl::Milliseconds(10);
// Between looks at Ctrl-C, the timeout and the window's size.
constexpr absl::Duration kGlance = absl::Milliseconds(50);

class Sampler {
 public:
  Sampler(Invocation& invocation, absl::Duration interval)
      : invocation_(invocation), interval_(interval) {}

  // After a failure it connects anew, and the rates start afresh.
  absl::StatusOr<Sample> Next() {
    std::optional<Reading> earlier = std::exchange(last_, std::nullopt);
    absl::StatusOr<Reading> reading = Read();
    asked_ = std::chrono::steady_clock::now();
    if (!reading.ok()) {
      client_.reset();
      return reading.status();
    }
    last_ = *reading;
    return Sample(*std::move(reading), earlier);
  }

  // How long to wait before looking again. Zero or less once the next sample is due.
  absl::Duration NextWait() const {
    const absl::Duration waited = absl::FromChrono(std::chrono::steady_clock::now() - asked_);
    return std::min(interval_ - waited, kGlance);
  }

 private:
  absl::StatusOr<Reading> Read() {
    if (!client_) {
      HEARTH_CLIENT_LET(client, invocation_.Visit());
      client_ = std::move(client);
    }
    return Reading::Take(*client_, invocation_.flags().namespace_name);
  }

  Invocation& invocation_;
  absl::Duration interval_;
  std::optional<Client> client_;
  std::optional<Reading> last_;
  std::chrono::steady_clock::time_point asked_;
};

// A count of 0 has no end.
absl::Status PrintSamples(Invocation& invocation, Sampler& sampler, uint64_t count) {
  HEARTH_CLIENT_TRY(sampler.Next().status());
  for (uint64_t printed = 0; count == 0 || printed < count; ++printed) {
    do {
      absl::SleepFor(sampler.NextWait());
      HEARTH_CLIENT_TRY(invocation.Check());
    } while (sampler.NextWait() > absl::ZeroDuration());
    HEARTH_CLIENT_LET(sample, sampler.Next());
    HEARTH_CLIENT_TRY(Print(invocation.flags().json
                                ? ToLine(sample.ToJson())
                                : absl::StrCat(printed == 0 ? "" : "\n", sample.ToText())));
  }
  return absl::OkStatus();
}

std::string PageOf(const absl::StatusOr<Sample>& sample, Screen::Size room) {
  if (sample.ok()) return sample->ToText(room.lines);
  return absl::StrCat("The daemon does not answer. Trying again.\n",
                      Printable(std::string(sample.status().message())), "\n");
}

// The first page has no rates yet, and does not count.
absl::Status DrawSamples(Invocation& invocation, Sampler& sampler, uint64_t count) {
  absl::StatusOr<Sample> sample = sampler.Next();
  HEARTH_CLIENT_TRY(sample.status());
  Screen screen;
  for (uint64_t drawn = 0;; ++drawn) {
    std::optional<Screen::Size> room;
    do {
      if (const Screen::Size now = Screen::Room(); std::exchange(room, now) != now) {
        HEARTH_CLIENT_TRY(screen.Draw(PageOf(sample, now)));
      }
      if (count != 0 && drawn == count) return sample.status();
      const std::optional<char> key = screen.AwaitKey(sampler.NextWait());
      if (key == 'q' || key == 'Q') return absl::OkStatus();
      HEARTH_CLIENT_TRY(invocation.Check());
    } while (sampler.NextWait() > absl::ZeroDuration());
    sample = sampler.Next();
    if (!sample.ok() && ExitStatusOf(sample.status()) != kDaemonFailed) return sample.status();
  }
}

absl::StatusOr<absl::Duration> ParseInterval(const std::optional<std::string>& text) {
  if (!text) return kUsualInterval;
  HEARTH_CLIENT_LET(interval, ParseTime("--interval", *text));
  if (interval >= kLeastInterval) return interval;
  return absl::InvalidArgumentError(
      absl::StrCat("--interval must be at least ", absl::FormatDuration(kLeastInterval)));
}

}  // namespace

absl::StatusOr<Answer> Top(Invocation& invocation, const Arguments& arguments) {
  const bool redraws = !invocation.flags().json && Screen::IsAvailable();
  HEARTH_CLIENT_LET(interval, ParseInterval(arguments.top.interval));
  HEARTH_CLIENT_LET(count, ParseArgumentOr<uint64_t>(redraws ? 0 : 1, "count", arguments.count));
  Sampler sampler(invocation, interval);
  const absl::Status status = (redraws ? DrawSamples : PrintSamples)(invocation, sampler, count);
  // Ctrl-C is a usual way to end it, and needs no message.
  if (!absl::IsCancelled(invocation.Check())) HEARTH_CLIENT_TRY(status);
  return Answer{};
}

}  // namespace hearth::cli
