#include <hearth/array.h>

#include <algorithm>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/number.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Every lost round is another setter's success, so only a crowd of them can use these up.
constexpr int kMaxSetRounds = 1000;
// Longer programs save round trips, and come nearer to the daemon's limit on instructions.
constexpr size_t kUpdatesPerProgram = 512;

struct Assignment {
  uint32_t index;
  uint64_t value;
};

// A name for the array itself stands for its empty version.
absl::StatusOr<Versions> NamedVersion(Invocation& invocation, const OpenedArray& opened) {
  if (opened.version.empty()) return opened.array.Empty(invocation.call());
  return opened.version;
}

// Revision 0 stands for a name that does not exist yet.
absl::StatusOr<OpenedArray> OpenOrCreate(Invocation& invocation, const Client& client,
                                         const std::string& name) {
  absl::StatusOr<OpenedArray> opened = Array::Open(client, name, invocation.call());
  if (ReasonOf(opened.status()) != Reason::kNameNotFound) return opened;
  HEARTH_CLIENT_LET(array, Array::Create(client, invocation.call()));
  return OpenedArray{array, {}, 0};
}

// No one sees any of the assignments until the name moves. Returns its new revision.
absl::StatusOr<uint64_t> TrySet(Invocation& invocation, const Client& client,
                                const std::string& name, absl::Span<const Assignment> assignments) {
  HEARTH_CLIENT_LET(opened, OpenOrCreate(invocation, client, name));
  HEARTH_CLIENT_LET(version, NamedVersion(invocation, opened));
  for (size_t start = 0; start < assignments.size(); start += kUpdatesPerProgram) {
    const auto chain = assignments.subspan(start, kUpdatesPerProgram);
    Program program;
    ResultRef newest;
    for (const Assignment& each : chain) {
      newest = program.ArrayUpdate(opened.array, program.size() == 0 ? Operand(version) : newest,
                                   each.index, each.value,
                                   &each == &chain.back() ? Delivery::kReturn : Delivery::kDiscard);
    }
    HEARTH_CLIENT_LET(handle, client.Run(program, invocation.call()).One(newest));
    version = Versions::Adopt(opened.array, {handle});
  }
  return version.Bind(
      name, opened.revision == 0 ? Replace::Never() : Replace::IfRevision(opened.revision),
      invocation.call());
}

// Setters that lost together must not come back together.
void BackOff(int round) {
  std::random_device random;
  const unsigned most_micros = 1000U << std::min(round, 6);
  std::this_thread::sleep_for(std::chrono::microseconds(random() % most_micros));
}

}  // namespace

absl::StatusOr<Answer> ArraySet(Invocation& invocation, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.numbers;
  if (words.size() % 2 != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the index \"", words.back(), "\" has no value: give pairs of INDEX and VALUE"));
  }
  std::vector<Assignment> assignments;
  for (size_t i = 0; i < words.size(); i += 2) {
    HEARTH_CLIENT_LET(index, ParseArgument<uint32_t>("index", words[i]));
    HEARTH_CLIENT_LET(value, ParseArgument<uint64_t>("value", words[i + 1]));
    assignments.push_back({index, value});
  }
  HEARTH_CLIENT_LET(client, invocation.Connect());
  for (int round = 0; round < kMaxSetRounds; ++round) {
    const absl::StatusOr<uint64_t> revision =
        TrySet(invocation, client, arguments.name, assignments);
    if (revision.ok()) return Answer{{{"revision", *revision}}, ""};
    const Reason reason = ReasonOf(revision.status());
    if (reason != Reason::kNameConflict && reason != Reason::kNameNotFound)
      return revision.status();
    BackOff(round);
  }
  return absl::AbortedError(absl::StrCat("others moved \"", arguments.name, "\" first ",
                                         kMaxSetRounds, " times in a row, so nothing was set"));
}

absl::StatusOr<Answer> ArrayGet(Invocation& invocation, const Arguments& arguments) {
  std::vector<uint32_t> indices;
  for (const std::string& word : arguments.numbers) {
    HEARTH_CLIENT_LET(index, ParseArgument<uint32_t>("index", word));
    indices.push_back(index);
  }
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(opened, Array::Open(client, arguments.name, invocation.call()));
  HEARTH_CLIENT_LET(version, NamedVersion(invocation, opened));
  HEARTH_CLIENT_LET(lookups, opened.array.Lookup(version, indices, invocation.call()));
  Answer answer{{{"indices", indices}, {"values", Json::array()}}, ""};
  for (size_t i = 0; i < lookups.found.size(); ++i) {
    const bool found = lookups.found[i] != 0;
    answer.json["values"].push_back(found ? Json(lookups.values[i]) : Json());
    absl::StrAppend(&answer.text, found ? FormatNumber(lookups.values[i]) : "absent", "\n");
    answer.yes &= found;
  }
  return answer;
}

}  // namespace hearth::cli
