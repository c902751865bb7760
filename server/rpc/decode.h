// What every way into the daemon does with a request's bytes, and with a reply's.
#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "hearth/v1/program.pb.h"
#include "server/engine/budget.h"
#include "server/engine/limits.h"
#include "server/engine/origin.h"
#include "server/rpc/wire_check.h"

namespace hearth::server {

// Checks and parses a request of `bytes` bytes, and charges for it. Each stream gives all of them.
WireReport Decode(google::protobuf::io::ZeroCopyInputStream& to_check,
                  google::protobuf::io::ZeroCopyInputStream& to_parse, size_t bytes,
                  const Limits& limits, Charge& charge, google::protobuf::Message& request);

// Has the engine refuse a program whose report is not OK. It may be a retry of a program that has
// run, which must get the first reply instead.
void PassOnRefusal(const WireReport& report, v1::Program& program, Origin& origin);

// The tag follows the kept reply as one more field, since a retry may have another.
std::string TagField(uint64_t tag);

}  // namespace hearth::server
