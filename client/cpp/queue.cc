#include <hearth/queue.h>

#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"

namespace hearth {
namespace {

// A further round is needed only if others both create and drop the name during this one.
constexpr int kMaxOpenRounds = 100;

template <QueueKey Key>
absl::StatusOr<typename Queue<Key>::Entries> ReadEntries(const Results& results,
                                                         Program::EntryRefs entries) {
  HEARTH_CLIENT_LET(keys, results.Get<Key>(entries.keys));
  HEARTH_CLIENT_LET(payloads, results.Get<typename Queue<Key>::Payload>(entries.payloads));
  return typename Queue<Key>::Entries{std::move(keys), std::move(payloads)};
}

}  // namespace

template <QueueKey Key>
absl::StatusOr<Queue<Key>> Queue<Key>::Create(const Client& client, const CallOptions& call) {
  Program program;
  const ResultRef created = program.QueueCreate(kElementTypeOf<Key>);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle);
}

template <QueueKey Key>
absl::StatusOr<Queue<Key>> Queue<Key>::Open(const Client& client, std::string_view name,
                                            const CallOptions& call) {
  HEARTH_CLIENT_LET(opened, OpenAs(client, name, StructureKind::kQueue, kElementTypeOf<Key>, call));
  return Queue(std::move(opened.structure));
}

template <QueueKey Key>
absl::StatusOr<Queue<Key>> Queue<Key>::OpenOrCreate(const Client& client, std::string_view name,
                                                    const CallOptions& call) {
  const internal::CallBudget budget(call);
  for (int round = 1;; ++round) {
    absl::StatusOr<Queue> opened = Open(client, name, budget.rest());
    if (ReasonOf(opened.status()) != Reason::kNameNotFound) return opened;
    HEARTH_CLIENT_LET(created, Create(client, budget.rest()));
    absl::Status bound = created.Bind(name, Replace::Never(), budget.rest()).status();
    if (bound.ok()) return created;
    if (ReasonOf(bound) != Reason::kNameConflict || round == kMaxOpenRounds) return bound;
  }
}

template <QueueKey Key>
absl::StatusOr<uint64_t> Queue<Key>::Insert(const Values<Key>& keys,
                                            const Values<Payload>& payloads,
                                            const CallOptions& call) const {
  Program program;
  const ResultRef size = program.QueueInsert(*this, keys, payloads);
  return client().Run(program, call).One(size);
}

template <QueueKey Key>
auto Queue<Key>::DeleteMin(uint64_t count, const CallOptions& call) const
    -> absl::StatusOr<Entries> {
  Program program;
  const Program::EntryRefs entries = program.QueueDeleteMin(*this, count);
  return ReadEntries<Key>(client().Run(program, call), entries);
}

template <QueueKey Key>
auto Queue<Key>::Peek(uint64_t count, const CallOptions& call) const -> absl::StatusOr<Entries> {
  Program program;
  const Program::EntryRefs entries = program.QueuePeek(*this, count);
  return ReadEntries<Key>(client().Run(program, call), entries);
}

template <QueueKey Key>
absl::StatusOr<uint64_t> Queue<Key>::Size(const CallOptions& call) const {
  Program program;
  const ResultRef size = program.QueueSize(*this);
  return client().Run(program, call).One(size);
}

template class Queue<uint32_t>;
template class Queue<uint64_t>;
template class Queue<int32_t>;
template class Queue<int64_t>;
template class Queue<float>;
template class Queue<double>;

}  // namespace hearth
