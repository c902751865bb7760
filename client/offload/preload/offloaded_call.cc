#include "client/offload/preload/offloaded_call.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "client/offload/preload/crew.h"

namespace hearth::offload::preload {
namespace {

// A broker that is running answers at once.
constexpr int64_t kFirstPatienceNanos = 30'000'000'000;
constexpr uint64_t kPieceBytes = uint64_t{512} << 10;

// Kept from call to call, since a large mapping is slow to fill.
struct StagingView {
  uint64_t id;
  uint64_t address;
  uint64_t bytes;
  // How much of it has its pages mapped.
  uint64_t populated;
};

constinit StagingView staging{};
constinit std::atomic<int64_t> staging_holder = 0;

// The sole use of `staging` and of the crew, with no signal handler to see the work half done.
class StagingLock {
 public:
  StagingLock() {
    const int64_t process = System(SYS_getpid);
    int64_t before = 0;
    while ((before = staging_holder.exchange(process)) == process) System(SYS_sched_yield);
    // This process was forked while another thread held it.
    if (before != 0) staging = {};
  }
  ~StagingLock() { staging_holder = 0; }

 private:
  SignalsBlocked blocked_;
};

template <typename Work>
void ForEachPiece(const wire::Accepted& call, const Work& work) {
  const auto pieces_of = [&](uint32_t i) {
    return (call.regions[i].bytes + kPieceBytes - 1) / kPieceBytes;
  };
  uint64_t pieces = 0;
  for (uint32_t i = 0; i < call.region_count; ++i) pieces += pieces_of(i);
  ShareOut(pieces, [&](uint64_t piece) {
    uint32_t i = 0;
    for (; piece >= pieces_of(i); ++i) piece -= pieces_of(i);
    const wire::Region& whole = call.regions[i];
    const uint64_t start = piece * kPieceBytes;
    work(wire::Region{whole.address + start, std::min(kPieceBytes, whole.bytes - start),
                      whole.values_offset + start, whole.marks_offset + start / 8});
  });
}

int64_t Populate(uint64_t address, uint64_t bytes, int how) {
  const uint64_t page = address & -kPageBytes;
  return System(SYS_madvise, page, address + bytes - page, how);
}

// The broker has seen that the regions are mapped and writable. This finds the pages that would
// fault all the same, as past a file's end, and takes the harmless faults while the daemon works.
bool PrepareToWrite(const wire::Accepted& call, const File& file) {
  const StagingLock lock;
  if (staging.id != call.staging_id) {
    if (staging.address != 0) System(SYS_munmap, staging.address, staging.bytes);
    staging = {};
    const uint64_t address = MapFile(file, call.staging_bytes, PROT_READ);
    if (address == 0) return false;
    staging = {call.staging_id, address, call.staging_bytes, 0};
  }
  const bool can_populate = Populate(staging.address, 1, MADV_POPULATE_READ) != -EINVAL;
  std::atomic<bool> writable = true;
  ForEachPiece(call, [&](const wire::Region& piece) {
    if (can_populate ? Populate(piece.address, piece.bytes, MADV_POPULATE_WRITE) != 0
                     : !IsReadable(piece.address + piece.bytes - 1)) {
      writable = false;
    }
    if (piece.values_offset + piece.bytes > staging.populated) {
      Populate(staging.address + piece.values_offset, piece.bytes, MADV_POPULATE_READ);
    }
  });
  if (call.region_count != 0) {
    const wire::Region& last = call.regions[call.region_count - 1];
    staging.populated = std::max(staging.populated, last.values_offset + last.bytes);
  }
  return writable;
}

// Unmarked bytes may be another thread's, so they are not even written with their own values.
void CopyMarked(const wire::Region& piece) {
  auto* const to = At<uint8_t>(piece.address);
  const auto* const from = At<const uint8_t>(staging.address + piece.values_offset);
  const auto* const marks = At<const uint64_t>(staging.address + piece.marks_offset);
  const uint64_t blocks = piece.bytes / wire::kBlockBytes;
  for (uint64_t block = 0; block < blocks;) {
    const uint64_t start = block * wire::kBlockBytes;
    if (marks[block] == UINT64_MAX) {
      while (block < blocks && marks[block] == UINT64_MAX) ++block;
      memcpy(to + start, from + start, block * wire::kBlockBytes - start);
      continue;
    }
    for (uint64_t left = marks[block++]; left != 0; left &= left - 1) {
      const uint64_t byte = start + std::countr_zero(left);
      to[byte] = from[byte];
    }
  }
}

bool WriteBack(const wire::Accepted& call) {
  const StagingLock lock;
  if (staging.id != call.staging_id) return false;
  ForEachPiece(call, CopyMarked);
  return true;
}

}  // namespace

bool Offload(Connection& broker, wire::Registers& registers) {
  wire::Patience patience;
  if (!broker.Receive(patience, kFirstPatienceNanos)) return false;
  const int64_t deadline = Nanos() + patience.nanos;
  wire::Accepted call;
  File file;
  if (!broker.Receive(call, patience.nanos, &file)) return false;
  wire::Finished finished;
  const bool done =
      PrepareToWrite(call, file) && broker.Receive(finished, deadline - Nanos()) && WriteBack(call);
  broker.Send(wire::Outcome{done});
  if (!done) return false;
  registers.general[wire::kRax] = finished.rax;
  registers.general[wire::kRdx] = finished.rdx;
  registers.vector[0] = finished.vector[0];
  registers.vector[1] = finished.vector[1];
  return true;
}

}  // namespace hearth::offload::preload
