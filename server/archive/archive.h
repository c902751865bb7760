// A namespace as one stream of bytes: the store's framing round the records of its images. Host
// memory holds a record or two at a time, and no lock is held while the stream is waited for.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/engine/stopper.h"
#include "server/store/bytes.h"

namespace hearth::server {

class Engine;
class Tenant;

// Writes the names as they are at the start, and each structure as it is at some moment of the
// call. After a failure the stream lacks its end, and so cannot be loaded.
absl::Status SaveNamespace(Engine& engine, Tenant& tenant, Stopper& stopper, store::ByteSink& sink);

// Binds all of the stream's names or none, and returns how many. The stream may hold anything. It
// does not wait for the names to be durable.
absl::StatusOr<uint64_t> LoadNamespace(Engine& engine, Tenant& tenant, Stopper& stopper,
                                       store::ByteSource& source, bool overwrite);

}  // namespace hearth::server
