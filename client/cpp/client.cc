#include <hearth/client.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/draft.h"
#include "client/cpp/failure.h"
#include "client/cpp/paging.h"
#include "client/cpp/session.h"
#include "client/cpp/wire.h"
#include "hearth/v1/service.pb.h"

namespace hearth {
namespace {

using internal::CallBudget;
using internal::FailArgument;

// The size of sockaddr_un::sun_path, less its terminator.
constexpr size_t kMaxSocketPath = 107;

absl::Status CheckAddress(const std::string& address) {
  const std::string quoted = absl::StrCat("the address \"", absl::CHexEscape(address), "\"");
  if (absl::StartsWith(address, "unix:")) {
    const size_t path_bytes = address.size() - std::string_view("unix:").size();
    if (path_bytes > 0 && path_bytes <= kMaxSocketPath) return absl::OkStatus();
    return FailArgument(absl::StrCat(quoted, " needs a path of 1 to ", kMaxSocketPath, " bytes"));
  }
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  const auto in_host = [](char c) { return absl::ascii_isgraph(c) && c != '/'; };
  if (colon != std::string::npos && colon > 0 && std::ranges::all_of(address, in_host) &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 && port <= UINT16_MAX) {
    return absl::OkStatus();
  }
  return FailArgument(absl::StrCat(quoted, " is neither HOST:PORT nor unix:PATH"));
}

absl::Status CheckOptions(const ClientOptions& options) {
  HEARTH_CLIENT_TRY(CheckAddress(options.address));
  // gRPC aborts the process on a header that it cannot send. The daemon checks the rest.
  if (!std::ranges::all_of(options.namespace_name, absl::ascii_isgraph)) {
    return FailArgument(absl::StrCat("the namespace \"", absl::CHexEscape(options.namespace_name),
                                     "\" must be printable ASCII, with no space"));
  }
  if (options.lease < absl::Milliseconds(100) || options.lease > absl::Hours(24)) {
    return FailArgument("a lease lasts from 100 ms to a day");
  }
  if (options.page_bytes < sizeof(uint64_t) ||
      options.page_bytes > internal::kMaxMessageBytes / 2) {
    return FailArgument("page_bytes must be from 8 bytes to 128 MiB");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  ClientOptions resolved = options;
  if (resolved.address.empty()) {
    const char* named = std::getenv("HEARTH_SERVER");  // NOLINT(concurrency-mt-unsafe)
    resolved.address = named != nullptr && *named != '\0' ? named : kDefaultAddress;
  }
  HEARTH_CLIENT_TRY(CheckOptions(resolved));
  HEARTH_CLIENT_LET(session, internal::Session::Open(resolved));
  return Client(std::move(session));
}

Results Client::Run(Program& program, const CallOptions& call) const {
  auto reply = std::make_unique<Results::Reply>();
  absl::Status status =
      internal::RunInPages(*this, *session_, *program.draft_, reply->get(), CallBudget(call));
  return {std::move(reply), std::move(status)};
}

absl::StatusOr<v1::Results> Client::RunRaw(v1::Program program, const CallOptions& call) const {
  v1::Results reply;
  HEARTH_CLIENT_TRY(session_->Run(program, reply, CallBudget(call)));
  return reply;
}

absl::StatusOr<ServerInfo> Client::Info() const {
  v1::InfoResponse info;
  HEARTH_CLIENT_TRY(session_->Query("Info", v1::InfoRequest(), info));
  return ServerInfo{.version = info.version(),
                    .boot_id = info.boot_id(),
                    .backend = info.backend(),
                    .backend_detail = info.backend_detail(),
                    .instructions = {info.instructions().begin(), info.instructions().end()},
                    .limits = {info.limits().begin(), info.limits().end()},
                    .memory_bytes = info.memory_bytes(),
                    .memory_used_bytes = info.memory_used_bytes()};
}

absl::StatusOr<std::vector<NameInfo>> Client::List(std::string_view prefix) const {
  HEARTH_CLIENT_TRY(internal::CheckName(prefix));
  v1::ListRequest request;
  request.set_prefix(std::string(prefix));
  std::vector<NameInfo> names;
  while (true) {
    v1::ListResponse page;
    HEARTH_CLIENT_TRY(session_->Query("List", request, page));
    for (const v1::NameInfo& name : page.names()) names.push_back(internal::DecodeName(name));
    if (!page.more() || page.names().empty()) return names;
    request.set_after(names.back().name);
  }
}

absl::Status Client::Drop(std::string_view name, const CallOptions& call) const {
  Program program;
  program.Drop(name);
  return Run(program, call).status();
}

absl::Status Client::FlushReleases(const CallOptions& call) const {
  return session_->FlushReleases(CallBudget(call));
}

void Client::Close() const { session_->Close(); }

const ClientOptions& Client::options() const { return session_->options(); }

}  // namespace hearth
