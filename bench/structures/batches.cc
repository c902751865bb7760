#include "bench/structures/batches.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "bench/structures/parallel.h"

namespace hearth::bench {
namespace {

// A download takes this many rows in a call, from at most this many vectors.
constexpr uint64_t kPageRows = 1 << 18;
constexpr size_t kPageSlices = 256;

struct Page {
  uint64_t first = 0;
  uint64_t rows = 0;
  std::vector<VectorSlice> slices;
};

template <Element T>
absl::Status Fetch(const Client& lane, const CallOptions& call, const Page& page, T* to) {
  Program program;
  for (const VectorSlice& slice : page.slices) program.VectorRead(slice);
  const Results results = lane.Run(program, call);
  for (uint32_t slice = 0; slice < page.slices.size(); ++slice) {
    HEARTH_CLIENT_LET(values, results.View<T>({slice, 0}));
    to = std::ranges::copy(values, to).out;
  }
  return absl::OkStatus();
}

template <Element T>
absl::StatusOr<Buffer<T>> Download(const Rig& rig, const std::vector<ResidentColumn>& vectors) {
  Program binding;
  Program dropping;
  std::vector<Page> pages(1);
  for (const ResidentColumn& vector : vectors) {
    const std::string name = absl::StrCat("result-", binding.size());
    binding.Bind(name, vector.vector, Replace::Always());
    dropping.Drop(name);
    for (uint64_t offset = 0; offset < vector.length;) {
      Page& page = pages.back();
      const uint64_t rows = std::min(vector.length - offset, kPageRows - page.rows);
      page.slices.push_back({name, offset, rows});
      page.rows += rows;
      offset += rows;
      if (page.rows == kPageRows || page.slices.size() == kPageSlices) {
        pages.push_back({.first = page.first + page.rows});
      }
    }
  }
  Buffer<T> whole(pages.back().first + pages.back().rows);
  HEARTH_CLIENT_TRY(rig.Run(binding).status());
  absl::Status status = InParts(pages.size(), 1, [&](uint32_t worker, uint64_t page, uint64_t) {
    return Fetch(rig.lane(worker), rig.call(), pages[page], whole.data() + pages[page].first);
  });
  status.Update(rig.Run(dropping).status());
  HEARTH_CLIENT_TRY(status);
  return whole;
}

}  // namespace

absl::StatusOr<Outcome> Outcome::Of(const Rig& rig, const Batching& batching, Instructions add) {
  const bool resident = batching.route == Route::kResident;
  Outcome outcome(rig, batching.route);
  Timing& timing = outcome.timing_;
  uint64_t& done = outcome.rows_done_;
  Program program;
  while (done < batching.rows && timing.wall <= rig.flags().grpc_seconds) {
    Batch batch{program, done, std::min(batching.batch_rows, batching.rows - done),
                resident ? Delivery::kResident : Delivery::kReturn};
    const std::vector<ResultRef> refs = add(batch);
    outcome.columns_.resize(refs.size());
    for (size_t which = 0; which < refs.size(); ++which) {
      outcome.columns_[which].push_back({outcome.replies_.size(), refs[which]});
    }
    done += batch.rows;
    if (resident && done < batching.rows) continue;
    HEARTH_CLIENT_LET(timed, resident ? rig.Time(program) : rig.TimeCall(program));
    timing = timing + timed.timing;
    outcome.replies_.push_back(std::move(timed.results));
    program.Clear();
  }
  timing.sampled = done < batching.rows;
  if (timing.sampled) timing.wall *= static_cast<double>(batching.rows) / static_cast<double>(done);
  if (resident) HEARTH_CLIENT_TRY(outcome.AdoptResidentColumns());
  return outcome;
}

absl::Status Outcome::AdoptResidentColumns() {
  for (const std::vector<Kept>& column : columns_) {
    for (const Kept& kept : column) {
      HEARTH_CLIENT_LET(resident, replies_[kept.reply].Resident(kept.ref));
      vectors_.emplace_back(rig_->client(), resident.vector);
    }
  }
  return absl::OkStatus();
}

template <Element T>
absl::StatusOr<Buffer<T>> Outcome::Read(size_t which) const {
  if (route_ == Route::kResident) {
    std::vector<ResidentColumn> vectors;
    for (const Kept& kept : columns_[which]) {
      vectors.push_back(*replies_[kept.reply].Resident(kept.ref));
    }
    return Download<T>(*rig_, vectors);
  }
  Buffer<T> whole;
  for (const Kept& kept : columns_[which]) {
    HEARTH_CLIENT_LET(values, replies_[kept.reply].View<T>(kept.ref));
    whole.insert(whole.end(), values.begin(), values.end());
  }
  return whole;
}

template absl::StatusOr<Buffer<uint8_t>> Outcome::Read(size_t which) const;
template absl::StatusOr<Buffer<uint32_t>> Outcome::Read(size_t which) const;
template absl::StatusOr<Buffer<uint64_t>> Outcome::Read(size_t which) const;
template absl::StatusOr<Buffer<double>> Outcome::Read(size_t which) const;

}  // namespace hearth::bench
