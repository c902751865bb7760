#include "client/offload/call_layout.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/offload/mappings.h"
#include "client/offload/rounding.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

constexpr nest::Wide kAddressLimit = nest::Wide{1} << 56;
// More than the client library adds to a result for aligning its columns.
constexpr uint64_t kResultPaddingBytes = 32 << 10;

absl::Status Unsafe(absl::string_view reason) { return absl::FailedPreconditionError(reason); }

Extent ExtentOf(const nest::Access& access) {
  return {static_cast<uint64_t>(access.range.low),
          static_cast<uint64_t>(access.range.high) + access.bytes};
}

Extent Hull(const Extent& a, const Extent& b) {
  return a.empty() ? b : Extent{std::min(a.low, b.low), std::max(a.high, b.high)};
}

Extent WholeBlocks(const Extent& extent) {
  return {RoundDown(extent.low, wire::kBlockBytes), RoundUp(extent.high, wire::kBlockBytes)};
}

// Gives the extents that it has read.
absl::StatusOr<std::vector<Extent>> FetchParameters(const Routine& routine, const Caller& caller,
                                                    std::vector<uint64_t>& values) {
  const wire::Request& request = caller.request();
  const EntryState entry{request.registers.general, request.registers.vector, request.load_bias,
                         request.thread_pointer};
  std::vector<Extent> extents;
  const auto read = [&](uint64_t address, uint32_t bytes, void* into) {
    extents.push_back({address, address + bytes});
    return caller.Read(address, {static_cast<uint8_t*>(into), bytes});
  };
  values.resize(routine.lifted.parameters.size());
  if (ReadParameters(routine.lifted, entry, read, values)) return extents;
  return Unsafe("one of its parameters is in memory that cannot be read");
}

absl::Status CheckAccesses(const nest::Instance& instance, const std::vector<Extent>& parameters,
                           const Extent& stack) {
  const Extent overwritten{stack.low, stack.high - sizeof(uint64_t) - wire::kRedZoneBytes};
  bool touches_stack = std::ranges::any_of(
      parameters, [&](const Extent& read) { return read.Overlaps(overwritten); });
  for (const nest::Access& access : instance.accesses) {
    if (access.range.low < 0 || access.range.high >= kAddressLimit) {
      return Unsafe("it may access memory that is not mapped");
    }
    const Extent extent = ExtentOf(access);
    touches_stack |= extent.Overlaps(stack);
    if (access.stores && std::ranges::any_of(parameters, [&](const Extent& read) {
          return read.Overlaps(extent);
        })) {
      return Unsafe("it may store to a value that it takes as fixed");
    }
  }
  return touches_stack ? Unsafe("it may access the stack below its caller's") : absl::OkStatus();
}

// Disjoint extents, in order, each of which holds whole accesses.
std::vector<Extent> MergeAccesses(const nest::Instance& instance) {
  std::vector<Extent> extents(instance.accesses.size());
  std::ranges::transform(instance.accesses, extents.begin(), ExtentOf);
  std::ranges::sort(extents, {}, &Extent::low);
  std::vector<Extent> merged;
  for (const Extent& extent : extents) {
    if (merged.empty() || !merged.back().Overlaps(extent)) merged.emplace_back();
    merged.back() = Hull(merged.back(), extent);
  }
  while (merged.size() > nest::kMostMemories) {
    const auto gap_after = [&](size_t i) { return merged[i + 1].low - merged[i].high; };
    size_t nearest = 0;
    for (size_t i = 1; i + 1 < merged.size(); ++i) {
      if (gap_after(i) < gap_after(nearest)) nearest = i;
    }
    merged[nearest + 1].low = merged[nearest].low;
    merged.erase(merged.begin() + static_cast<ptrdiff_t>(nearest));
  }
  return merged;
}

void AddMemory(const nest::Instance& instance, const Extent& extent, CallLayout& layout) {
  CallMemory memory{.extent = WholeBlocks(extent)};
  for (const nest::Access& access : instance.accesses) {
    const Extent touched = ExtentOf(access);
    if (!touched.Overlaps(extent)) continue;
    layout.arrays[access.array] = {.memory = static_cast<uint32_t>(layout.memories.size()),
                                   .start_bytes = touched.low - memory.extent.low,
                                   .bytes = touched.bytes(),
                                   .first_offset = touched.low};
    if (access.stores) {
      memory.stored = Hull(memory.stored, WholeBlocks(touched));
      memory.stores.Add(access);
    } else {
      memory.loaded = Hull(memory.loaded, touched);
    }
    memory.is_sent |= !access.stores || memory.stores.needs_comparison();
  }
  layout.memories.push_back(std::move(memory));
}

void PlaceInBuffers(CallLayout& layout) {
  CallSizes& sizes = layout.sizes;
  for (CallMemory& memory : layout.memories) {
    const uint64_t bytes = memory.extent.bytes();
    if (memory.is_sent) memory.input_offset = std::exchange(sizes.input, sizes.input + bytes);
    if (!memory.is_writable()) continue;
    const uint64_t stored = memory.stored.bytes();
    memory.region = {memory.stored.low, stored, sizes.staging, sizes.staging + stored};
    sizes.staging = RoundUp(sizes.staging + stored + stored / 8, wire::kBlockBytes);
    sizes.result += bytes;
  }
  sizes.result += kResultPaddingBytes;
}

}  // namespace

absl::StatusOr<CallLayout> CallLayout::Of(const Routine& routine, const Caller& caller) {
  CallLayout layout;
  HEARTH_CLIENT_LET(read, FetchParameters(routine, caller, layout.parameters));
  const absl::StatusOr<nest::Instance> specialized =
      nest::Instance::Of(routine.definition, layout.parameters);
  if (!specialized.ok()) {
    // Its steps' numbers, and its advice, would mean nothing to one who has only the program.
    const absl::string_view cause = specialized.status().message();
    if (absl::StrContains(cause, "not affine")) {
      return Unsafe("with these arguments a bound or an address is not affine");
    }
    return Unsafe(absl::StrContains(cause, "requirement")
                      ? kUnmetReason
                      : absl::StrCat("its nest does not hold for these arguments: ", cause));
  }
  const nest::Instance& instance = *specialized;
  const uint64_t top = caller.request().registers.general[wire::kRsp];
  const uint64_t depth = std::max<uint64_t>(wire::kStubStackBytes, routine.lifted.frame_bytes);
  HEARTH_CLIENT_TRY(
      CheckAccesses(instance, read, {top - std::min(top, depth), top + sizeof(uint64_t)}));
  layout.arrays.resize(routine.definition.arrays());
  for (const Extent& extent : MergeAccesses(instance)) AddMemory(instance, extent, layout);

  std::vector<Extent> stored;
  for (const CallMemory& memory : layout.memories) {
    read.push_back(memory.extent);
    if (memory.is_writable()) stored.push_back(memory.stored);
  }
  HEARTH_CLIENT_LET(sharing, CheckMappings(caller.ReadMappings(), read, stored));
  const bool has_threads = caller.HasOtherThreads();
  layout.may_change_meanwhile = has_threads || sharing.accessed;
  layout.shows_store_order = (has_threads || sharing.stored) &&
                             std::ranges::count(instance.accesses, true, &nest::Access::stores) > 1;
  PlaceInBuffers(layout);
  return layout;
}

bool CallLayout::ParametersHold(const Routine& routine, const Caller& caller) const {
  std::vector<uint64_t> now;
  return FetchParameters(routine, caller, now).ok() && now == parameters;
}

}  // namespace hearth::offload
