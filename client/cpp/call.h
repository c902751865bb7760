// A program from the caller's hands to its results. If a lost lease, a broken connection or queued
// releases made it fail with no effect, it is run afresh. One thread at a time may use it.
#pragma once

#include <hearth/client.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "client/cpp/call_budget.h"
#include "client/cpp/draft.h"
#include "client/cpp/exchange.h"
#include "client/cpp/placement.h"
#include "client/cpp/reply.h"

namespace hearth::internal {

class Call {
 public:
  // Runs the draft once, as if messages had no limit, and leaves it as it was.
  static absl::Status Run(const Client& client, Draft& draft, Reply& reply,
                          const CallBudget& budget);
  static Results Run(const Client& client, Draft& draft, const CallBudget& budget);
  // OK if there is a reply.
  static absl::Status RunRaw(const Client& client, v1::Program& program, v1::Results& reply,
                             const CallBudget& budget);

  static std::unique_ptr<Call> Start(const Client& client, std::unique_ptr<Draft> draft,
                                     const CallBudget& budget);
  // For one that was started.
  Results Wait();
  static Results Failed(absl::Status status);

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

 private:
  // What a call that outlasts its caller's arguments must own.
  struct Belongings {
    Client client;
    std::unique_ptr<Draft> draft;
    std::unique_ptr<Reply> reply;
  };

  Call(const Client& client, Draft& draft, Reply& reply, const CallBudget& budget);
  Call(const Client& client, v1::Program& program, v1::Results& reply, const CallBudget& budget);
  Call(Belongings belongings, const CallBudget& budget);

  // Makes `exchange_`, or else sets `status_`.
  void Prepare();
  // OK if there is a reply.
  absl::Status AwaitReply();
  // Removes the cause of the reply's failure, if it can, and says whether to run the program again.
  bool Recover();
  absl::Status Finish();
  // The program's first instruction, if that is a delete that waits.
  v1::QueueDeleteMin* FirstWait();

  std::optional<Belongings> belongings_;
  const Client& client_;
  Session& session_;
  // Both are null for a raw program.
  Draft* const draft_ = nullptr;
  Reply* const reply_ = nullptr;
  v1::Program& program_;
  v1::Results& results_;
  const CallBudget budget_;

  // A delete that is run again waits only for the time that is left.
  uint64_t wait_micros_ = 0;
  std::chrono::steady_clock::time_point wait_began_;

  absl::Status status_;
  Lease* lease_ = nullptr;
  bool releases_were_behind_ = false;
  bool flushed_ = false;
  std::unique_ptr<Placement> placement_;
  std::optional<Exchange> exchange_;
};

}  // namespace hearth::internal
