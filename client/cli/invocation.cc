#include "client/cli/invocation.h"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/exit_status.h"
#include "client/cpp/call_budget.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// A command is short-lived, and if it is killed its work in the daemon ends with its lease.
constexpr absl::Duration kLease = absl::Seconds(10);

Cancellation interruption;
std::atomic<int> interrupting_signal = 0;
std::atomic<bool> working_locally = false;

void CatchInterruptions() {
  struct sigaction action = {};
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    interruption.Cancel();
    if (working_locally) std::raise(signal);
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;  // A second signal ends the process at once.
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void EndForLackOfTime(int /*signal*/) {
  constexpr std::string_view kMessage = "hearth: the command's time ran out\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kDaemonFailed);
}

// Zero: never.
void SetAlarm(absl::Duration delay) {
  const itimerval timer = {.it_interval = {}, .it_value = absl::ToTimeval(delay)};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

absl::StatusOr<Client> Invocation::Connect() {
  return ConnectToNamed(flags_.namespace_name, kLease);
}

absl::StatusOr<Client> Invocation::Visit(const std::string& namespace_name) {
  return ConnectToNamed(namespace_name, absl::ZeroDuration());
}

absl::StatusOr<Client> Invocation::ConnectOrStart(const DaemonFlags& daemon) {
  if (!names_a_daemon() && may_start_daemon_) {
    CatchInterruptions();
    ForgetCredentialsInEnvironment();
    HEARTH_CLIENT_LET(started, PrivateDaemon::Start(daemon, call()));
    daemon_ = std::move(started);
    return ConnectTo(
        {.address = daemon_->address(), .namespace_name = flags_.namespace_name, .lease = kLease});
  }
  if (!daemon.memory.empty()) {
    return absl::InvalidArgumentError(
        names_a_daemon()
            ? "--memory is for a private daemon, but --server or HEARTH_SERVER names a running one"
            : "--memory is for a private daemon, but a named vector needs a running one");
  }
  HEARTH_CLIENT_LET(client, Connect());
  if (daemon.backend == "auto") return client;
  HEARTH_CLIENT_LET(info, client.Info());
  if (info.backend == daemon.backend) return client;
  return absl::InvalidArgumentError(absl::StrCat("--backend is ", daemon.backend,
                                                 ", but the daemon at ", client.options().address,
                                                 " runs on ", info.backend));
}

CallOptions Invocation::call() const {
  return {flags_.timeout - absl::FromChrono(std::chrono::steady_clock::now() - start_),
          &interruption};
}

absl::Status Invocation::Check() const { return internal::CallBudget(call()).Check(); }

absl::StatusOr<Client> Invocation::ConnectToNamed(const std::string& namespace_name,
                                                  absl::Duration lease) {
  CatchInterruptions();
  if (!credentials_) {
    const LocalWork reading(*this);
    HEARTH_CLIENT_LET(credentials, ReadCredentials(flags_.credentials));
    credentials_ = std::move(credentials);
  }
  ClientOptions options = *credentials_;
  options.address = flags_.server;
  options.namespace_name = namespace_name;
  options.lease = lease;
  absl::StatusOr<Client> client = ConnectTo(std::move(options));
  if (ReasonOf(client.status()) != Reason::kUnavailable) return client;
  // Only the words tell a failed handshake from an absent daemon.
  const absl::string_view cause = client.status().message();
  const bool of_tls = absl::StrContains(cause, " TLS ") || absl::StrContains(cause, "it hung up");
  return absl::UnavailableError(absl::StrCat(
      cause, of_tls ? ". Check --server, --tls-ca, --tls-cert and --tls-key"
                    : ". Start one with `hearthd`, or name one with --server or HEARTH_SERVER"));
}

absl::StatusOr<Client> Invocation::ConnectTo(ClientOptions options) {
  client_.reset();
  options.connect_timeout = std::min(options.connect_timeout, call().timeout);
  HEARTH_CLIENT_LET(client, Client::Connect(options));
  return client_.emplace(std::move(client));
}

LocalWork::LocalWork(const Invocation& invocation) {
  working_locally = true;
  EndIfInterrupted();
  const absl::Duration left = invocation.call().timeout;
  if (left == absl::InfiniteDuration()) return;
  std::signal(SIGALRM, EndForLackOfTime);
  SetAlarm(std::max(left, absl::Microseconds(1)));
}

LocalWork::~LocalWork() {
  SetAlarm(absl::ZeroDuration());
  working_locally = false;
}

void EndIfInterrupted() {
  if (const int signal = interrupting_signal; signal != 0) std::raise(signal);
}

}  // namespace hearth::cli
