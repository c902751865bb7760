#include <hearth/queue.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/open_or_create.h"

namespace hearth {
namespace {

std::string Describe(const QueueOptions& options) {
  return absl::StrCat(options.greatest_first ? "a max-queue" : "a min-queue", " with ",
                      options.payload_bytes == 0
                          ? "numbers as payloads"
                          : absl::StrCat(options.payload_bytes, "-byte payloads"));
}

absl::Status FailOptions(std::string_view name, const QueueOptions& found,
                         const std::string& wanted) {
  return internal::FailType(absl::StrCat("\"", absl::Utf8SafeCHexEscape(std::string(name)),
                                         "\" is ", Describe(found), ", not ", wanted));
}

template <typename Key>
DeleteOptions<Operand> AsOperands(const DeleteOptions<Key>& options) {
  return {options.up_to, options.wait, options.until_drained};
}

template <typename Entries>
absl::StatusOr<Entries> ReadEntries(const Results& results, Program::EntryRefs refs) {
  using Key = decltype(Entries::keys)::value_type;
  using Payload = decltype(Entries::payloads)::value_type;
  HEARTH_CLIENT_LET(keys, results.Get<Key>(refs.keys));
  HEARTH_CLIENT_LET(payloads, results.Get<Payload>(refs.payloads));
  return Entries{std::move(keys), std::move(payloads)};
}

template <typename Queue>
absl::StatusOr<typename Queue::Taken> ReadTaken(const Results& results, Program::EntryRefs refs) {
  HEARTH_CLIENT_LET(entries, ReadEntries<typename Queue::Entries>(results, refs));
  HEARTH_CLIENT_LET(drained, results.Drained(refs.keys));
  return typename Queue::Taken{std::move(entries), drained};
}

template <typename Queue>
absl::StatusOr<Queue> OpenAnyOrCreate(const Client& client, std::string_view name,
                                      const QueueOptions& options, const CallOptions& call) {
  return internal::OpenOrCreate(
      name, call, [&](const CallOptions& rest) { return Queue::Open(client, name, rest); },
      [&](const CallOptions& rest) { return Queue::Create(client, options, rest); });
}

}  // namespace

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Create(const Client& client, const CallOptions& call)
    -> absl::StatusOr<Queue> {
  return Create(client, QueueOptions(), call);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Create(const Client& client, const QueueOptions& options,
                               const CallOptions& call) -> absl::StatusOr<Queue> {
  if (kWide != (options.payload_bytes != 0)) {
    return internal::FailArgument(kWide ? "a WideQueue needs payload_bytes, from 1 to 256"
                                        : "only a WideQueue has payload_bytes");
  }
  Program program;
  const ResultRef created = program.QueueCreate(kElementTypeOf<Key>, options);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle, options);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Open(const Client& client, std::string_view name, const CallOptions& call)
    -> absl::StatusOr<Queue> {
  HEARTH_CLIENT_LET(opened, OpenAs(client, name, StructureKind::kQueue, kElementTypeOf<Key>, call));
  const QueueOptions options{opened.info.greatest_first, opened.info.payload_bytes};
  if (kWide == (options.payload_bytes != 0)) return Queue(std::move(opened.structure), options);
  return FailOptions(name, options, kWide ? "one with wide payloads" : "one with numbers");
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::OpenOrCreate(const Client& client, std::string_view name,
                                     const CallOptions& call) -> absl::StatusOr<Queue> {
  return OpenAnyOrCreate<Queue>(client, name, {}, call);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::OpenOrCreate(const Client& client, std::string_view name,
                                     const QueueOptions& options, const CallOptions& call)
    -> absl::StatusOr<Queue> {
  HEARTH_CLIENT_LET(queue, OpenAnyOrCreate<Queue>(client, name, options, call));
  if (queue.options() == options) return queue;
  return FailOptions(name, queue.options(), Describe(options));
}

template <QueueKey Key, bool kWide>
absl::StatusOr<uint64_t> Queue<Key, kWide>::Insert(const Values<Key>& keys,
                                                   const Values<Payload>& payloads,
                                                   const CallOptions& call) const {
  Program program;
  const ResultRef size = program.QueueInsert(*this, keys, payloads);
  return client().Run(program, call).One(size);
}

template <QueueKey Key, bool kWide>
absl::StatusOr<uint64_t> Queue<Key, kWide>::Merge(const Queue& source,
                                                  const CallOptions& call) const {
  Program program;
  const ResultRef size = program.QueueMerge(*this, source);
  return client().Run(program, call).One(size);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::DeleteMin(uint64_t count, const CallOptions& call) const
    -> absl::StatusOr<Entries> {
  Program program;
  const Program::EntryRefs entries = program.QueueDeleteMin(*this, count);
  return ReadEntries<Entries>(client().Run(program, call), entries);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::DeleteMin(uint64_t count, const DeleteOptions<Key>& options,
                                  const CallOptions& call) const -> absl::StatusOr<Taken> {
  Program program;
  const Program::EntryRefs entries = program.QueueDeleteMin(*this, count, AsOperands(options));
  return ReadTaken<Queue>(client().Run(program, call), entries);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Claim(uint64_t count, absl::Duration timeout,
                              const DeleteOptions<Key>& options, const CallOptions& call) const
    -> absl::StatusOr<Claimed> {
  Program program;
  const Program::EntryRefs entries = program.QueueClaim(*this, count, timeout, AsOperands(options));
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(claim, results.Claim(entries.keys));
  // Entries that cannot be fetched go back.
  Claimed claimed(*this, claim);
  HEARTH_CLIENT_LET(taken, ReadTaken<Queue>(results, entries));
  claimed.taken_ = std::move(taken);
  return claimed;
}

template <QueueKey Key, bool kWide>
absl::StatusOr<uint64_t> Queue<Key, kWide>::Discard(Key after, const CallOptions& call) const {
  Program program;
  const ResultRef removed = program.QueueDiscard(*this, after);
  return client().Run(program, call).One(removed);
}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Peek(uint64_t count, const CallOptions& call) const
    -> absl::StatusOr<Entries> {
  Program program;
  const Program::EntryRefs entries = program.QueuePeek(*this, count);
  return ReadEntries<Entries>(client().Run(program, call), entries);
}

template <QueueKey Key, bool kWide>
absl::StatusOr<uint64_t> Queue<Key, kWide>::Size(const CallOptions& call) const {
  Program program;
  const ResultRef size = program.QueueSize(*this).queued;
  return client().Run(program, call).One(size);
}

template <QueueKey Key, bool kWide>
absl::StatusOr<QueueCounts> Queue<Key, kWide>::Counts(const CallOptions& call) const {
  Program program;
  const Program::SizeRefs sizes = program.QueueSize(*this);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(queued, results.One(sizes.queued));
  HEARTH_CLIENT_LET(claimed, results.One(sizes.claimed));
  return QueueCounts{queued, claimed};
}

// The queue is copied, so that what is left behind is an empty claim and safe to use.
template <QueueKey Key, bool kWide>
Queue<Key, kWide>::Claimed::Claimed(Claimed&& other) noexcept
    : queue_(other.queue_),  // NOLINT(performance-move-constructor-init)
      claim_(std::exchange(other.claim_, 0)),
      taken_(std::move(other.taken_)) {}

template <QueueKey Key, bool kWide>
auto Queue<Key, kWide>::Claimed::operator=(Claimed&& other) noexcept -> Claimed& {
  if (this == &other) return *this;
  Abandon();
  queue_ = other.queue_;
  claim_ = std::exchange(other.claim_, 0);
  taken_ = std::move(other.taken_);
  return *this;
}

template <QueueKey Key, bool kWide>
Queue<Key, kWide>::Claimed::~Claimed() {
  Abandon();
}

template <QueueKey Key, bool kWide>
absl::StatusOr<uint64_t> Queue<Key, kWide>::Claimed::Acknowledge(const Values<Key>& keys,
                                                                 const Values<Payload>& payloads,
                                                                 const CallOptions& call) {
  Program program;
  const ResultRef size = program.QueueAcknowledge(queue_, claim_, keys, payloads);
  return RunToEnd(program, call).One(size);
}

template <QueueKey Key, bool kWide>
absl::Status Queue<Key, kWide>::Claimed::Return(const CallOptions& call) {
  Program program;
  program.QueueReturn(queue_, claim_);
  return RunToEnd(program, call).status();
}

template <QueueKey Key, bool kWide>
Results Queue<Key, kWide>::Claimed::RunToEnd(Program& program, const CallOptions& call) {
  Results results = queue_.client().Run(program, call);
  if (results.ok() || ReasonOf(results.status()) == Reason::kClaimLost) claim_ = 0;
  return results;
}

template <QueueKey Key, bool kWide>
void Queue<Key, kWide>::Claimed::Abandon() {
  if (claim_ != 0) queue_.ReleaseLater(StructureKind::kQueue, claim_);
}

template class Queue<uint32_t>;
template class Queue<uint64_t>;
template class Queue<int32_t>;
template class Queue<int64_t>;
template class Queue<float>;
template class Queue<double>;
template class Queue<uint32_t, true>;
template class Queue<uint64_t, true>;
template class Queue<int32_t, true>;
template class Queue<int64_t, true>;
template class Queue<float, true>;
template class Queue<double, true>;

}  // namespace hearth
