// Serves the preloaded library in every process of a program: hooks the functions of each object
// that is loaded, and passes on their calls. Each connection has a thread.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "client/offload/board.h"
#include "client/offload/caller.h"
#include "client/offload/island.h"
#include "client/offload/object_file.h"
#include "client/offload/shared_file.h"

namespace hearth::offload {

// What the broker is for: profiling, or offloading.
class Role {
 public:
  struct Choice {
    std::vector<HookedRoutine> hooks;
    bool reads_float_flags = false;
  };

  virtual ~Role() = default;

  virtual bool is_profiling() const = 0;
  // Called once for each file, and by one thread at a time.
  virtual Choice Choose(ObjectFile& object, Board& board) = 0;
  // Any thread may call these two.
  virtual void NoteUnpatched(uint32_t function, const absl::Status& why) = 0;
  virtual void Serve(const Caller& caller, Board& board) = 0;
  // Makes Serve return soon.
  virtual void Cancel() {}
};

class Broker {
 public:
  // A name for the socket, which no other has.
  static std::string NewName();

  explicit Broker(Role& role) : role_(role) {}
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker() { Stop(); }

  absl::Status Start(const std::string& name);
  // Processes that are still there go on with their original code.
  void Stop();

  // These are for after Stop. Objects are numbered in the order that they were first loaded.
  const Board& board() const { return *reinterpret_cast<const Board*>(board_->data()); }
  uint32_t object_count() const { return objects_.size(); }
  ObjectFile& object(uint32_t number) { return *objects_[number]->file; }

 private:
  struct Object {
    uint32_t number;
    std::unique_ptr<ObjectFile> file;
    Role::Choice choice;
  };
  // A file's device, inode, and time of change.
  using FileKey = std::tuple<uint64_t, uint64_t, int64_t, int64_t>;

  Board& shared_board() { return *reinterpret_cast<Board*>(board_->data()); }
  void Accept();
  void Answer(int socket);
  const Object* Identify(Descriptor file);
  void Attach(Caller& caller);
  absl::Status Patch(const Caller& caller, std::span<const HookedRoutine> hooks);

  Role& role_;
  std::shared_ptr<SharedFile> board_;
  Descriptor listener_;
  // An event that ends the acceptor.
  Descriptor stopping_;
  std::thread acceptor_;

  std::mutex connections_mutex_;
  std::condition_variable connection_ended_;
  std::set<int> connections_;

  std::mutex objects_mutex_;
  std::vector<std::unique_ptr<Object>> objects_;
  std::map<FileKey, const Object*> objects_by_key_;
};

}  // namespace hearth::offload
