// Reads a request's encoding before it is parsed. Parsing would pass over fields and enum values
// that it does not know, and can take a hundred times the memory of the encoding.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/zero_copy_stream.h>

#include <cstdint>
#include <optional>

#include "absl/status/status.h"

namespace hearth::server {

struct WireReport {
  // The first thing that this daemon does not know, or cannot read.
  absl::Status status;
  // The most host memory that parsing and running the request takes, apart from its reply.
  uint64_t host_bytes = 0;

  // Of a v1::Program, even one that is refused.
  uint64_t lease = 0;
  uint64_t sequence = 0;
  uint64_t tag = 0;
  uint64_t instructions = 0;
  std::optional<uint32_t> faulty_instruction;
};

WireReport CheckWire(google::protobuf::io::ZeroCopyInputStream& encoding,
                     const google::protobuf::Descriptor& type);

}  // namespace hearth::server
