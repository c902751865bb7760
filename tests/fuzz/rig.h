// An engine on the CPU back end, with small limits.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/engine/engine.h"

namespace hearth::fuzz {

class Rig {
 public:
  // One of two that last as long as the process. In the tiny one, a few rows force growth,
  // collection and pausing.
  static Rig& Get(bool tiny);

  // A lease, for the programs that follow. At the end, every name is dropped, and nothing may be
  // left in use.
  void Begin();
  void End();

  // Takes the way of a request's bytes, and checks the form of the reply.
  v1::Results Execute(std::string_view request);
  v1::Results Execute(v1::Program program);
  uint64_t CreateBuffer();
  v1::ListResponse Names();

  absl::StatusOr<std::string> Save();
  absl::Status Load(std::string_view file);
  // Whatever has a name must survive a save and a load, unless time or memory runs out.
  void CheckRoundTrip();

 private:
  explicit Rig(bool tiny);

  v1::Results Execute(std::string_view request, server::Clock::duration allowed);
  void DropNames();

  std::unique_ptr<server::Device> device_;
  server::Engine engine_;
  std::shared_ptr<server::Tenant> tenant_;
  uint64_t lease_ = 0;
};

}  // namespace hearth::fuzz
