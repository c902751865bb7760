#include "client/offload/broker.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

constexpr absl::Duration kPatchPatience = absl::Seconds(60);

bool MemoryHolds(const Caller& caller, uint64_t address, const std::vector<uint8_t>& expected) {
  std::vector<uint8_t> found(expected.size());
  return expected.empty() || (caller.Read(address, found) && found == expected);
}

}  // namespace

std::string Broker::NewName() {
  std::random_device random;
  return absl::StrCat("hearth-offload-", absl::Hex(random()), absl::Hex(random()),
                      absl::Hex(random()));
}

// The name is abstract, so it leaves no file behind. Each end checks who the other is.
absl::Status Broker::Start(const std::string& name) {
  HEARTH_CLIENT_LET(board, SharedFile::Create(sizeof(Board)));
  board_ = std::move(board);
  listener_ = Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  stopping_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  const sockaddr_un address = same_host::SocketAddress('\0' + name);
  if (!stopping_ ||
      bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + 1 + name.size()) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen for the program: ", std::generic_category().message(errno)));
  }
  acceptor_ = std::thread([this] { Accept(); });
  return absl::OkStatus();
}

void Broker::Stop() {
  if (!acceptor_.joinable()) return;
  eventfd_write(stopping_.get(), 1);
  acceptor_.join();
  listener_ = Descriptor();
  role_.Cancel();
  std::unique_lock lock(connections_mutex_);
  // What has been sent can still be read.
  for (const int socket : connections_) shutdown(socket, SHUT_RDWR);
  connection_ended_.wait(lock, [&] { return connections_.empty(); });
}

void Broker::Accept() {
  while (true) {
    std::array<pollfd, 2> watched{{{stopping_.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents != 0) return;
    const int socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) {
      absl::SleepFor(absl::Milliseconds(1));
      continue;
    }
    const std::lock_guard lock(connections_mutex_);
    try {
      std::thread([this, socket] { Answer(socket); }).detach();
      connections_.insert(socket);
    } catch (const std::system_error&) {
      close(socket);
    }
  }
}

void Broker::Answer(int socket) {
  try {
    Caller caller(socket);
    if (caller.ReceiveRequest()) {
      if (caller.request().kind == wire::Request::kObjectLoaded) {
        Attach(caller);
      } else {
        role_.Serve(caller, shared_board());
      }
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): hanging up declines.
  }
  const std::lock_guard lock(connections_mutex_);
  close(socket);
  connections_.erase(socket);
  connection_ended_.notify_all();
}

const Broker::Object* Broker::Identify(Descriptor file) {
  struct stat status = {};
  if (fstat(file.get(), &status) != 0) return nullptr;
  const FileKey key{status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  const std::lock_guard lock(objects_mutex_);
  const auto [known, is_new] = objects_by_key_.try_emplace(key);
  if (!is_new) return known->second;
  absl::StatusOr<std::unique_ptr<ObjectFile>> object = ObjectFile::Open(std::move(file));
  if (!object.ok()) return nullptr;
  Role::Choice choice;
  if (!(*object)->is_of_c_library()) choice = role_.Choose(**object, shared_board());
  const auto number = static_cast<uint32_t>(objects_.size());
  objects_.push_back(
      std::make_unique<Object>(Object{number, *std::move(object), std::move(choice)}));
  return known->second = objects_.back().get();
}

void Broker::Attach(Caller& caller) {
  const Object* object = Identify(caller.TakeObjectFile());
  if (object == nullptr) return;
  const ObjectFile& file = *object->file;
  const uint64_t bias = caller.request().load_bias;
  std::vector<HookedRoutine> hooks;
  for (const HookedRoutine& hooked : object->choice.hooks) {
    if (MemoryHolds(caller, bias + file.build_id().address, file.build_id().bytes) &&
        MemoryHolds(caller, bias + hooked.routine->place.address, hooked.routine->code)) {
      hooks.push_back(hooked);
    } else {
      role_.NoteUnpatched(hooked.function,
                          absl::FailedPreconditionError("its code in memory is not its file's"));
    }
  }
  const wire::ObjectReply reply{.object = object->number,
                                .profiling = role_.is_profiling(),
                                .reads_float_flags = object->choice.reads_float_flags,
                                .low = bias + file.low(),
                                .high = bias + file.high(),
                                .island_bytes = IslandBytes(hooks)};
  if (!caller.Send(reply, board_->file()) || hooks.empty()) return;
  if (const absl::Status status = Patch(caller, hooks); !status.ok()) {
    for (const HookedRoutine& hooked : hooks) role_.NoteUnpatched(hooked.function, status);
  }
}

absl::Status Broker::Patch(const Caller& caller, std::span<const HookedRoutine> hooks) {
  wire::IslandPlace place;
  wire::Outcome outcome;
  if (caller.Receive(place, kPatchPatience)) {
    HEARTH_CLIENT_LET(island, BuildIsland(hooks, caller.request().load_bias, place));
    HEARTH_CLIENT_LET(file, SharedFile::Create(island.size()));
    std::memcpy(file->data(), island.data(), island.size());
    if (caller.Send(wire::IslandReply{hooks.size()}, file->file()) &&
        caller.Receive(outcome, kPatchPatience) && outcome.succeeded != 0) {
      return absl::OkStatus();
    }
  }
  return absl::PermissionDeniedError("the system did not let its code be patched");
}

}  // namespace hearth::offload
