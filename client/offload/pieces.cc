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

void ShareOut(size_t count, uint64_t most_threads, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  const uint64_t threads = std::min({most_threads, uint64_t{same_host::Cores()}, count});
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back(take_turns);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  take_turns();
}

void ForEachPiece(std::span<const uint64_t> sizes, absl::FunctionRef<void(const Piece&)> work) {
  std::vector<Piece> pieces;
  uint64_t total = 0;
  for (size_t item = 0; item < sizes.size(); ++item) {
    for (uint64_t start = 0; start < sizes[item]; start += kPieceBytes) {
      pieces.push_back({item, start, std::min(kPieceBytes, sizes[item] - start)});
    }
    total += sizes[item];
  }
  ShareOut(pieces.size(), std::min(kMostThreads, 1 + total / kBytesForAThread),
           [&](size_t i) { work(pieces[i]); });
}

}  // namespace hearth::offload
