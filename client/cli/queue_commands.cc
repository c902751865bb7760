#include <hearth/queue.h>

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/number.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// A further round is needed only if others both create and drop the name during this one.
constexpr int kMaxPushRounds = 100;

struct EntryText {
  std::string key;
  std::string payload;
};

struct NamedQueue {
  Handle handle;  // It goes with the lease.
  std::string key_type;
};

// Calls `use` with a zero of the type that `key_type` names.
template <typename Use>
absl::StatusOr<Answer> WithKeyType(std::string_view key_type, Use use) {
  if (key_type == "u64") return use(uint64_t{});
  if (key_type == "i64") return use(int64_t{});
  if (key_type == "f64") return use(double{});
  if (key_type == "u32") return use(uint32_t{});
  if (key_type == "i32") return use(int32_t{});
  if (key_type == "f32") return use(float{});
  return absl::UnimplementedError("the queue has keys of a type that this version does not know");
}

absl::StatusOr<NamedQueue> OpenQueue(Invocation& invocation, const Client& client,
                                     const std::string& name) {
  Program program;
  const ResultRef opened = program.Open(name).structure;
  const Results results = client.Run(program, invocation.call());
  HEARTH_CLIENT_LET(handle, results.One(opened));
  HEARTH_CLIENT_LET(info, results.Name(opened));
  if (info.kind != StructureKind::kQueue) {
    return absl::InvalidArgumentError(absl::StrCat("\"", name, "\" is not a queue: its kind is ",
                                                   std::string(StructureKindName(info.kind))));
  }
  return NamedQueue{handle, std::string(ElementTypeName(info.element_type))};
}

absl::StatusOr<std::vector<EntryText>> SplitEntries(const std::vector<std::string>& words) {
  std::vector<EntryText> entries;
  for (const std::string& word : words) {
    const size_t colon = word.find(':');
    EntryText entry{word.substr(0, colon),
                    colon == std::string::npos ? "0" : word.substr(colon + 1)};
    if (!IsWrittenAsInteger(entry.key) && !ParseNumber<double>(entry.key)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the key \"", entry.key,
                       "\" is not a number that a queue can hold. An entry is KEY or KEY:PAYLOAD"));
    }
    HEARTH_CLIENT_TRY(ParseArgument<uint64_t>("payload", entry.payload).status());
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::string InferKeyType(std::span<const EntryText> entries) {
  const auto integer = [](const EntryText& entry) { return IsWrittenAsInteger(entry.key); };
  const auto negative = [](const EntryText& entry) { return entry.key.starts_with('-'); };
  if (!std::ranges::all_of(entries, integer)) return "f64";
  return std::ranges::any_of(entries, negative) ? "i64" : "u64";
}

template <QueueKey Key>
absl::Status KeyDoesNotFit(const EntryText& entry) {
  std::string holds = "numbers in its range, and whole ones only if it has them exactly";
  if constexpr (std::integral<Key>) holds = DescribeRange<Key>();
  const std::string better = InferKeyType({&entry, 1});
  const bool possible =
      better == "f64" || ParseNumber<int64_t>(entry.key) || ParseNumber<uint64_t>(entry.key);
  return absl::InvalidArgumentError(absl::StrCat(
      "the key ", entry.key, " does not fit a queue of ",
      std::string(ElementTypeName(kElementTypeOf<Key>)), ", which holds ", holds, ". ",
      possible ? absl::StrCat("Push it to a new queue with --key-type ", better)
               : "To have it rounded, add .0 and push it to a queue with --key-type f64"));
}

template <QueueKey Key>
absl::StatusOr<typename Queue<Key>::Entries> ParseEntries(const std::vector<EntryText>& texts) {
  typename Queue<Key>::Entries entries;
  for (const EntryText& text : texts) {
    const std::optional<Key> key = ParseNumber<Key>(text.key);
    if (!key) return KeyDoesNotFit<Key>(text);
    const auto payload = ParseArgument<typename Queue<Key>::Payload>("payload", text.payload);
    if (!payload.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          payload.status().message(), ". A queue with a 64-bit --key-type has 64-bit payloads"));
    }
    entries.keys.push_back(*key);
    entries.payloads.push_back(*payload);
  }
  return entries;
}

// A new queue gets its name last, so a push that fails leaves none behind.
absl::StatusOr<Answer> TryPush(Invocation& invocation, const Client& client,
                               const Arguments& arguments, const std::vector<EntryText>& texts) {
  const absl::StatusOr<NamedQueue> existing = OpenQueue(invocation, client, arguments.name);
  if (ReasonOf(existing.status()) != Reason::kNameNotFound) HEARTH_CLIENT_TRY(existing.status());
  std::string key_type = arguments.key_type;
  if (key_type.empty()) key_type = existing.ok() ? existing->key_type : InferKeyType(texts);
  if (existing.ok() && existing->key_type != key_type) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", arguments.name, "\" is a queue of ", existing->key_type, ", not ",
                     key_type, ". Leave out --key-type, use another name, or drop this one"));
  }
  return WithKeyType(key_type, [&]<typename Key>(Key) -> absl::StatusOr<Answer> {
    HEARTH_CLIENT_LET(entries, ParseEntries<Key>(texts));
    Program program;
    const StructureRef queue =
        existing.ok() ? StructureRef(existing->handle) : program.QueueCreate(kElementTypeOf<Key>);
    const ResultRef inserted = program.QueueInsert(queue, entries.keys, entries.payloads);
    if (!existing.ok()) program.Bind(arguments.name, queue);
    const Results results = client.Run(program, invocation.call());
    HEARTH_CLIENT_TRY(results.status());
    HEARTH_CLIENT_LET(size, results.One(inserted));
    return Answer{{{"size", size}}, absl::StrCat(size, "\n")};
  });
}

template <QueueKey Key>
Json KeyToJson(Key key) {
  if constexpr (std::floating_point<Key>) {
    if (std::isinf(key)) return FormatNumber(key);  // JSON has no number for it.
    // By way of text, so that the float nearest to 0.1 is still written 0.1.
    if constexpr (std::same_as<Key, float>) return std::stod(FormatNumber(key));
  }
  return key;
}

absl::StatusOr<Answer> ShowLeast(Invocation& invocation, const Arguments& arguments, bool remove) {
  HEARTH_CLIENT_LET(count, ParseArgument<uint64_t>("count", arguments.count));
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(named, OpenQueue(invocation, client, arguments.name));
  return WithKeyType(named.key_type, [&]<typename Key>(Key) -> absl::StatusOr<Answer> {
    const auto queue = Queue<Key>::Adopt(client, named.handle);
    HEARTH_CLIENT_LET(entries, remove ? queue.DeleteMin(count, invocation.call())
                                      : queue.Peek(count, invocation.call()));
    Json keys = Json::array();
    std::string text;
    for (size_t i = 0; i < entries.keys.size(); ++i) {
      keys.push_back(KeyToJson(entries.keys[i]));
      absl::StrAppend(&text, FormatNumber(entries.keys[i]), ":", entries.payloads[i], "\n");
    }
    return Answer{{{"keys", std::move(keys)}, {"payloads", entries.payloads}},
                  std::move(text),
                  count == 0 || !entries.keys.empty()};
  });
}

}  // namespace

absl::StatusOr<Answer> QueuePush(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(entries, SplitEntries(arguments.numbers));
  HEARTH_CLIENT_LET(client, invocation.Connect());
  for (int round = 1;; ++round) {
    absl::StatusOr<Answer> answer = TryPush(invocation, client, arguments, entries);
    if (ReasonOf(answer.status()) != Reason::kNameConflict || round == kMaxPushRounds)
      return answer;
  }
}

absl::StatusOr<Answer> QueuePop(Invocation& invocation, const Arguments& arguments) {
  return ShowLeast(invocation, arguments, /*remove=*/true);
}

absl::StatusOr<Answer> QueuePeek(Invocation& invocation, const Arguments& arguments) {
  return ShowLeast(invocation, arguments, /*remove=*/false);
}

absl::StatusOr<Answer> QueueSize(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  Program program;
  const ResultRef counted = program.QueueSize(arguments.name);
  HEARTH_CLIENT_LET(size, client.Run(program, invocation.call()).One(counted));
  return Answer{{{"size", size}}, absl::StrCat(size, "\n")};
}

}  // namespace hearth::cli
