#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/byte_size.h"
#include "server/quota_text.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Enough for the pool and for one region that grows by mapping.
constexpr uint64_t kLeastMemoryBytes = 4 * kGranule;
constexpr double kMostFlagSeconds = 86'400;

// Takes a flag's value, or says what is wrong with it.
using FlagSetter = std::function<absl::Status(const std::string&)>;

void ThrowIfBad(const std::string& flag, const absl::Status& status) {
  if (!status.ok()) throw CLI::ValidationError(flag, std::string(status.message()));
}

// An empty value is refused, since it is usually a variable that was not set.
CLI::Option* AddFlag(CLI::App& app, const std::string& flag, const char* value_name,
                     const char* help, FlagSetter set) {
  const auto take = [flag, set = std::move(set)](const std::string& text) {
    ThrowIfBad(flag, text.empty() ? absl::InvalidArgumentError("the value is empty") : set(text));
  };
  return app.add_option_function<std::string>(flag, take, help)->type_name(value_name);
}

// A flag that may be given many times, with one value each.
CLI::Option* AddRepeatedFlag(CLI::App& app, const std::string& flag, const char* value_name,
                             const char* help,
                             std::function<absl::Status(const std::vector<std::string>&)> set) {
  const auto take = [flag, set = std::move(set)](const std::vector<std::string>& texts) {
    ThrowIfBad(flag, set(texts));
  };
  return app.add_option_function<std::vector<std::string>>(flag, take, help)
      ->type_name(value_name)
      ->allow_extra_args(false);
}

CLI::Option* AddPathFlag(CLI::App& app, const std::string& flag, const char* value_name,
                         const char* help, std::function<void(const std::string&)> set) {
  return AddFlag(app, flag, value_name, help, [set = std::move(set)](const std::string& path) {
    set(path);
    return absl::OkStatus();
  });
}

void AddSecondsFlag(CLI::App& app, const std::string& flag, const char* help,
                    std::chrono::microseconds& time) {
  using Seconds = std::chrono::duration<double>;
  AddFlag(app, flag, "SECONDS", help, [&time](const std::string& text) {
    double seconds = 0;
    if (!absl::SimpleAtod(text, &seconds) || !(seconds >= 0 && seconds <= kMostFlagSeconds)) {
      return absl::InvalidArgumentError(
          absl::StrCat("\"", text, "\" is not a number of seconds from 0 to ", kMostFlagSeconds));
    }
    time = std::chrono::round<std::chrono::microseconds>(Seconds(seconds));
    return absl::OkStatus();
  })->default_str(absl::StrCat(Seconds(time).count()));
}

// The member of `options`, which the first of its flags makes.
template <typename Part>
Part& Made(std::optional<Part>& part) {
  return part ? *part : part.emplace();
}

absl::Status ParseSocketMode(const std::string& text, mode_t& mode) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, mode, 8);
  if (error == std::errc() && stop == end && mode <= 0777) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text, "\" is not an octal mode such as 660"));
}

void AddEndpointFlags(CLI::App& app, DaemonOptions& options) {
  app.option_defaults()->group("Endpoints");
  AddRepeatedFlag(app, "--listen", "ADDRESS",
                  "host:port or unix:PATH; port 0 takes a free one. May be repeated",
                  [&](const std::vector<std::string>& addresses) {
                    options.listen = addresses;
                    return absl::OkStatus();
                  })
      ->default_str(options.listen.front());
  AddFlag(app, "--metrics", "ADDRESS", "host:port for Prometheus, or off. Never has TLS or tokens",
          [&](const std::string& address) {
            options.metrics = address == "off" ? std::nullopt : std::optional(address);
            return absl::OkStatus();
          })
      ->default_str(options.metrics.value_or("off"));
  AddFlag(app, "--socket-mode", "MODE", "Who may use a Unix socket: 660 admits its group",
          [&](const std::string& text) { return ParseSocketMode(text, options.socket_mode); })
      ->default_str("600");
  AddSecondsFlag(app, "--drain", "How long running programs have to finish after SIGTERM",
                 options.drain);
  AddSecondsFlag(app, "--slow-request", "Log each program that takes this long",
                 options.engine.slow_request);
}

void AddAccessFlags(CLI::App& app, DaemonOptions& options) {
  app.option_defaults()->group("Access (SIGHUP reads these files again)");
  CLI::Option* const certificate =
      AddPathFlag(app, "--tls-cert", "FILE", "PEM certificate chain, for TLS on TCP addresses",
                  [&](const std::string& path) { Made(options.tls).certificate = path; });
  CLI::Option* const key =
      AddPathFlag(app, "--tls-key", "FILE", "The certificate's private key",
                  [&](const std::string& path) { Made(options.tls).key = path; });
  certificate->needs(key);
  key->needs(certificate);
  AddPathFlag(app, "--tls-client-ca", "FILE", "Admit only clients whose certificates these signed",
              [&](const std::string& path) { Made(options.tls).client_authorities = path; })
      ->needs(certificate);
  AddPathFlag(app, "--tokens", "FILE", "Lines of: TOKEN read|write NAMESPACE[,NAMESPACE...]|*",
              [&](const std::string& path) { options.tokens = path; });
  app.add_flag("--insecure", options.insecure, "Listen beyond loopback without TLS and tokens");
}

void AddDeviceFlags(CLI::App& app, DaemonOptions& options) {
  app.option_defaults()->group("Device");
  const std::map<std::string, BackendChoice> backends{
      {"auto", BackendChoice::kAuto}, {"cuda", BackendChoice::kCuda}, {"cpu", BackendChoice::kCpu}};
  AddFlag(app, "--backend", "NAME", "auto takes a GPU if it can; cuda fails without one",
          [&options, backends](const std::string& name) {
            options.device.backend = backends.at(name);
            return absl::OkStatus();
          })
      ->transform(CLI::IsMember(backends, CLI::ignore_case))
      ->default_str("auto");
  AddFlag(app, "--memory", "SIZE",
          "Most memory for structures, in bytes or as 8GiB (default: 90% of the GPU's free memory, "
          "or half of the host's)",
          [&](const std::string& text) {
            HEARTH_ASSIGN_OR_RETURN(const uint64_t bytes, ParseByteSize(text));
            if (bytes < kLeastMemoryBytes) {
              return absl::InvalidArgumentError("it must be 8MiB or more");
            }
            options.device.memory_bytes = bytes;
            return absl::OkStatus();
          });
  AddRepeatedFlag(
      app, "--quota", "QUOTAS",
      "[NAMESPACE:]memory=1GiB,handles=N,queued=64MiB,buffers=1GiB, or some of them. Without a "
      "namespace, the default for each. May be repeated",
      [&](const std::vector<std::string>& texts) { return ParseQuotas(texts, options.engine); });
  app.add_option("--threads", options.device.threads,
                 "Threads of the CPU back end (default: one for each core)")
      ->check(CLI::Range(1U, kernels::kMaxBlocks));
  app.add_flag("--run-to-completion", options.device.run_to_completion,
               "Launch the kernel for each batch, for compute-sanitizer and profilers");
}

void AddStorageFlags(CLI::App& app, DaemonOptions& options) {
  app.option_defaults()->group("Storage");
  CLI::Option* const directory =
      AddPathFlag(app, "--data-dir", "DIR", "Keep named structures here (default: keep nothing)",
                  [&](const std::string& path) { Made(options.durability).directory = path; });
  const std::map<std::string, store::SyncPolicy> policies{
      {"always", store::SyncPolicy::kAlways}, {"everysec", store::SyncPolicy::kEverySecond}};
  AddFlag(app, "--fsync", "WHEN", "With everysec, a power cut may lose the last second's changes",
          [&options, policies](const std::string& name) {
            Made(options.durability).store.sync = policies.at(name);
            return absl::OkStatus();
          })
      ->transform(CLI::IsMember(policies, CLI::ignore_case))
      ->default_str("always")
      ->needs(directory);
  AddFlag(app, "--snapshot-after", "SIZE",
          "Take a snapshot when the log is larger than this, and than the last snapshot",
          [&](const std::string& text) {
            HEARTH_ASSIGN_OR_RETURN(Made(options.durability).snapshot_after_bytes,
                                    ParseByteSize(text));
            return absl::OkStatus();
          })
      ->default_str(absl::StrCat(DurabilityOptions().snapshot_after_bytes >> 20, "MiB"))
      ->needs(directory);
}

}  // namespace

std::optional<int> ParseFlags(int argc, char** argv, DaemonOptions& options) {
  CLI::App app(
      "Keeps BDDs, priority queues and versioned arrays in GPU memory, and serves them over gRPC.",
      "hearthd");
  app.footer("Example:\n  hearthd --listen unix:/tmp/hearth.sock --memory 8GiB");
  app.set_version_flag("--version", "hearthd " HEARTH_VERSION);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return "hearthd: " + CLI::FailureMessage::simple(failed, error);
  });
  AddEndpointFlags(app, options);
  AddAccessFlags(app, options);
  AddDeviceFlags(app, options);
  AddStorageFlags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
  return std::nullopt;
}

}  // namespace hearth::server
