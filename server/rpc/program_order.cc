#include "server/rpc/program_order.h"

#include <algorithm>
#include <vector>

#include "absl/hash/hash.h"
#include "server/engine/value.h"

namespace hearth::server {
namespace {

using google::protobuf::FieldDescriptor;

// Goes by reflection, so that a new instruction needs nothing here.
void GatherKeys(const google::protobuf::Message& message, absl::flat_hash_set<size_t>& keys) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (const auto* release = google::protobuf::DynamicCastToGenerated<v1::Release>(&message)) {
    const absl::StatusOr<Value> handles = ReadLiteral(release->handles(), kU64);
    for (uint64_t row = 0; handles.ok() && row < handles->length; ++row) {
      keys.insert(handles->number(row));
    }
  }
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->is_repeated()) continue;
    if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
      GatherKeys(reflection.GetMessage(message, field), keys);
    } else if (field->type() == FieldDescriptor::TYPE_UINT64 && field->name() == "handle") {
      keys.insert(reflection.GetUInt64(message, field));
    } else if (field->type() == FieldDescriptor::TYPE_STRING && field->name() == "name") {
      keys.insert(absl::HashOf(reflection.GetString(message, field)));
    }
  }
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
    if (entry->keys) continue;
    entry->keys.emplace();
    for (const auto& instruction : entry->program->instructions())
      GatherKeys(instruction, *entry->keys);
  }
  const bool a_is_smaller = a.keys->size() < b.keys->size();
  return std::ranges::any_of(a_is_smaller ? *a.keys : *b.keys, [&](size_t key) {
    return (a_is_smaller ? b.keys : a.keys)->contains(key);
  });
}

}  // namespace hearth::server
