// The records of a saved file, each checked and paid for before it is parsed.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/engine/budget.h"
#include "server/images/records.h"
#include "server/store/bytes.h"

namespace hearth::server {

// Gives `use` each record. OK only if the whole file is sound. An error has a reason of the
// protocol's, and the offset at which it came to light.
absl::Status ReadArchive(store::ByteSource& source, Budget& host_memory,
                         absl::FunctionRef<absl::Status(const records::Record&)> use);

}  // namespace hearth::server
