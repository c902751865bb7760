// Keeps the programs of one stream in the order sent, where they name a structure by the same
// handle or name. Any of the stream's threads may call it.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "hearth/v1/program.pb.h"
#include "server/device/waiter.h"

namespace hearth::server {

class ProgramOrder {
 private:
  struct Entry {
    const v1::Program* program;
    // Hashes of its handles and names, found only if it ever overlaps another.
    std::optional<absl::flat_hash_set<size_t>> keys;
  };

 public:
  // A program's place, from its arrival until this is destroyed.
  class Place {
   public:
    Place(ProgramOrder& order, const v1::Program& program);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

    // False if the waiter stopped first.
    bool AwaitTurn(Waiter& waiter);

   private:
    ProgramOrder& order_;
    std::list<Entry>::iterator entry_;
  };

 private:
  static bool Overlap(Entry& a, Entry& b);

  std::mutex mutex_;
  std::condition_variable left_;
  std::list<Entry> entries_;
};

}  // namespace hearth::server
