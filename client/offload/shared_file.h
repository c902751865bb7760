// Memory that the broker can hand to the program. It starts as zeros, and its size is sealed.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "proto/same_host/system.h"

namespace hearth::offload {

class SharedFile {
 public:
  static absl::StatusOr<std::shared_ptr<SharedFile>> Create(uint64_t bytes);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  // Not 0, and that of no other in this process.
  uint64_t id() const { return id_; }
  int file() const { return file_.get(); }
  uint8_t* data() const { return data_; }
  uint64_t bytes() const { return bytes_; }

 private:
  SharedFile() = default;

  uint64_t id_ = 0;
  same_host::Descriptor file_;
  uint8_t* data_ = nullptr;
  uint64_t bytes_ = 0;
};

}  // namespace hearth::offload
