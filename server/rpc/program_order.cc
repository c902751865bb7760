#include "server/rpc/program_order.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "server/engine/references.h"

namespace hearth::server {
namespace {

absl::flat_hash_set<size_t> KeysOf(const v1::Program& program) {
  const References references = ReferencesOf(program);
  absl::flat_hash_set<size_t> keys(references.handles.begin(), references.handles.end());
  for (const std::string* name : references.names) keys.insert(absl::HashOf(*name));
  return keys;
}

}  // namespace

ProgramOrder::Place::Place(ProgramOrder& order, const v1::Program& program) : order_(order) {
  const std::lock_guard lock(order_.mutex_);
  entry_ = order_.entries_.insert(order_.entries_.end(), {&program});
}

ProgramOrder::Place::~Place() {
  const std::lock_guard lock(order_.mutex_);
  order_.entries_.erase(entry_);
  order_.left_.notify_all();
}

bool ProgramOrder::Place::AwaitTurn(Waiter& waiter) {
  std::unique_lock lock(order_.mutex_);
  return Await(lock, order_.left_, waiter, [&] {
    return std::none_of(order_.entries_.begin(), entry_,
                        [&](Entry& earlier) { return Overlap(earlier, *entry_); });
  });
}

bool ProgramOrder::Overlap(Entry& a, Entry& b) {
  for (Entry* entry : {&a, &b}) {
    if (!entry->keys) entry->keys = KeysOf(*entry->program);
  }
  const bool a_is_smaller = a.keys->size() < b.keys->size();
  return std::ranges::any_of(a_is_smaller ? *a.keys : *b.keys, [&](size_t key) {
    return (a_is_smaller ? b.keys : a.keys)->contains(key);
  });
}

}  // namespace hearth::server
