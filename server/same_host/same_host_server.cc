#include "server/same_host/same_host_server.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/same_host/newcomer.h"
#include "server/same_host/poller_pool.h"
#include "server/same_host/ring_client.h"
#include "server/same_host/socket_file.h"
#include "server/same_host/worker_pool.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Past either, the newcomer that has waited longest is dropped.
constexpr auto kLongestGreeting = std::chrono::seconds(10);
constexpr size_t kMostNewcomers = 512;
// How late the end of a lease is noticed, and how soon a failed accept is tried again.
constexpr auto kSocketReviewPeriod = std::chrono::milliseconds(250);
constexpr int kAcceptsAtOnce = 32;

}  // namespace

// One thread serves every connection, and waits for none of them.
class SameHostServer::Loop {
 public:
  Loop(Engine& engine, SameHostOptions options, std::unique_ptr<SocketFile> file)
      : options_(std::move(options)),
        file_(std::move(file)),
        workers_(std::in_place),
        pollers_(std::in_place, options_.pollers),
        services_{engine, *workers_} {}
  ~Loop();

  absl::Status Start();

 private:
  // What an event is for. Connections count up from the last.
  enum Key : uint64_t { kStop, kListener, kFirstConnection };

  bool Watch(int descriptor, uint64_t key) const;
  void Unwatch(int descriptor) const;
  void Run();
  void Accept();
  void Greet(uint64_t key, Newcomer& newcomer);
  void DropOldestNewcomer();
  void Review();

  const SameHostOptions options_;
  std::unique_ptr<SocketFile> file_;
  std::optional<WorkerPool> workers_;
  std::optional<PollerPool> pollers_;
  const RingServices services_;
  same_host::Descriptor events_;
  same_host::Descriptor stop_;
  bool accepting_ = true;
  uint64_t next_key_ = kFirstConnection;
  std::map<uint64_t, Newcomer> newcomers_;
  std::map<uint64_t, std::shared_ptr<RingClient>> clients_;
  std::thread thread_;
};

absl::Status SameHostServer::Loop::Start() {
  events_ = same_host::Descriptor(epoll_create1(EPOLL_CLOEXEC));
  stop_ = same_host::Descriptor(eventfd(0, EFD_CLOEXEC));
  if (!Watch(stop_.get(), kStop) || !Watch(file_->socket(), kListener)) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options_.address, ": ", std::strerror(errno)));
  }
  thread_ = std::thread([this] { Run(); });
  return absl::OkStatus();
}

SameHostServer::Loop::~Loop() {
  if (thread_.joinable()) {
    eventfd_write(stop_.get(), 1);
    thread_.join();
  }
  file_.reset();
  // Each client gets the replies to the programs that were taken before it hears of the end.
  for (const auto& [key, client] : clients_) client->End();
  pollers_.reset();
  workers_.reset();
  for (const auto& [key, client] : clients_) client->HangUp();
}

bool SameHostServer::Loop::Watch(int descriptor, uint64_t key) const {
  epoll_event event{.events = EPOLLIN, .data = {.u64 = key}};
  return epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

void SameHostServer::Loop::Unwatch(int descriptor) const {
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

void SameHostServer::Loop::Run() {
  std::array<epoll_event, 64> events;
  for (Clock::time_point reviewed = Clock::now();;) {
    const bool idle = accepting_ && newcomers_.empty() && clients_.empty();
    const int count = epoll_wait(events_.get(), events.data(), events.size(),
                                 idle ? -1 : kSocketReviewPeriod.count());
    for (int i = 0; i < count; ++i) {
      const uint64_t key = events[i].data.u64;
      if (key == kStop) return;
      if (key == kListener) {
        Accept();
      } else if (const auto newcomer = newcomers_.find(key); newcomer != newcomers_.end()) {
        Greet(key, newcomer->second);
      } else if (const auto found = clients_.find(key); found != clients_.end()) {
        const std::shared_ptr<RingClient>& client = found->second;
        if (client->ReadRequest()) pollers_->Watch(client);
        if (client->ended()) {
          Unwatch(client->socket());
          clients_.erase(found);
        }
      }
    }
    if (const Clock::time_point now = Clock::now(); now - reviewed >= kSocketReviewPeriod) {
      reviewed = now;
      Review();
    }
  }
}

void SameHostServer::Loop::Accept() {
  for (int count = 0; count < kAcceptsAtOnce; ++count) {
    same_host::Descriptor socket(
        accept4(file_->socket(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) {
      // With no descriptor to spare, the listener would stay ready and this thread would spin.
      accepting_ = errno == EAGAIN || errno == ECONNABORTED;
      if (!accepting_) Unwatch(file_->socket());
      return;
    }
    if (newcomers_.size() == kMostNewcomers) DropOldestNewcomer();
    if (Watch(socket.get(), next_key_)) newcomers_.emplace(next_key_++, std::move(socket));
  }
}

void SameHostServer::Loop::Greet(uint64_t key, Newcomer& newcomer) {
  const absl::StatusOr<Newcomer::Kind> kind = newcomer.Read();
  if (kind.ok() && *kind == Newcomer::Kind::kUnknown) return;
  same_host::Descriptor& socket = newcomer.socket();
  absl::Status refusal = kind.status();
  if (kind.ok() && *kind == Newcomer::Kind::kGrpc) {
    Unwatch(socket.get());
    options_.adopt(socket.Release());
  } else if (kind.ok()) {
    const std::string space = newcomer.space();
    const auto client = RingClient::Admit(
        services_, socket, options_.authorize(space, newcomer.token()), space, newcomer.lease());
    if (client.ok()) clients_.emplace(key, *client);
    refusal = client.status();
  }
  if (!refusal.ok()) {
    RingClient::Refuse(socket.get(), refusal);
    Unwatch(socket.get());
  }
  newcomers_.erase(key);
}

void SameHostServer::Loop::DropOldestNewcomer() {
  Unwatch(newcomers_.begin()->second.socket().get());
  newcomers_.erase(newcomers_.begin());
}

void SameHostServer::Loop::Review() {
  if (!accepting_) accepting_ = Watch(file_->socket(), kListener);
  while (!newcomers_.empty() &&
         Clock::now() - newcomers_.begin()->second.arrived() > kLongestGreeting) {
    DropOldestNewcomer();
  }
  for (const auto& [key, client] : clients_) {
    client->ring().Beat();
    // Its socket then has an event, and is dropped.
    if (!client->HasLease() || client->HasDied()) client->HangUp();
  }
}

absl::StatusOr<std::unique_ptr<SameHostServer>> SameHostServer::Start(Engine& engine,
                                                                      SameHostOptions options) {
  HEARTH_ASSIGN_OR_RETURN(auto file, SocketFile::Listen(options.address, options.mode));
  auto loop = std::make_unique<Loop>(engine, std::move(options), std::move(file));
  HEARTH_RETURN_IF_ERROR(loop->Start());
  return std::unique_ptr<SameHostServer>(new SameHostServer(std::move(loop)));
}

SameHostServer::SameHostServer(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}

SameHostServer::~SameHostServer() = default;

}  // namespace hearth::server
