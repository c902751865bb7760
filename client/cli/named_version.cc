#include "client/cli/named_version.h"

#include "client/status_macros.h"

namespace hearth::cli {

absl::StatusOr<OpenedArray> OpenVersion(const Invocation& invocation, const Client& client,
                                        const std::string& name) {
  HEARTH_CLIENT_LET(opened, Array::Open(client, name, invocation.call()));
  if (!opened.version.empty()) return opened;
  HEARTH_CLIENT_LET(empty, opened.array.Empty(invocation.call()));
  return OpenedArray{opened.array, empty, opened.revision};
}

}  // namespace hearth::cli
