// A connection to a daemon, and the lease that owns the handles made through it.
// Every method may be called from any thread, and blocks only that thread.
#pragma once

#include <hearth/activity.h>
#include <hearth/buffer.h>
#include <hearth/name.h>
#include <hearth/options.h>
#include <hearth/program.h>
#include <hearth/results.h>
#include <hearth/status.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hearth {
namespace v1 {
class Program;
class Results;
}  // namespace v1
namespace internal {
class Session;
struct SingleLookup;
}  // namespace internal

struct ServerInfo {
  std::string version;
  std::string boot_id;  // Differs at every start of the daemon.
  std::string backend;  // "cuda" or "cpu".
  std::string backend_detail;
  std::vector<std::string> instructions;
  std::map<std::string, uint64_t> limits;
  uint64_t memory_bytes = 0;
  uint64_t memory_used_bytes = 0;
  std::string durability;  // "none" for a cache, or else "always" or "everysec".
  // Those that the namespace has, of "memory", "handles", "queued" and "buffers".
  std::map<std::string, uint64_t> quotas;
};

// Copies share the connection. The lease is renewed in the background, and closed when the last
// copy goes; each structure object holds one. If the lease is lost all the same, as when the daemon
// restarts, the client opens another: names still work, and every older handle is stale.
//
// gRPC does not survive fork(). In the child of a process that has connected, every call fails at
// once and says so, and destructors leave the parent's lease alone.
class Client {
 public:
  // Takes the next piece of a file.
  using Sink = std::function<absl::Status(std::string_view piece)>;
  // Gives the next piece of a file, which is empty only at its end.
  using Source = std::function<absl::StatusOr<std::string>()>;

  static absl::StatusOr<Client> Connect(const ClientOptions& options = {});

  // Runs a program once, even if it has to be sent again over a new connection. Large operands are
  // staged and large results fetched in pages. The program is left as it was, and can run again.
  Results Run(Program& program, const CallOptions& call = {}) const;
  // Sends a program, which it takes over, and does not wait for the reply. Programs that are in
  // flight together may run in any order. Past 128 of them, one may be sent only by its Wait.
  PendingResults Start(Program program, const CallOptions& call = {}) const;

  // Room for an operand that need not be copied. Its values are unspecified until written.
  template <Element T>
  absl::StatusOr<Buffer<T>> NewBuffer(size_t length) const;

  // Runs a program as it stands, but for its lease, sequence numbers and timeout, which are
  // set here. A failed instruction is in the reply: the status says only that there is no reply.
  absl::StatusOr<v1::Results> RunRaw(v1::Program program, const CallOptions& call = {}) const;

  absl::StatusOr<ServerInfo> Info() const;
  // The namespace's names that start with `prefix`, in byte order.
  absl::StatusOr<std::vector<NameInfo>> List(std::string_view prefix = "") const;
  // Removes a name. Objects that were opened through it stay valid.
  absl::Status Drop(std::string_view name, const CallOptions& call = {}) const;

  // Each namespace that the token may read, in byte order.
  absl::StatusOr<std::vector<NamespaceActivity>> Activity() const;
  // Stops a job of this namespace, as Activity lists it.
  absl::Status CancelJob(uint64_t id) const;

  // Copies the namespace's named structures to a file. An error of the sink's or the source's stops
  // the call and is returned as it is. Neither call is retried.
  absl::Status Save(const Sink& sink, const CallOptions& call = {}) const;
  // Adds all of such a file's names to the namespace, or none, and returns how many. Unless
  // `overwrite` is set, a name that exists is a conflict.
  absl::StatusOr<uint64_t> Load(const Source& source, bool overwrite = false,
                                const CallOptions& call = {}) const;

  // Destructors only queue their handles, which the daemon gets within milliseconds. This waits
  // until it has released all that were queued before.
  absl::Status FlushReleases(const CallOptions& call = {}) const;

  // Ends the lease now, for every copy: its programs are cancelled and its handles released.
  void Close() const;

  // With what the environment supplied filled in.
  const ClientOptions& options() const;

 private:
  friend class internal::Call;
  friend struct internal::SingleLookup;
  friend class Members;
  friend class Structure;

  explicit Client(std::shared_ptr<internal::Session> session) : session_(std::move(session)) {}

  std::shared_ptr<internal::Session> session_;
};

}  // namespace hearth
