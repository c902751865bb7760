// Changes to a manager's settings, as effects.
#pragma once

#include "absl/status/statusor.h"
#include "server/images/export.h"

namespace hearth::server {

struct SettingsChange;

// The settings that a change was about, as they are now, whether or not it succeeded. The caller
// has held the manager's lock since before the change.
absl::StatusOr<records::Effect> SettingsEffect(const ExportSource& source,
                                               const SettingsChange& change);

}  // namespace hearth::server
