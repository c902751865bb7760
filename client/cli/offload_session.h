// What `offload profile` and `offload run` share: the user's program, run under a broker.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/invocation.h"
#include "client/offload/broker.h"
#include "client/offload/child_program.h"
#include "client/offload/plan.h"

namespace hearth::cli {

class OffloadSession {
 public:
  // Finds the program, and forks for it. Nothing may have connected to a daemon yet.
  static absl::StatusOr<OffloadSession> Prepare(const std::vector<std::string>& words);

  const std::string& path() const { return path_; }
  // Why nothing in the program can be hooked. Empty if something may be.
  const std::string& obstacle() const { return obstacle_; }

  // Runs the program to its end, and gives the status as waitpid does. With no broker it runs
  // alone. This process gives up its standard input, and unless it is told otherwise its output.
  absl::StatusOr<int> Run(offload::Broker* broker, const Invocation& invocation,
                          bool keep_output = false);

 private:
  std::string path_;
  std::string obstacle_;
  std::string broker_name_ = offload::Broker::NewName();
  std::unique_ptr<offload::ChildProgram> child_;
};

absl::StatusOr<offload::Plan> ReadOffloadPlan(const std::string& path);

// On standard error, since standard output is the program's.
void PrintOffloadJson(const Json& object);

}  // namespace hearth::cli
