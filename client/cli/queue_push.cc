// `queue push`, which checks entries against a queue's types, or chooses those for a new one.
#include <hearth/queue.h>

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/named_queue.h"
#include "client/cli/number.h"
#include "client/cli/wide_payload.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// A further round is needed only if others both create and drop the name during this one.
constexpr int kMaxPushRounds = 100;

struct EntryText {
  std::string key;
  std::optional<std::string> payload;
};

absl::StatusOr<std::vector<EntryText>> SplitEntries(const std::vector<std::string>& words) {
  std::vector<EntryText> entries;
  for (const std::string& word : words) {
    const size_t colon = word.find(':');
    EntryText entry{.key = word.substr(0, colon)};
    if (colon != std::string::npos) entry.payload = word.substr(colon + 1);
    if (!IsWrittenAsInteger(entry.key) && !ParseNumber<double>(entry.key)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the key \"", entry.key,
                       "\" is not a number that a queue can hold. An entry is KEY or KEY:PAYLOAD"));
    }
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
absl::Status AppendPayload(const EntryText& text, uint32_t /*width*/,
                           std::vector<typename Queue<Key>::Payload>& payloads) {
  const auto payload = ParseArgumentOr<typename Queue<Key>::Payload>(0, "payload", text.payload);
  if (!payload.ok()) {
    const bool fits_64_bits = ParseArgumentOr<uint64_t>(0, "payload", text.payload).ok();
    return absl::InvalidArgumentError(absl::StrCat(
        payload.status().message(), fits_64_bits
                                        ? ". A queue with a 64-bit --key-type has 64-bit payloads"
                                        : ". A queue with --payload-bytes takes text"));
  }
  payloads.push_back(*payload);
  return absl::OkStatus();
}

template <QueueKey Key>
absl::Status AppendPayload(const EntryText& text, uint32_t width, std::vector<uint8_t>& payloads) {
  HEARTH_CLIENT_LET(bytes, ParseWidePayload(text.payload.value_or(""), width));
  payloads.insert(payloads.end(), bytes.begin(), bytes.end());
  return absl::OkStatus();
}

// What the flags ask of a new queue. One that exists must have all that they name.
absl::StatusOr<QueueType> ChooseType(const Arguments& arguments,
                                     const std::vector<EntryText>& texts,
                                     const QueueType* existing) {
  const QueueArguments& asked = arguments.queue;
  QueueType type = existing != nullptr ? *existing : QueueType{.key = InferKeyType(texts)};
  if (!asked.key_type.empty()) type.key = asked.key_type;
  type.options.greatest_first |= asked.greatest_first;
  if (asked.payload_bytes) {
    const uint32_t width = ParseNumber<uint32_t>(*asked.payload_bytes).value_or(0);
    if (width == 0 || width > QueueRef::kMaxPayloadBytes) {
      return absl::InvalidArgumentError(absl::StrCat("--payload-bytes takes 1 to ",
                                                     QueueRef::kMaxPayloadBytes, ", not \"",
                                                     *asked.payload_bytes, "\""));
    }
    type.options.payload_bytes = width;
  }
  if (existing == nullptr || type == *existing) return type;
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", arguments.name, "\" is a ", existing->Describe(), ", not a ", type.Describe(),
      ". Leave out the flags for a new queue, use another name, or drop this one"));
}

// A new queue gets its name last, so a push that fails leaves none behind.
absl::StatusOr<Answer> TryPush(Invocation& invocation, const Client& client,
                               const Arguments& arguments, const std::vector<EntryText>& texts) {
  const absl::StatusOr<NamedQueue> existing = OpenQueue(invocation, client, arguments.name);
  if (ReasonOf(existing.status()) != Reason::kNameNotFound) HEARTH_CLIENT_TRY(existing.status());
  HEARTH_CLIENT_LET(type, ChooseType(arguments, texts, existing.ok() ? &existing->type : nullptr));
  return WithTypes(type, [&]<typename Key, bool kWide>() -> absl::StatusOr<Answer> {
    typename Queue<Key, kWide>::Entries entries;
    for (const EntryText& text : texts) {
      const std::optional<Key> key = ParseNumber<Key>(text.key);
      if (!key) return KeyDoesNotFit<Key>(text);
      entries.keys.push_back(*key);
      HEARTH_CLIENT_TRY(AppendPayload<Key>(text, type.options.payload_bytes, entries.payloads));
    }
    Program program;
    const StructureRef queue = existing.ok()
                                   ? StructureRef(existing->handle)
                                   : program.QueueCreate(kElementTypeOf<Key>, type.options);
    const ResultRef inserted = program.QueueInsert(queue, entries.keys, entries.payloads);
    if (!existing.ok()) program.Bind(arguments.name, queue);
    const Results results = client.Run(program, invocation.call());
    HEARTH_CLIENT_TRY(results.status());
    HEARTH_CLIENT_LET(size, results.One(inserted));
    return Count("size", size);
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

}  // namespace hearth::cli
