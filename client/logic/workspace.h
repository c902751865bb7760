// A manager that one computation has to itself, worked on by whole programs and bare handles.
// Handles that a failure strands go with the manager.
#pragma once

#include <hearth/bdd.h>

#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "client/logic/job.h"

namespace hearth::logic {

class Workspace {
 public:
  Workspace(BddManager manager, const Job& job) : manager_(std::move(manager)), job_(job) {}

  const BddManager& manager() const { return manager_; }
  const Job& job() const { return job_; }
  void Report(Stage stage, uint64_t step = 0) const { job_.Report(manager_, stage, step); }

  // The next program releases these first. That takes no round trip of its own, and what is live at
  // each collection or sifting does not depend on timing.
  void Retire(absl::Span<const Handle> functions) {
    retired_.insert(retired_.end(), functions.begin(), functions.end());
  }

  Program NewProgram() {
    Program program;
    if (!retired_.empty()) program.BddRelease(manager_, std::exchange(retired_, {}));
    return program;
  }

  Results Run(Program& program) const { return manager_.client().Run(program, job_.call()); }

 private:
  BddManager manager_;
  const Job& job_;
  std::vector<Handle> retired_;
};

}  // namespace hearth::logic
