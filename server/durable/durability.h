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
  // Abandons a snapshot, and closes the log. No call to the engine may be in progress.
  ~Durability();

  // Restores every name, and starts the journal. A failure alters nothing in the directory.
  absl::Status Recover();

  // Flushes to disk all that has been logged. Any thread may call it, while programs run.
  absl::Status Sync();

 private:
  struct State;
  explicit Durability(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hearth::server
