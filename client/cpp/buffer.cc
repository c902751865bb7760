#include <hearth/buffer.h>
#include <hearth/client.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "absl/strings/str_cat.h"
#include "client/cpp/block.h"
#include "client/cpp/failure.h"
#include "client/cpp/session.h"

namespace hearth {
namespace {

// The daemon copies a slice of up to this much, and charges a mebibyte for any shared buffer.
constexpr size_t kMostUnsharedBufferBytes = size_t{16} << 10;

absl::StatusOr<std::shared_ptr<const internal::Block>> NewBlock(internal::Session& session,
                                                                size_t length,
                                                                size_t element_bytes) {
  HEARTH_CLIENT_TRY(session.CheckUsable());
  if (length <= PTRDIFF_MAX / element_bytes) {
    const size_t bytes = length * element_bytes;
    if (bytes > kMostUnsharedBufferBytes) {
      if (auto shared = session.Borrow(session.lease(), bytes, internal::CallBudget({}))) {
        return shared;
      }
    }
    auto block = std::make_shared<internal::Block>();
    block->data.reset(static_cast<std::byte*>(std::malloc(std::max<size_t>(bytes, 1))), std::free);
    block->bytes = bytes;
    if (block->data != nullptr) return block;
  }
  return internal::Fail(absl::StatusCode::kResourceExhausted, Reason::kOutOfMemory,
                        absl::StrCat("this process has no memory for a buffer of ", length,
                                     " elements of ", element_bytes, " bytes"));
}

}  // namespace

template <Element T>
absl::StatusOr<Buffer<T>> Client::NewBuffer(size_t length) const {
  HEARTH_CLIENT_LET(block, NewBlock(*session_, length, sizeof(T)));
  return Buffer<T>(block, reinterpret_cast<T*>(block->data.get()), length);
}

template absl::StatusOr<Buffer<uint8_t>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<uint32_t>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<uint64_t>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<int32_t>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<int64_t>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<float>> Client::NewBuffer(size_t) const;
template absl::StatusOr<Buffer<double>> Client::NewBuffer(size_t) const;

}  // namespace hearth
