#include "server/device/extent.h"

#include <algorithm>

namespace hearth::server {
namespace {

// A piece is at most this many times what lies before it. Larger pieces need fewer calls to the
// driver, and smaller ones let Shrink give more back.
constexpr uint64_t kPieceGrowth = 3;

}  // namespace

std::unique_ptr<Extent> Extent::Reserve(Backend& backend, uint64_t bytes) {
  std::byte* data = backend.Reserve(bytes);
  if (data == nullptr) return nullptr;
  return std::unique_ptr<Extent>(new Extent(backend, data, bytes));
}

Extent::~Extent() {
  Shrink(0);
  backend_.Unreserve(data_, reserved_);
}

bool Extent::Grow(uint64_t bytes) {
  const uint64_t before = mapped();
  if (bytes > reserved_) return false;
  while (mapped() < bytes) {
    const uint64_t piece =
        std::min(bytes - mapped(), std::max(2 * kGranule, mapped() * kPieceGrowth));
    if (!backend_.Map(data_ + mapped(), piece)) {
      Shrink(before);
      return false;
    }
    piece_ends_.push_back(mapped() + piece);
  }
  return true;
}

void Extent::Shrink(uint64_t bytes) {
  while (!piece_ends_.empty()) {
    const uint64_t end = piece_ends_.back();
    const uint64_t begin = piece_ends_.size() == 1 ? 0 : piece_ends_[piece_ends_.size() - 2];
    if (begin < bytes) return;
    backend_.Unmap(data_ + begin, end - begin);
    piece_ends_.pop_back();
  }
}

}  // namespace hearth::server
