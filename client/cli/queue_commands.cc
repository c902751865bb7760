// The `queue` commands that work on a queue that exists.
#include <hearth/queue.h>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/named_queue.h"
#include "client/cli/number.h"
#include "client/cli/wide_payload.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Calls `use` with the named queue, as the Queue of its types.
template <typename Use>
absl::StatusOr<Answer> WithQueue(Invocation& invocation, const std::string& name, Use use) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(named, OpenQueue(invocation, client, name));
  return WithTypes(named.type, [&]<typename Key, bool kWide>() -> absl::StatusOr<Answer> {
    return use(Queue<Key, kWide>::Adopt(client, named.handle, named.type.options));
  });
}

template <QueueKey Key>
absl::StatusOr<Key> ParseBound(const std::string& text) {
  if (const std::optional<Key> key = ParseNumber<Key>(text)) return *key;
  return absl::InvalidArgumentError(
      absl::StrCat("the key \"", text, "\" does not fit a queue of ",
                   std::string(ElementTypeName(kElementTypeOf<Key>))));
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

// The columns of an answer that lists entries.
struct Listing {
  void AddPayload(uint64_t number) {
    payloads.push_back(number);
    absl::StrAppend(&text, ":", number, "\n");
  }
  void AddPayload(absl::string_view bytes) {
    payloads.push_back(HexOfPayload(bytes));
    absl::StrAppend(&text, ":", WordOfPayload(bytes), "\n");
  }
  Answer ToAnswer(uint64_t wanted) && {
    const bool yes = wanted == 0 || !keys.empty();
    return {{{"keys", std::move(keys)}, {"payloads", std::move(payloads)}}, std::move(text), yes};
  }

  Json keys = Json::array();
  Json payloads = Json::array();
  std::string text;
};

template <QueueKey Key, bool kWide>
Listing ListEntries(const Queue<Key, kWide>& queue,
                    const typename Queue<Key, kWide>::Entries& entries) {
  Listing listing;
  for (size_t i = 0; i < entries.keys.size(); ++i) {
    listing.keys.push_back(KeyToJson(entries.keys[i]));
    listing.text += FormatNumber(entries.keys[i]);
    if constexpr (kWide) {
      const size_t width = queue.options().payload_bytes;
      listing.AddPayload(
          absl::string_view(reinterpret_cast<const char*>(&entries.payloads[i * width]), width));
    } else {
      listing.AddPayload(entries.payloads[i]);
    }
  }
  return listing;
}

}  // namespace

absl::StatusOr<Answer> QueuePop(Invocation& invocation, const Arguments& arguments) {
  const QueueArguments& asked = arguments.queue;
  HEARTH_CLIENT_LET(count, ParseArgumentOr<uint64_t>(1, "count", arguments.count));
  HEARTH_CLIENT_LET(wait, asked.wait ? ParseTime("--wait", *asked.wait) : absl::ZeroDuration());
  const auto pop =
      [&]<typename Key, bool kWide>(const Queue<Key, kWide>& queue) -> absl::StatusOr<Answer> {
    DeleteOptions<Key> options{.wait = wait};
    if (asked.key) {
      HEARTH_CLIENT_LET(bound, ParseBound<Key>(*asked.key));
      options.up_to = bound;
    }
    HEARTH_CLIENT_LET(taken, queue.DeleteMin(count, options, invocation.call()));
    return ListEntries(queue, taken).ToAnswer(count);
  };
  return WithQueue(invocation, arguments.name, pop);
}

absl::StatusOr<Answer> QueuePeek(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(count, ParseArgumentOr<uint64_t>(1, "count", arguments.count));
  return WithQueue(invocation, arguments.name, [&](const auto& queue) -> absl::StatusOr<Answer> {
    HEARTH_CLIENT_LET(entries, queue.Peek(count, invocation.call()));
    return ListEntries(queue, entries).ToAnswer(count);
  });
}

absl::StatusOr<Answer> QueueSize(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  Program program;
  const Program::SizeRefs sizes = program.QueueSize(arguments.name);
  const Results results = client.Run(program, invocation.call());
  HEARTH_CLIENT_LET(queued, results.One(sizes.queued));
  HEARTH_CLIENT_LET(claimed, results.One(sizes.claimed));
  Answer answer = Count("size", queued);
  answer.json["claimed"] = claimed;
  return answer;
}

absl::StatusOr<Answer> QueueDiscard(Invocation& invocation, const Arguments& arguments) {
  const auto discard =
      [&]<typename Key, bool kWide>(const Queue<Key, kWide>& queue) -> absl::StatusOr<Answer> {
    HEARTH_CLIENT_LET(bound, ParseBound<Key>(arguments.queue.key.value_or("")));
    HEARTH_CLIENT_LET(removed, queue.Discard(bound, invocation.call()));
    return Count("removed", removed);
  };
  return WithQueue(invocation, arguments.name, discard);
}

absl::StatusOr<Answer> QueueMerge(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  Program program;
  const ResultRef merged = program.QueueMerge(arguments.name, arguments.other_name);
  HEARTH_CLIENT_LET(size, client.Run(program, invocation.call()).One(merged));
  return Count("size", size);
}

}  // namespace hearth::cli
