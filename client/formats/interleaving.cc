#include "client/formats/interleaving.h"

#include <algorithm>
#include <list>
#include <optional>
#include <queue>
#include <utility>

namespace hearth::formats {
namespace {

class Interleaver {
 public:
  Interleaver(const FaninTable& fanins, uint32_t variable_count, const Walks& walks)
      : fanins_(fanins), variable_count_(variable_count), walks_(walks), nodes_(fanins.size()) {}

  std::vector<uint32_t> Order() {
    for (const uint32_t root : walks_.roots) {
      due_.push(root);
      for (; !due_.empty(); due_.pop()) Walk(due_.front());
    }
    std::vector<uint32_t> order(order_.begin(), order_.end());
    for (uint32_t variable = 0; variable < variable_count_; ++variable) {
      if (nodes_[variable + 1].walk == 0) order.push_back(variable);
    }
    return order;
  }

 private:
  using Place = std::list<uint32_t>::iterator;

  struct Node {
    uint32_t walk = 0;  // The latest to reach it, counting from 1.
    bool placed = false;
    // If it is placed: where its own walk began and ended, which stands for walking it again.
    Place first;
    Place last;
  };

  struct Task {
    uint32_t node;
    bool leaving;
  };

  void Walk(uint32_t root) {
    ++walk_;
    anchored_ = false;
    tasks_.push_back({root, false});
    while (!tasks_.empty()) {
      const Task task = tasks_.back();
      tasks_.pop_back();
      task.leaving ? Leave(task.node) : Enter(task.node);
    }
    order_.splice(order_.end(), loose_);
  }

  void Enter(uint32_t id) {
    Node& node = nodes_[id];
    const uint32_t earlier = std::exchange(node.walk, walk_);
    if (earlier == walk_) return;
    if (earlier != 0) {
      if (!node.placed || walks_.hubs[id] != 0) return;
      order_.splice(node.first, loose_);
      anchored_ = true;
      cursor_ = node.last;
    } else if (id >= 1 && id <= variable_count_) {
      cursor_ = anchored_ ? order_.insert(std::next(cursor_), id - 1)
                          : loose_.insert(loose_.end(), id - 1);
      node = {walk_, true, cursor_, cursor_};
      if (walks_.sequels[id - 1] != 0) due_.push(walks_.sequels[id - 1]);
    } else {
      tasks_.push_back({id, true});
      const absl::Span<const Signal> fanins = fanins_[id];
      for (size_t i = fanins.size(); i-- > 0;) tasks_.push_back({NodeOf(fanins[i]), false});
      const auto key = [&](const Task& task) { return walks_.keys[task.node]; };
      const absl::Span<Task> added = absl::MakeSpan(tasks_).last(fanins.size());
      if (!std::ranges::is_sorted(added, std::greater(), key)) {
        std::ranges::stable_sort(added, std::greater(), key);
      }
    }
  }

  void Leave(uint32_t id) {
    std::optional<uint32_t> first;
    for (const Signal fanin : fanins_[id]) {
      const uint32_t source = NodeOf(fanin);
      if (!nodes_[source].placed || walks_.hubs[source] != 0) continue;
      if (!first || walks_.keys[source] < walks_.keys[*first]) first = source;
    }
    if (!first) return;
    const bool moved = anchored_ || !loose_.empty();
    nodes_[id] = {walk_, true, nodes_[*first].first, moved ? cursor_ : nodes_[*first].last};
  }

  const FaninTable& fanins_;
  const uint32_t variable_count_;
  const Walks& walks_;
  std::vector<Node> nodes_;
  std::queue<uint32_t> due_;
  std::vector<Task> tasks_;
  std::list<uint32_t> order_;
  uint32_t walk_ = 0;
  // A walk keeps its variables in `loose_` until it meets a node of an earlier one, and from then
  // on puts them after `cursor_`.
  bool anchored_ = false;
  std::list<uint32_t> loose_;
  Place cursor_;
};

}  // namespace

std::vector<uint32_t> Interleave(const FaninTable& fanins, uint32_t variable_count,
                                 const Walks& walks) {
  return Interleaver(fanins, variable_count, walks).Order();
}

}  // namespace hearth::formats
