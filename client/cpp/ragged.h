// Reads results in which a column of counts says how many values of another belong to each row.
#pragma once

#include <hearth/results.h>

#include <cstdint>
#include <vector>

#include "client/cpp/failure.h"

namespace hearth::internal {

template <Element T, Element Count = uint64_t>
absl::StatusOr<std::vector<std::vector<T>>> Split(const Results& results, ResultRef counts_ref,
                                                  ResultRef values_ref) {
  HEARTH_CLIENT_LET(counts, results.View<Count>(counts_ref));
  HEARTH_CLIENT_LET(values, results.View<T>(values_ref));
  std::vector<std::vector<T>> rows;
  rows.reserve(counts.size());
  for (const Count count : counts) {
    if (count > values.size()) return absl::InternalError("the daemon's reply is short of values");
    rows.emplace_back(values.begin(), values.begin() + count);
    values.remove_prefix(count);
  }
  return rows;
}

// Fills in one field of each row, and makes the rows if there are none yet.
template <typename Row, Element T>
absl::Status SplitInto(std::vector<Row>& rows, std::vector<T> Row::* field, const Results& results,
                       ResultRef counts, ResultRef values) {
  HEARTH_CLIENT_LET(parts, Split<T>(results, counts, values));
  rows.resize(parts.size());
  for (size_t row = 0; row < rows.size(); ++row) rows[row].*field = std::move(parts[row]);
  return absl::OkStatus();
}

// Paths or routes: for each row, its cost and the places that it visits.
template <typename Walk, Element Cost>
absl::StatusOr<std::vector<Walk>> ReadWalks(const Results& results, ResultRef costs_ref,
                                            ResultRef counts, ResultRef places_ref) {
  HEARTH_CLIENT_LET(costs, results.View<Cost>(costs_ref));
  HEARTH_CLIENT_LET(places, Split<uint32_t>(results, counts, places_ref));
  if (costs.size() != places.size()) return absl::InternalError("the daemon's columns are unequal");
  std::vector<Walk> walks(costs.size());
  for (size_t row = 0; row < walks.size(); ++row) walks[row] = {costs[row], std::move(places[row])};
  return walks;
}

}  // namespace hearth::internal
