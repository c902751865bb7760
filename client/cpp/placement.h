// Decides how a draft's large columns travel under one lease: in shared memory where there is some,
// or else by way of resident vectors. It edits the draft to say so, and undoes that when it goes.
#pragma once

#include <google/protobuf/arena.h>
#include <hearth/client.h>
#include <hearth/structure.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "client/cpp/call_budget.h"
#include "client/cpp/draft.h"
#include "client/cpp/reply.h"
#include "client/cpp/session.h"

namespace hearth::internal {

class Placement {
 public:
  // False for a draft that can go as it is.
  static bool IsNeeded(const Draft& draft, const ClientOptions& options);

  Placement(const Client& client, Session& session, Lease& lease, Draft& draft)
      : client_(client), session_(session), lease_(lease), draft_(draft) {}
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement();

  // Gives `reply` the room that the results will be in, if they get one.
  absl::Status Arrange(Reply& reply, const CallBudget& budget);
  // Says that the daemon may be using the shared memory for as long as it likes.
  void Spoil() const;
  // Gives up the operands, and fetches the results that were left resident.
  absl::Status Collect(Reply& reply);

 private:
  struct Source {
    v1::Column* column;
    Elements elements;
    const Block* block;  // Null unless it is a Buffer.
    bool in_draft;
  };
  struct Edit {
    v1::Column* column;
    v1::PackedColumn* original;
  };

  // Each of these takes out of `sources` those that it has seen to.
  void ReferToBuffers(std::vector<Source>& sources);
  void CopyToSharedMemory(std::vector<Source>& sources, const CallBudget& budget);
  absl::Status Stage(std::vector<Source>& sources, const CallBudget& budget);
  // `bounds` are on the instructions' results. It zeroes those that get a room.
  void MakeRooms(std::vector<uint64_t>& bounds, const CallBudget& budget);

  template <typename Message>
  Message* New() {
    return google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }
  // Empties the source's column until the draft is restored.
  v1::Column& Vacate(const Source& source);
  void Refer(const Source& source, const Block& block, uint64_t offset);
  void Restore();

  const Client& client_;
  Session& session_;
  Lease& lease_;
  Draft& draft_;

  // For what the draft is lent. Its own arena would grow with every run.
  google::protobuf::Arena arena_;
  std::vector<Edit> edits_;
  std::vector<int> with_room_;
  std::vector<int> paged_;
  std::vector<Structure> staged_;
  std::shared_ptr<const Block> operands_;
  std::shared_ptr<const Block> room_;
};

}  // namespace hearth::internal
