#include "server/engine/buffer.h"

#include <algorithm>
#include <utility>

#include "server/engine/error.h"
#include "server/engine/run.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// The least that a buffer is charged, so that the limit on bytes also bounds their number. Each
// takes one of the 65,530 mappings that Linux allows a process.
constexpr uint64_t kLeastChargedBytes = 1 << 20;

}  // namespace

absl::Status ChargeForSharing(Charge& charge, uint64_t bytes) {
  if (charge.Add(std::max(bytes, kLeastChargedBytes))) return absl::OkStatus();
  const Budget& full = charge.budget().tightest();
  return Error(v1::REASON_OUT_OF_MEMORY, "out of shared memory: ", bytes,
               " bytes were wanted, with ", full.used(), " of the ",
               full.is_quota() ? "namespace's " : "daemon's ", full.limit(), " in use ",
               full.is_quota() ? "(quota buffers)" : "(limit buffer_bytes)");
}

absl::StatusOr<std::shared_ptr<Buffer>> Buffer::Create(Device& device, Budget& budget,
                                                       uint64_t bytes) {
  if (bytes == 0) return Error(v1::REASON_INVALID_ARGUMENT, "a buffer has at least one byte");
  Charge charge(budget);
  HEARTH_RETURN_IF_ERROR(ChargeForSharing(charge, bytes));
  auto memory = SharedMemory::Create(device, bytes);
  if (!memory.ok()) {
    return Error(v1::REASON_OUT_OF_MEMORY, "the host has no shared buffer of ", bytes,
                 " bytes to give: ", memory.status().message());
  }
  return std::make_shared<Buffer>(std::move(charge), *std::move(memory), bytes);
}

Buffer::Buffer(Charge charge, std::unique_ptr<SharedMemory> memory, uint64_t bytes)
    : Structure(v1::STRUCTURE_KIND_BUFFER, v1::ELEMENT_TYPE_UNSPECIFIED),
      charge_(std::move(charge)),
      memory_(std::move(memory)),
      bytes_(bytes) {}

absl::Status Buffer::CheckRange(uint64_t offset, uint64_t bytes) const {
  if (offset <= bytes_ && bytes <= bytes_ - offset) return absl::OkStatus();
  return Error(v1::REASON_OUT_OF_RANGE, bytes, " bytes from offset ", offset,
               " pass the end of a buffer of ", bytes_);
}

absl::StatusOr<Value> Buffer::Read(const v1::BufferSlice& slice) {
  const uint64_t element_bytes = ElementBytes(slice.type());
  if (element_bytes == 0) return Error(v1::REASON_INVALID_ARGUMENT, "the slice has no type");
  if (slice.offset_bytes() % element_bytes != 0) {
    return Error(v1::REASON_INVALID_ARGUMENT, "offset ", slice.offset_bytes(),
                 " is not a multiple of the element's ", element_bytes, " bytes");
  }
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(slice.length(), element_bytes, &bytes)) bytes = UINT64_MAX;
  HEARTH_RETURN_IF_ERROR(CheckRange(slice.offset_bytes(), bytes));
  Value value{.type = slice.type(), .length = slice.length()};
  if (bytes > kInlineBytes) {
    Expose(slice.offset_bytes(), value);
  } else {
    value.owned.assign(reinterpret_cast<char*>(memory_->on_host() + slice.offset_bytes()), bytes);
  }
  return value;
}

void Buffer::Expose(uint64_t offset, Value& value) {
  value.block = {shared_from_this(), &memory_->on_device()};
  value.offset = offset;
  value.exposed = true;
}

}  // namespace hearth::server
