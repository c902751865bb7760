// Stands in for cuda_backend.cc in a build without nvcc.
#include "server/device/backend.h"

namespace hearth::server {

absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend() {
  return absl::UnavailableError("this hearthd was built without CUDA");
}

}  // namespace hearth::server
