#include "tests/linearizability/checker.h"

#include <algorithm>
#include <set>
#include <sstream>

namespace hearth::linearizability {
namespace {

// The sequential queue.
class Model {
 public:
  // Whether the queue would give the recorded answer now.
  bool Allows(const Operation& operation) const {
    switch (operation.kind) {
      case Kind::kInsert:
      case Kind::kAcknowledge:
        return operation.queued == queued_.size() + operation.given.size();
      case Kind::kDelete:
      case Kind::kPeek:
        return operation.taken == Least(operation);
      case Kind::kClaim:
        return operation.taken == Least(operation) &&
               operation.drained == (queued_.empty() && claimed_ == 0);
      case Kind::kSize:
        return operation.queued == queued_.size() && operation.claimed == claimed_;
      case Kind::kReturn:
        return true;
    }
    return false;
  }

  void Do(const Operation& operation) {
    if (operation.kind != Kind::kPeek) Exchange(operation.taken, operation.given);
    claimed_ += NewlyClaimed(operation);
  }
  void Undo(const Operation& operation) {
    if (operation.kind != Kind::kPeek) Exchange(operation.given, operation.taken);
    claimed_ -= NewlyClaimed(operation);
  }

 private:
  static int64_t NewlyClaimed(const Operation& operation) {
    if (operation.kind == Kind::kClaim) return std::ssize(operation.taken);
    const bool ends = operation.kind == Kind::kAcknowledge || operation.kind == Kind::kReturn;
    return ends ? -static_cast<int64_t>(operation.count) : 0;
  }

  std::vector<Entry> Least(const Operation& operation) const {
    std::vector<Entry> least;
    for (const Entry& entry : queued_) {
      if (least.size() == operation.count || entry.first > operation.up_to) break;
      least.push_back(entry);
    }
    return least;
  }

  void Exchange(const std::vector<Entry>& out, const std::vector<Entry>& in) {
    for (const Entry& entry : out) queued_.erase(queued_.find(entry));
    queued_.insert(in.begin(), in.end());
  }

  std::multiset<Entry> queued_;
  uint64_t claimed_ = 0;
};

// How many of each session's operations are done. Each one records the entries that it moved, so
// this decides the model's state, whatever the order in which they were done.
using Cut = std::vector<size_t>;

// Whether the session has a next operation, and none that is left returned before that was called.
bool MayGoNext(const History& history, const Cut& cut, size_t session) {
  if (cut[session] == history[session].size()) return false;
  const int64_t called = history[session][cut[session]].called;
  for (size_t other = 0; other < history.size(); ++other) {
    if (cut[other] < history[other].size() && history[other][cut[other]].returned < called) {
      return false;
    }
  }
  return true;
}

std::string DescribeStuck(const History& history, const Cut& cut) {
  std::ostringstream text;
  text << "none of these can come next:";
  for (size_t session = 0; session < history.size(); ++session) {
    if (!MayGoNext(history, cut, session)) continue;
    text << "\nsession " << session << ", operation " << cut[session] << ": "
         << history[session][cut[session]];
  }
  return text.str();
}

}  // namespace

std::optional<std::string> FindViolation(const History& history) {
  size_t total = 0;
  for (const Session& session : history) total += session.size();

  Model model;
  Cut cut(history.size());
  std::set<Cut> tried;
  std::vector<size_t> order;  // The session of each operation that is done.
  std::pair<size_t, Cut> furthest = {0, cut};
  for (size_t session = 0; order.size() < total;) {
    if (session == history.size()) {
      if (order.empty()) return DescribeStuck(history, furthest.second);
      session = order.back();
      order.pop_back();
      model.Undo(history[session][--cut[session]]);
    } else if (MayGoNext(history, cut, session) && model.Allows(history[session][cut[session]])) {
      model.Do(history[session][cut[session]++]);
      order.push_back(session);
      if (order.size() > furthest.first) furthest = {order.size(), cut};
      // A cut that has been tried led nowhere, so there is nothing to try from it.
      session = tried.insert(cut).second ? 0 : history.size();
      continue;
    }
    ++session;
  }
  return std::nullopt;
}

}  // namespace hearth::linearizability
