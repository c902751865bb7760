// A data directory in the service of an engine.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/durable/options.h"

namespace hearth::server {

class Engine;

class Durability {
 public:
  // Locks the directory, which is made if it is missing. The engine refuses programs from now until
  // Recover has succeeded.
  static absl::StatusOr<std::unique_ptr<Durability>> Open(Engine& engine,
                                                          const DurabilityOptions& options);
  // No call to the engine may be in progress.
  ~Durability();

  // Restores every name, and starts the journal. A failure alters nothing in the directory.
  absl::Status Recover();

  // These two follow a Recover that has succeeded.
  // Flushes to disk all that has been logged. Any thread may call it, while programs run.
  void Sync();
  // Abandons a snapshot, marks the log as whole, and unlocks the directory. From here on the engine
  // may only be asked for its metrics.
  void Close();

 private:
  class State;
  explicit Durability(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hearth::server
