// The requests of an instruction's flows, in the order asked, and a table that finds equal ones.
//
// Tasks stay after their flow has ended, until the log is half full, and so serve later flows as a
// cache of results. The table follows the tasks in kTaskRegion.
#pragma once

#include "kernels/bdd/request.h"
#include "kernels/combinators/drain.h"

namespace hearth::kernels::bdd {

inline constexpr uint32_t kUnanswered = UINT32_MAX;

// All zeros until it is appended.
struct alignas(32) Task {
  struct alignas(16) Key : Request {
    // False, unless the task's rule has a use for it.
    Edge fourth;
  };
  enum class State : uint16_t { kNew, kExpanded, kDuplicate };
  struct alignas(16) Links {
    // The cofactors, as edges or promises. A duplicate's `low` is the number of an equal task.
    Edge low;
    Edge high;
    Edge answer;
    uint16_t level;
    State state;
  };

  Key key;
  Links links;
};

// All zeros when an instruction begins, and after a collection.
struct TaskLog {
  // In a Once: drops the tasks from `floor` on.
  HEARTH_FN void Forget() {
    capacity = floor;
    list = {.finished = floor, .appended = floor, .begin = floor, .done = floor, .size = floor};
  }

  Worklist list;
  // The tasks before this are an outer flow's, and are not in the table.
  uint32_t floor;
  uint32_t capacity;
  // What `capacity - floor` was last made: a power of two.
  uint32_t span;
  // While it grows: the span to come, and whether that has been cleared.
  uint32_t next_span;
  bool cleared;
  bool tallies_cleared;
};

class Tasks {
 public:
  HEARTH_FN Tasks(Frame frame, uint32_t floor, uint32_t span)
      : tasks_(frame.region<Task>(kTaskRegion)),
        slots_(
            frame.region<uint32_t>(kTaskRegion)
                .Slice((Index{floor} + span) * (sizeof(Task) / sizeof(uint32_t)), 2 * Index{span})),
        floor_(floor),
        mask_(2 * span - 1) {}
  HEARTH_FN Tasks(Frame frame, const TaskLog& log) : Tasks(frame, log.floor, log.span) {}

  HEARTH_FN Task& operator[](uint32_t task) const { return tasks_[task]; }

  // The task that stands for all with this one's request. An entry of the table is one more than a
  // task's distance from the floor, with bits of the hash above it.
  HEARTH_FN uint32_t Leader(uint32_t task, const Task::Key& key) const {
    const uint64_t hash = Hash(key.f.bits, key.g.bits, key.h.bits + 0x9e3779b9 * key.fourth.bits);
    const uint32_t entry = (static_cast<uint32_t>(hash) & ~mask_) | (task - floor_ + 1);
    for (auto slot = static_cast<uint32_t>(hash >> 32);; ++slot) {
      const uint32_t found = CompareAndSwap(slots_[slot & mask_], 0, entry);
      if (found == 0) return task;
      if ((found ^ entry) > mask_) continue;
      // If the other's request is not yet seen here, the work is done twice, to the same end.
      const uint32_t other = floor_ + (found & mask_) - 1;
      const Task::Key theirs = LoadWhole(tasks_[other].key);
      if (theirs == key && theirs.fourth == key.fourth) return other;
    }
  }

 private:
  Span<Task> tasks_;
  Span<uint32_t> slots_;
  uint32_t floor_;
  uint32_t mask_;
};

HEARTH_OUTLINED_FN Step GrowLog(Team team, Frame frame, TaskLog& log, Index more, Index guess);

// Done when the log has room for `more` tasks. `guess` is how many the flow may come to.
HEARTH_FN inline Step ReserveTasks(Team team, Frame frame, TaskLog& log, Index more, Index guess) {
  if (log.capacity != log.floor && log.list.size + more <= log.capacity) return Step::kDone;
  return GrowLog(team, frame, log, more, guess);
}

}  // namespace hearth::kernels::bdd
