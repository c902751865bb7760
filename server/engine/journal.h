// What the engine asks of a data directory. server/durable answers; with none, nothing here is
// called.
//
// A structure is journalled from its first name to its last. Its changes, and those of its names,
// are logged by whoever has it to themselves, so the log has them in their true order. Records are
// numbered from 1, and 0 stands for none.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "server/engine/execution.h"

namespace hearth::server {

// A record in the making: what one run, instruction or atomic program has changed. One thread uses
// it at a time. Room is reserved before a change, so that nothing can fail after it.
class Draft {
 public:
  // Beyond its columns, no effect with its result takes more room than this.
  static constexpr uint64_t kEffectBytes = 384;

  virtual ~Draft() = default;

  // Makes sure of room for this much beyond what it holds. It does not stop for the waiter.
  virtual absl::Status Reserve(uint64_t bytes, Waiter& waiter) = 0;

  // A call that has changed the queue.
  virtual void AddQueueCall(const std::shared_ptr<Structure>& queue, const Call& call,
                            Waiter& waiter) = 0;
  // Claims whose entries have gone back by themselves.
  virtual void AddLapses(const std::shared_ptr<Structure>& queue,
                         std::span<const uint64_t> claims) = 0;
  // An insert or an erase of at least one row.
  virtual void AddTableCall(const std::shared_ptr<Structure>& table, const Call& call,
                            Waiter& waiter) = 0;
  virtual void AddVectorWrite(const std::shared_ptr<Structure>& vector, uint64_t offset,
                              const Value& values, Waiter& waiter) = 0;
  // It needs no device memory, and does not stop for the waiter.
  virtual absl::Status AddSettings(const std::shared_ptr<Structure>& manager,
                                   const SettingsChange& what, Waiter& waiter) = 0;
  // What a retry is to be told of an instruction whose effect has been added. It does nothing
  // for a loop's instruction if the program has had a result for that or a later one.
  virtual void AddResult(uint32_t instruction, bool packed, std::span<const Value* const> columns,
                         uint64_t claim, Waiter& waiter) = 0;

  // It reserves for itself, and adds all or nothing. The caller holds the locks of the names and
  // their structures, and will wait for no other until the draft has gone.
  virtual absl::Status ChangeNames(std::span<const NameChange> changes, Stopper& stopper) = 0;

  // Logs what it holds, if anything, tells the structures, and returns the record's number.
  virtual uint64_t Commit() = 0;
};

// Any thread may call it.
class Journal {
 public:
  // As Info reports it.
  virtual const char* mode() const = 0;
  virtual void Report(Readings& readings) const = 0;

  // No snapshot begins while a draft that has changed names exists.
  virtual std::unique_ptr<Draft> NewDraft(const Services& services, const Author& author) = 0;
  virtual uint64_t last_record() const = 0;
  // It polls the waiter, but does not stop for it.
  virtual void AwaitDurable(uint64_t record, Waiter& waiter) = 0;

  // The results of a program's first instructions, if an earlier start of the daemon logged any.
  // They end in a failure at the first loop that has changed something.
  virtual std::optional<v1::Results> Recall(const std::string& space,
                                            const v1::Program& program) const = 0;

 protected:
  ~Journal() = default;
};

}  // namespace hearth::server
