#include "server/same_host/ring_client.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "server/access/gate.h"
#include "server/engine/engine.h"
#include "server/log.h"
#include "server/same_host/worker_pool.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// False if the client has gone, or has left so many unread that its socket is full.
bool SendAnswer(int socket, same_host::Answer answer, int file) {
  return same_host::Envelope(&answer, sizeof answer).Send(socket, file) == sizeof answer;
}

same_host::Answer FailedAnswer(const absl::Status& why) {
  const v1::Failure failure = ToFailure(why, std::nullopt);
  same_host::Answer answer{.code = failure.code(),
                           .reason = static_cast<uint32_t>(failure.reason())};
  failure.message().copy(answer.message.data(), answer.message.size() - 1);
  return answer;
}

bool IsGone(pid_t process) { return kill(process, 0) != 0 && errno == ESRCH; }

pid_t ProcessAt(int socket) {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  const bool known = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0;
  return known && peer.pid > 0 && !IsGone(peer.pid) ? peer.pid : 0;
}

}  // namespace

absl::StatusOr<std::shared_ptr<RingClient>> RingClient::Admit(const RingServices& services,
                                                              same_host::Descriptor& socket,
                                                              Permit permit,
                                                              const std::string& space,
                                                              uint64_t lease) {
  if (absl::Status permitted = permit().status(); !permitted.ok()) {
    LogRefusal(permitted, kPeer);
    return permitted;
  }
  HEARTH_ASSIGN_OR_RETURN(std::shared_ptr<Tenant> tenant, services.engine.FindTenant(space));
  HEARTH_ASSIGN_OR_RETURN(Charge call, tenant->TakeCall());
  v1::RenewLeaseRequest renewal;
  renewal.set_lease(lease);
  HEARTH_RETURN_IF_ERROR(services.engine.Answer(*tenant, renewal).status());
  same_host::Descriptor file;
  HEARTH_ASSIGN_OR_RETURN(auto ring, SharedRing::Create(tenant->buffers(), file));
  if (!SendAnswer(socket.get(), {}, file.get())) {
    return Error(v1::REASON_UNAVAILABLE, "the ring's file cannot be sent");
  }
  return std::shared_ptr<RingClient>(new RingClient(services, std::move(socket), std::move(permit),
                                                    std::move(tenant), lease, std::move(call),
                                                    std::move(ring)));
}

void RingClient::Refuse(int socket, const absl::Status& why) {
  SendAnswer(socket, FailedAnswer(why), -1);
}

RingClient::RingClient(const RingServices& services, same_host::Descriptor socket, Permit permit,
                       std::shared_ptr<Tenant> tenant, uint64_t lease, Charge call,
                       std::unique_ptr<SharedRing> ring)
    : services_(services),
      socket_(std::move(socket)),
      process_(ProcessAt(socket_.get())),
      permit_(std::move(permit)),
      tenant_(std::move(tenant)),
      lease_(lease),
      ring_(std::move(ring)),
      backlog_(services.workers, std::move(call), services.engine.limits().stream_programs) {}

bool RingClient::HasLease() const { return engine().HasLease(*tenant_, lease_); }

bool RingClient::ReadRequest() {
  const ssize_t received = recv(socket(), reinterpret_cast<char*>(&request_) + request_bytes_,
                                sizeof request_ - request_bytes_, 0);
  if (received <= 0) {
    if (received == 0 || errno != EAGAIN) HangUp();
    return false;
  }
  request_bytes_ = (request_bytes_ + received) % sizeof request_;
  if (request_bytes_ != 0) return false;
  if (request_.kind == same_host::Request::kWake) return true;
  if (request_.kind != same_host::Request::kCreateBuffer || request_.reserved != 0) {
    Expel("an unknown request on its socket");
  } else if (creating_buffer_.exchange(true)) {
    Expel("a request for a buffer before the last was answered");
  } else {
    services_.workers.Run(
        [self = shared_from_this(), bytes = request_.bytes] { self->CreateBuffer(bytes); });
  }
  return false;
}

void RingClient::CreateBuffer(uint64_t bytes) {
  const absl::Status permitted = rights().status();
  const absl::StatusOr<Engine::NewBuffer> buffer =
      permitted.ok() ? engine().CreateBuffer(*tenant_, lease_, bytes) : permitted;
  const same_host::Descriptor file(buffer.ok() ? buffer->file : -1);
  const same_host::Answer answer =
      buffer.ok() ? same_host::Answer{.handle = buffer->handle} : FailedAnswer(buffer.status());
  creating_buffer_ = false;
  if (!SendAnswer(socket(), answer, file.get())) HangUp();
}

void RingClient::HangUp() {
  End();
  ring_->NoteClosed();
  shutdown(socket(), SHUT_RDWR);
}

void RingClient::Expel(const char* fault) {
  if (!ended_.exchange(true)) {
    Log(Severity::kWarning, "ring_closed", {{"namespace", tenant_->name()}, {"fault", fault}});
  }
  HangUp();
}

bool RingClient::HasHungUp() const {
  pollfd watched{.fd = socket(), .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0 || HasDied();
}

bool RingClient::HasDied() const { return process_ != 0 && IsGone(process_); }

}  // namespace hearth::server
