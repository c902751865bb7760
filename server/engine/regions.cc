#include "server/engine/regions.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hearth::server {

using kernels::kFirstScratch;
using kernels::kHeaderRegion;
using kernels::kRegions;

Regions::Regions(Memory& memory, MemoryUse use, Block header, bool poison)
    : memory_(memory),
      use_(use),
      poison_(poison),
      held_bytes_(header.bytes()),
      working_bytes_(header.bytes()) {
  blocks_[kHeaderRegion] = std::move(header);
  // Even a small build uses several regions, and asking for each costs a round trip.
  constexpr uint64_t kFirstGuess = 128 * 1024;
  if (use == MemoryUse::kBdd && memory.available() / kFirstGuess > 1024) {
    std::fill(bytes_.begin() + kFirstScratch, bytes_.end(), kFirstGuess);
  }
}

void Regions::Prepare(int region, uint64_t bytes) {
  if (!poison_) blocks_[region] = memory_.Allocate(bytes, MemoryUse::kScratch);
}

void Regions::Begin(kernels::Job& job, bool lengthy) {
  if (bytes_[kHeaderRegion] == 0 && blocks_[kHeaderRegion]) {
    Grow(kHeaderRegion, kernels::kHeaderBytes, job);
  }
  for (int region = 0; region < kRegions; ++region) {
    if (region >= kFirstScratch && lengthy && !poison_ && bytes_[region] != 0) {
      blocks_[region] = memory_.Allocate(std::min(bytes_[region], kGranule), MemoryUse::kScratch);
    }
    if (region >= kFirstScratch) bytes_[region] = blocks_[region].bytes();
    job.regions[region] = {blocks_[region].data(), bytes_[region]};
  }
  CountBytes();
}

void Regions::Update(const kernels::Job& job) {
  moved_from_ = {};
  for (int region = 0; region < kRegions; ++region) {
    if (job.regions[region].bytes == bytes_[region]) continue;
    bytes_[region] = job.regions[region].bytes;
    blocks_[region].Shrink(bytes_[region]);
    CountBytes();
  }
}

bool Regions::Grow(int region, uint64_t bytes, kernels::Job& job) {
  Block& block = blocks_[region];
  const uint64_t kept = bytes_[region];
  const std::byte* from = block.data();
  const uint64_t ample = Ample(region, bytes);
  if (bytes > block.bytes() && !Enlarge(region, ample) &&
      (ample == bytes || !Enlarge(region, bytes))) {
    return false;
  }

  CountBytes();
  const bool raw = region >= kFirstScratch || job.need.kind == kernels::Need::Kind::kRawRegion;
  bytes_[region] = block.bytes();
  job.regions[region] = {block.data(), block.bytes()};
  job.grant = {.to = reinterpret_cast<kernels::Quad*>(block.data()),
               .from = reinterpret_cast<const kernels::Quad*>(from),
               .kept = kept,
               .filled = raw && !poison_ ? kept : block.bytes(),
               .fill = raw ? 0xa5a5a5a5a5a5a5a5 : 0};
  return true;
}

// Doubling keeps the asking rare, but not at the cost of the last of the memory.
uint64_t Regions::Ample(int region, uint64_t bytes) const {
  const uint64_t kept = bytes_[region];
  const uint64_t affordable = memory_.available() / 8;
  if (use_ != MemoryUse::kArray) return std::max(bytes, kept + std::min(kept, affordable));
  // Each settle of a growing array wants a little more scratch than the last, and can reuse that
  // one's mapping only if it was rounded up.
  if (region >= kFirstScratch) return std::min(std::bit_ceil(bytes), bytes + affordable);
  // An array is judged by its bytes for each version.
  return std::max(bytes, kept + std::min({kept, affordable, std::max(kept / 8, 2 * kGranule)}));
}

bool Regions::Enlarge(int region, uint64_t bytes) {
  const MemoryUse use = region >= kFirstScratch ? MemoryUse::kScratch : use_;
  Block& block = blocks_[region];
  // A spare mapping may be twice the size.
  if (use == MemoryUse::kArray && block.GrowInPlace(bytes)) return true;
  // Copying to memory that is mapped already is quicker than mapping more.
  Block larger = memory_.Reuse(bytes, use);
  if (!larger && block.GrowInPlace(bytes)) return true;
  if (!larger) larger = memory_.Allocate(bytes, use);
  if (!larger) return false;
  moved_from_ = std::exchange(block, std::move(larger));
  return true;
}

void Regions::End() {
  for (int region = kFirstScratch; region < kRegions; ++region) {
    if (blocks_[region]) blocks_[region] = {};
  }
  CountBytes();
  held_bytes_ = working_bytes();
}

void Regions::CountBytes() {
  uint64_t bytes = 0;
  for (const Block& block : blocks_) bytes += block.bytes();
  working_bytes_.store(bytes, std::memory_order_relaxed);
}

}  // namespace hearth::server
