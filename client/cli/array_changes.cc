// The `array` commands that move or make a name.
#include <hearth/array.h>

#include <algorithm>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/named_version.h"
#include "client/cli/number.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Every lost round is another writer's success, so only a crowd of them can use these up.
constexpr int kMaxWriteRounds = 1000;

struct Change {
  std::vector<uint32_t> indices;
  std::vector<uint64_t> values;
  bool removes = false;
};

// Revision 0 stands for a name that does not exist yet.
absl::StatusOr<OpenedArray> OpenToChange(const Invocation& invocation, const Client& client,
                                         const std::string& name, const Change& change) {
  absl::StatusOr<OpenedArray> opened = OpenVersion(invocation, client, name);
  if (change.removes || ReasonOf(opened.status()) != Reason::kNameNotFound) return opened;
  HEARTH_CLIENT_LET(array, Array::Create(client, invocation.call()));
  HEARTH_CLIENT_LET(empty, array.Empty(invocation.call()));
  return OpenedArray{array, empty, 0};
}

// Writers that lost together must not come back together.
void BackOff(int round) {
  std::random_device random;
  const unsigned most_micros = 1000U << std::min(round, 6);
  std::this_thread::sleep_for(std::chrono::microseconds(random() % most_micros));
}

// No one sees any of the change until the name moves.
absl::StatusOr<Answer> Apply(Invocation& invocation, const std::string& name,
                             const Change& change) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  const uint8_t present = change.removes ? 0 : 1;
  for (int round = 0; round < kMaxWriteRounds; ++round) {
    HEARTH_CLIENT_LET(opened, OpenToChange(invocation, client, name, change));
    HEARTH_CLIENT_LET(version, opened.array.Write(opened.version, change.indices, change.values,
                                                  present, invocation.call()));
    const absl::StatusOr<uint64_t> revision = version.Bind(
        name, opened.revision == 0 ? Replace::Never() : Replace::IfRevision(opened.revision),
        invocation.call());
    if (revision.ok()) return Answer{{{"revision", *revision}}, ""};
    const Reason reason = ReasonOf(revision.status());
    if (reason != Reason::kNameConflict && reason != Reason::kNameNotFound)
      return revision.status();
    BackOff(round);
  }
  return absl::AbortedError(absl::StrCat("others moved \"", name, "\" first ", kMaxWriteRounds,
                                         " times in a row, so nothing was changed"));
}

}  // namespace

absl::StatusOr<Answer> ArraySet(Invocation& invocation, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.numbers;
  if (words.size() % 2 != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the index \"", words.back(), "\" has no value: give pairs of INDEX and VALUE"));
  }
  Change change;
  for (size_t i = 0; i < words.size(); i += 2) {
    HEARTH_CLIENT_LET(index, ParseArgument<uint32_t>("index", words[i]));
    HEARTH_CLIENT_LET(value, ParseArgument<uint64_t>("value", words[i + 1]));
    change.indices.push_back(index);
    change.values.push_back(value);
  }
  return Apply(invocation, arguments.name, change);
}

absl::StatusOr<Answer> ArrayRemove(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(indices, ParseArguments<uint32_t>("index", arguments.numbers));
  return Apply(
      invocation, arguments.name,
      {.indices = indices, .values = std::vector<uint64_t>(indices.size()), .removes = true});
}

absl::StatusOr<Answer> ArrayCopy(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(opened, OpenVersion(invocation, client, arguments.name));
  const absl::StatusOr<uint64_t> revision =
      opened.version.Bind(arguments.other_name, Replace::Never(), invocation.call());
  if (revision.ok()) return Answer{{{"revision", *revision}}, ""};
  if (ReasonOf(revision.status()) != Reason::kNameConflict) return revision.status();
  return absl::InvalidArgumentError(
      absl::StrCat("the name \"", arguments.other_name, "\" is in use: drop it first"));
}

}  // namespace hearth::cli
