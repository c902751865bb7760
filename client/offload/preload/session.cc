#include "client/offload/preload/session.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace hearth::offload::preload {
namespace {

constexpr size_t kMostFiles = 3;

// A cmsghdr and its data.
struct FileList {
  size_t bytes;
  int level;
  int type;
  int files[kMostFiles + 1];
};
static_assert(offsetof(FileList, files) == CMSG_LEN(0));

}  // namespace

constinit Session session;

void Session::Parse(const char* value) {
  for (; *value >= '0' && *value <= '9' && broker < 1 << 24; ++value) {
    broker = broker * 10 + (*value - '0');
  }
  if (*value++ != ':') return;
  address.sun_family = AF_UNIX;
  size_t length = 1;
  while (*value != 0 && length < sizeof address.sun_path) address.sun_path[length++] = *value++;
  address_bytes = offsetof(sockaddr_un, sun_path) + length;
}

Connection::Connection(const wire::Request& request, const File* object) {
  if (Connect()) {
    const File memory = File::Open("/proc/thread-self/mem");
    const File mappings = File::Open("/proc/thread-self/maps");
    const int files[] = {memory.number(), mappings.number(), object ? object->number() : -1};
    if (SendBytes(&request, sizeof request, files, object ? 3 : 2)) return;
  }
  socket_.Reset(-1);
}

Connection::~Connection() {
  if (timed_out_ && !answered_) session.lost = true;
}

bool Connection::Connect() {
  if (session.lost) return false;
  socket_.Reset(System(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int64_t error =
      System(SYS_connect, socket_.number(), &session.address, session.address_bytes);
  if (error == -ECONNREFUSED) session.lost = true;
  if (error != 0) return false;
  // Anyone can take the name of a broker that has ended.
  ucred peer{};
  socklen_t bytes = sizeof peer;
  System(SYS_getsockopt, socket_.number(), SOL_SOCKET, SO_PEERCRED, &peer, &bytes);
  if (peer.pid == session.broker && peer.uid == System(SYS_geteuid)) return true;
  session.lost = true;
  return false;
}

bool Connection::SendBytes(const void* data, size_t bytes, const int* files, size_t file_count) {
  iovec piece{const_cast<void*>(data), bytes};
  msghdr message{.msg_iov = &piece, .msg_iovlen = 1};
  FileList list{CMSG_LEN(file_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS, {}};
  if (file_count != 0) {
    memcpy(list.files, files, file_count * sizeof(int));
    message.msg_control = &list;
    message.msg_controllen = CMSG_SPACE(file_count * sizeof(int));
  }
  return System(SYS_sendmsg, socket_.number(), &message, MSG_NOSIGNAL) == Word(bytes);
}

bool Connection::ReceiveBytes(void* data, size_t bytes, int64_t patience_nanos, File* file) {
  if (!is_open() || !AwaitMessage(patience_nanos)) return false;
  iovec piece{data, bytes};
  FileList list{};
  msghdr message{.msg_iov = &piece,
                 .msg_iovlen = 1,
                 .msg_control = &list,
                 .msg_controllen = file ? CMSG_LEN(sizeof(int)) : 0};
  if (System(SYS_recvmsg, socket_.number(), &message, MSG_CMSG_CLOEXEC) != Word(bytes))
    return false;
  if (file == nullptr) return true;
  if (list.bytes == CMSG_LEN(sizeof(int))) file->Reset(list.files[0]);
  return file->is_open();
}

bool Connection::AwaitMessage(int64_t patience_nanos) {
  const int64_t deadline = Nanos() + patience_nanos;
  int64_t ready = -EINTR;
  for (int64_t left = patience_nanos; ready == -EINTR; left = deadline - Nanos()) {
    pollfd readable{socket_.number(), POLLIN, 0};
    timespec wait{};
    if (left > 0) wait = {left / 1'000'000'000, left % 1'000'000'000};
    ready = System(SYS_ppoll, &readable, 1, &wait, 0, 0);
  }
  timed_out_ = ready == 0;
  answered_ |= ready > 0;
  return ready > 0;
}

}  // namespace hearth::offload::preload
