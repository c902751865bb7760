#include "client/offload/pieces.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "proto/same_host/system.h"

namespace hearth::offload {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{512} << 10;
// A thread is not worth starting for less.
constexpr uint64_t kBytesForAThread = uint64_t{2} << 20;
// More would only wait for the memory bus.
constexpr uint64_t kMostThreads = 12;

}  // namespace

void ForEachPiece(std::span<const uint64_t> sizes, absl::FunctionRef<void(const Piece&)> work) {
  std::vector<Piece> pieces;
  uint64_t total = 0;
  for (size_t item = 0; item < sizes.size(); ++item) {
    for (uint64_t start = 0; start < sizes[item]; start += kPieceBytes) {
      pieces.push_back({item, start, std::min(kPieceBytes, sizes[item] - start)});
    }
    total += sizes[item];
  }
  std::atomic<size_t> next = 0;
  const auto take_pieces = [&] {
    for (size_t i = next++; i < pieces.size(); i = next++) work(pieces[i]);
  };
  const uint64_t threads =
      std::min({kMostThreads, uint64_t{same_host::Cores()}, 1 + total / kBytesForAThread});
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < threads) helpers.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace hearth::offload
