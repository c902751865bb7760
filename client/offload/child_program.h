// The user's program, as a child of this process that behaves as if it were this process.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/same_host/system.h"

namespace hearth::offload {

// Empty if the library can be loaded into the program at this path, or into a script's interpreter.
std::string WhyNotHookable(const std::string& path);
bool IsScript(const std::string& path);

class ChildProgram {
 public:
  // Forks, and holds the child back until Release. Call it before anything starts a thread, or
  // changes a signal's action or the environment, so that the program inherits none of that.
  static absl::StatusOr<std::unique_ptr<ChildProgram>> Hold(const std::string& path,
                                                            std::vector<std::string> words,
                                                            const std::string& library,
                                                            const std::string& broker_name);
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  // Kills a child that has not been waited for.
  ~ChildProgram();

  // Lets it run. From now on it gets the signals that are sent to this process.
  absl::Status Release(bool with_library);
  // Gives the status as waitpid does. Past the timeout it kills the program, and fails.
  absl::StatusOr<int> Wait(absl::Duration timeout);

 private:
  ChildProgram() = default;

  std::string path_;
  pid_t process_ = 0;
  same_host::Descriptor gate_;
};

// Ends this process with the same status, or by the same signal.
[[noreturn]] void EndLike(int wait_status);

}  // namespace hearth::offload
