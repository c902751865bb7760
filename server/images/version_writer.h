// Packs versions and their changes into ArrayVersions effects of bounded size.
#pragma once

#include <cstdint>
#include <utility>

#include "server/images/columns.h"
#include "server/images/exporters.h"
#include "server/images/workshop.h"

namespace hearth::server::images {

struct IndexChange {
  uint32_t index;
  bool present;
  uint64_t value;
};

class VersionWriter {
 public:
  static constexpr uint64_t kChangeBytes = sizeof(uint32_t) + sizeof(uint64_t) + 1;

  // Both must outlive it.
  VersionWriter(const ExportSource& source, EffectSink sink)
      : source_(source), sink_(sink), most_rows_(Workshop(source).RowsPerChunk(kChangeBytes)) {}

  absl::Status Begin(uint64_t member, uint64_t base) {
    EndVersion();
    if (rows_ >= most_rows_) HEARTH_RETURN_IF_ERROR(Flush());
    Append(*versions_.mutable_members(), member);
    Append(*versions_.mutable_bases(), base);
    member_ = member;
    ++rows_;
    return absl::OkStatus();
  }

  // To the version last begun.
  absl::Status Add(const IndexChange& change) {
    if (rows_ > most_rows_) HEARTH_RETURN_IF_ERROR(Begin(member_, member_));
    Append(*versions_.mutable_indices(), change.index);
    Append(*versions_.mutable_values(), change.value);
    Append(*versions_.mutable_present(), static_cast<uint8_t>(change.present));
    ++changes_;
    ++rows_;
    return absl::OkStatus();
  }

  absl::Status Flush() {
    EndVersion();
    if (std::exchange(rows_, 0) == 0) return absl::OkStatus();
    records::Effect effect = EffectOn(source_);
    *effect.mutable_array_versions() = std::exchange(versions_, {});
    return sink_(std::move(effect));
  }

 private:
  void EndVersion() {
    if (std::exchange(member_, 0) == 0) return;
    Append(*versions_.mutable_counts(), std::exchange(changes_, 0));
  }

  const ExportSource& source_;
  EffectSink sink_;
  uint64_t most_rows_;
  records::ArrayVersions versions_;
  // Versions and changes alike.
  uint64_t rows_ = 0;
  // The version that has no count yet, or 0.
  uint64_t member_ = 0;
  uint32_t changes_ = 0;
};

}  // namespace hearth::server::images
