#include "client/offload/caller.h"

#include <poll.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace hearth::offload {
namespace {

constexpr absl::Duration kRequestPatience = absl::Seconds(60);

}  // namespace

bool Caller::ReceiveRequest() {
  ucred peer{};
  socklen_t peer_bytes = sizeof peer;
  if (getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) != 0 ||
      peer.uid != geteuid() || !Await(kRequestPatience)) {
    return false;
  }
  process_ = peer.pid;
  iovec piece{&request_, sizeof request_};
  std::array<int, 3> numbers = {-1, -1, -1};
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof numbers)> control{};
  msghdr message{.msg_iov = &piece,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t bytes = recvmsg(socket_, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
  if (const cmsghdr* files = bytes > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
      files != nullptr && files->cmsg_type == SCM_RIGHTS) {
    std::memcpy(numbers.data(), CMSG_DATA(files), files->cmsg_len - CMSG_LEN(0));
  }
  std::ranges::transform(numbers, files_.begin(), [](int number) { return Descriptor(number); });
  return bytes == sizeof request_ && request_.version == wire::kVersion && files_[0] && files_[1];
}

bool Caller::Await(absl::Duration patience) const {
  const absl::Time deadline = absl::Now() + patience;
  pollfd readable{socket_, POLLIN, 0};
  while (true) {
    const timespec left = absl::ToTimespec(std::max(deadline - absl::Now(), absl::ZeroDuration()));
    const int ready = ppoll(&readable, 1, &left, nullptr);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

// The first way is the faster, but takes the right to trace. The second takes only the file.
bool Caller::Read(uint64_t address, std::span<uint8_t> into) const {
  const iovec local{into.data(), into.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  const iovec remote{reinterpret_cast<void*>(address), into.size()};
  ssize_t bytes = process_vm_readv(process_, &local, 1, &remote, 1, 0);
  if (bytes < 0 && errno != EFAULT) {
    bytes = pread(files_[0].get(), into.data(), into.size(), static_cast<off_t>(address));
  }
  return bytes == std::ssize(into);
}

std::string Caller::ReadMappings() const {
  std::string text;
  std::array<char, 16384> block;
  for (ssize_t bytes = 0; (bytes = read(files_[1].get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), bytes);
  }
  return text;
}

bool Caller::HasOtherThreads() const {
  std::error_code error;
  std::filesystem::directory_iterator threads(absl::StrCat("/proc/", process_, "/task"), error);
  if (!error && threads != end(threads)) threads.increment(error);
  return error || threads != end(threads);
}

}  // namespace hearth::offload
