// The parts of an export that differ by kind of structure.
#pragma once

#include <span>

#include "server/images/export.h"

namespace hearth::server::images {

inline records::Effect EffectOn(const ExportSource& source) {
  records::Effect effect;
  effect.set_structure(source.id);
  return effect;
}

// Each fills in its part of `create`, and returns what writes the rest. The structure is locked.
absl::StatusOr<Image::Filler> CaptureQueue(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureVector(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureTable(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureSelection(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureGraph(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureGrid(const ExportSource& source, records::Create& create);
absl::StatusOr<Image::Filler> CaptureManager(const ExportSource& source, records::Create& create);

// Every one of these names stands for a member.
absl::Status ExportVersion(const ExportSource& source, const ExportedName& name,
                           std::span<const ExportedName> candidates, EffectSink sink);
absl::Status ExportVersionTree(const ExportSource& source, std::span<const ExportedName> names,
                               EffectSink sink);
absl::Status ExportFunctions(const ExportSource& source, std::span<const ExportedName> names,
                             EffectSink sink);

}  // namespace hearth::server::images
