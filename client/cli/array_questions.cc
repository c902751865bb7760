// The `array` commands that read a named version.
#include <hearth/array.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/named_version.h"
#include "client/cli/number.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

absl::StatusOr<OpenedArray> Open(Invocation& invocation, const std::string& name) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  return OpenVersion(invocation, client, name);
}

// A line for each row, as "INDEX VALUE" or just "VALUE".
Answer Listing(const Array::Changes& rows, bool show_indices) {
  Json values = Json::array();
  std::string text;
  for (size_t i = 0; i < rows.indices.size(); ++i) {
    const bool present = rows.present[i] != 0;
    values.push_back(present ? Json(rows.values[i]) : Json());
    if (show_indices) absl::StrAppend(&text, rows.indices[i], " ");
    absl::StrAppend(&text, present ? FormatNumber(rows.values[i]) : "absent", "\n");
  }
  return {{{"indices", rows.indices}, {"values", std::move(values)}}, std::move(text)};
}

// No entries is the answer no.
Answer Listing(const Array::Entries& entries) {
  Answer answer =
      Listing({entries.indices, entries.values, std::vector<uint8_t>(entries.indices.size(), 1)},
              /*show_indices=*/true);
  answer.yes = !entries.indices.empty();
  return answer;
}

absl::StatusOr<Answer> ShowNeighbor(Invocation& invocation, const Arguments& arguments, bool next) {
  HEARTH_CLIENT_LET(index, ParseArgumentOr<uint32_t>(0, "index", arguments.array.index));
  HEARTH_CLIENT_LET(opened, Open(invocation, arguments.name));
  const auto ask = [&](const Array& array, const Versions& version, const CallOptions& call) {
    if (!arguments.array.index)
      return next ? array.First(version, call) : array.Last(version, call);
    return next ? array.Next(version, {index}, call) : array.Previous(version, {index}, call);
  };
  HEARTH_CLIENT_LET(neighbor, ask(opened.array, opened.version, invocation.call()));
  if (neighbor.found.at(0) == 0) return Listing({});
  return Listing({neighbor.indices, neighbor.values});
}

// A version of `array` with the entries of one from another array.
absl::StatusOr<Versions> CopyInto(const Array& array, const OpenedArray& foreign,
                                  const Invocation& invocation) {
  HEARTH_CLIENT_LET(
      ranges, foreign.array.Range(foreign.version, 0, UINT32_MAX, UINT64_MAX, invocation.call()));
  HEARTH_CLIENT_LET(empty, array.Empty(invocation.call()));
  return array.Write(empty, ranges.at(0).indices, ranges.at(0).values, 1, invocation.call());
}

absl::StatusOr<std::vector<Array::Changes>> Differences(const OpenedArray& before,
                                                        const OpenedArray& after,
                                                        const Invocation& invocation) {
  auto changes = before.array.Diff(before.version, after.version, invocation.call());
  // An array knows only its own versions' handles.
  if (ReasonOf(changes.status()) != Reason::kStaleHandle) return changes;
  HEARTH_CLIENT_LET(copy, CopyInto(before.array, after, invocation));
  return before.array.Diff(before.version, copy, invocation.call());
}

}  // namespace

absl::StatusOr<Answer> ArrayGet(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(indices, ParseArguments<uint32_t>("index", arguments.numbers));
  HEARTH_CLIENT_LET(opened, Open(invocation, arguments.name));
  HEARTH_CLIENT_LET(lookups, opened.array.Lookup(opened.version, indices, invocation.call()));
  Answer answer = Listing({indices, lookups.values, lookups.found}, /*show_indices=*/false);
  answer.yes = std::ranges::count(lookups.found, 0) == 0;
  return answer;
}

absl::StatusOr<Answer> ArraySize(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(opened, Open(invocation, arguments.name));
  HEARTH_CLIENT_LET(sizes, opened.array.Size(opened.version, invocation.call()));
  return Count("size", sizes.at(0));
}

absl::StatusOr<Answer> ArrayRange(Invocation& invocation, const Arguments& arguments) {
  const ArrayArguments& asked = arguments.array;
  HEARTH_CLIENT_LET(first, ParseArgumentOr<uint32_t>(0, "index", asked.index));
  HEARTH_CLIENT_LET(last, ParseArgumentOr<uint32_t>(UINT32_MAX, "index", asked.last_index));
  HEARTH_CLIENT_LET(count, ParseArgumentOr<uint64_t>(UINT64_MAX, "count", arguments.count));
  HEARTH_CLIENT_LET(opened, Open(invocation, arguments.name));
  HEARTH_CLIENT_LET(ranges,
                    opened.array.Range(opened.version, first, last, count, invocation.call()));
  return Listing(ranges.at(0));
}

absl::StatusOr<Answer> ArrayNext(Invocation& invocation, const Arguments& arguments) {
  return ShowNeighbor(invocation, arguments, /*next=*/true);
}

absl::StatusOr<Answer> ArrayPrevious(Invocation& invocation, const Arguments& arguments) {
  return ShowNeighbor(invocation, arguments, /*next=*/false);
}

absl::StatusOr<Answer> ArrayFind(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(value, ParseArgument<uint64_t>("value", arguments.array.value));
  HEARTH_CLIENT_LET(opened, Open(invocation, arguments.name));
  HEARTH_CLIENT_LET(found, opened.array.Find(opened.version, {value}, invocation.call()));
  const std::vector<uint32_t>& indices = found.at(0);
  Answer answer{{{"indices", indices}}, "", !indices.empty()};
  for (const uint32_t index : indices) absl::StrAppend(&answer.text, index, "\n");
  return answer;
}

absl::StatusOr<Answer> ArrayDiff(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(before, Open(invocation, arguments.name));
  HEARTH_CLIENT_LET(after, OpenVersion(invocation, before.array.client(), arguments.other_name));
  HEARTH_CLIENT_LET(changes, Differences(before, after, invocation));
  Answer answer = Listing(changes.at(0), /*show_indices=*/true);
  answer.yes = changes.at(0).indices.empty();
  return answer;
}

}  // namespace hearth::cli
