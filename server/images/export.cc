#include "server/images/export.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_map.h"
#include "server/images/columns.h"
#include "server/images/exporters.h"
#include "server/images/workshop.h"

namespace hearth::server {
namespace {

absl::StatusOr<Image::Filler> CaptureByKind(const ExportSource& source, records::Create& create) {
  switch (source.structure->kind()) {
    case v1::STRUCTURE_KIND_QUEUE:
      return images::CaptureQueue(source, create);
    case v1::STRUCTURE_KIND_VECTOR:
      return images::CaptureVector(source, create);
    case v1::STRUCTURE_KIND_TABLE:
      return images::CaptureTable(source, create);
    case v1::STRUCTURE_KIND_SELECTION:
      return images::CaptureSelection(source, create);
    case v1::STRUCTURE_KIND_GRAPH:
      return images::CaptureGraph(source, create);
    case v1::STRUCTURE_KIND_GRID:
      return images::CaptureGrid(source, create);
    case v1::STRUCTURE_KIND_BDD:
      return images::CaptureManager(source, create);
    case v1::STRUCTURE_KIND_ARRAY:
      create.mutable_array();
      return Image::Filler();
    default:
      return Error(v1::REASON_WRONG_TYPE, "a buffer cannot be exported");
  }
}

// In the order of each structure's first name.
std::vector<std::vector<ExportedName>> GroupByStructure(std::vector<ExportedName> names) {
  std::vector<std::vector<ExportedName>> groups;
  absl::flat_hash_map<const Structure*, size_t> places;
  for (ExportedName& name : names) {
    const auto [place, added] = places.try_emplace(name.access->structure().get(), groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(std::move(name));
  }
  return groups;
}

}  // namespace

absl::StatusOr<Image> Image::Capture(const ExportSource& source) {
  records::Create create;
  create.set_space(source.services.tenant.name());
  Filler fill;
  HEARTH_RETURN_IF_ERROR(images::WhileLocked(source, [&](const ExportSource& held) {
    HEARTH_ASSIGN_OR_RETURN(fill, CaptureByKind(held, create));
    return absl::OkStatus();
  }));
  return Image(std::move(create), std::move(fill));
}

absl::Status Image::Write(const ExportSource& source, uint64_t includes_through,
                          EffectSink sink) const {
  records::Effect effect = images::EffectOn(source);
  *effect.mutable_create() = create_;
  effect.mutable_create()->set_includes_through(includes_through);
  HEARTH_RETURN_IF_ERROR(sink(std::move(effect)));
  return fill_ ? fill_(source, sink) : absl::OkStatus();
}

absl::Status ExportMember(const ExportSource& source, const ExportedName& name,
                          std::span<const ExportedName> candidates, EffectSink sink) {
  return source.structure->kind() == v1::STRUCTURE_KIND_ARRAY
             ? images::ExportVersion(source, name, candidates, sink)
             : images::ExportFunctions(source, {&name, 1}, sink);
}

absl::Status ExportNames(const ExportSource& source, std::span<const ExportedName> names,
                         EffectSink sink) {
  std::vector<ExportedName> members;
  std::ranges::copy_if(names, std::back_inserter(members),
                       [](const ExportedName& name) { return name.member != 0; });
  if (members.size() == 1) {
    HEARTH_RETURN_IF_ERROR(ExportMember(source, members.front(), {}, sink));
  } else if (!members.empty()) {
    HEARTH_RETURN_IF_ERROR(source.structure->kind() == v1::STRUCTURE_KIND_ARRAY
                               ? images::ExportVersionTree(source, members, sink)
                               : images::ExportFunctions(source, members, sink));
  }
  for (const ExportedName& name : names) {
    records::Effect effect = images::EffectOn(source);
    records::Bind& bind = *effect.mutable_bind();
    bind.set_name(name.name);
    bind.set_member(name.member);
    bind.set_revision(name.revision);
    HEARTH_RETURN_IF_ERROR(sink(std::move(effect)));
  }
  return absl::OkStatus();
}

absl::Status ExportNamespace(const Services& services, Stopper& stopper,
                             std::vector<ExportedName> names, RecordSink sink) {
  uint64_t last_member = 0;
  for (ExportedName& name : names) name.member = name.access->named_member() ? ++last_member : 0;
  RecordPacker packer(sink);
  const auto add = [&](records::Effect effect) { return packer.Add(std::move(effect)); };
  uint64_t last_structure = 0;
  for (std::vector<ExportedName>& group : GroupByStructure(std::move(names))) {
    const ExportSource source{services, stopper, group.front().access->structure(),
                              ++last_structure};
    HEARTH_ASSIGN_OR_RETURN(const Image image, Image::Capture(source));
    HEARTH_RETURN_IF_ERROR(image.Write(source, 0, add));
    HEARTH_RETURN_IF_ERROR(ExportNames(source, group, add));
    group.clear();
  }
  return packer.Flush();
}

absl::Status RecordPacker::Add(records::Effect effect) {
  constexpr uint64_t kRecordBytes = 1 << 20;
  bytes_ += effect.ByteSizeLong();
  *record_.add_effects() = std::move(effect);
  return bytes_ >= kRecordBytes ? Flush() : absl::OkStatus();
}

absl::Status RecordPacker::Flush() {
  if (record_.effects().empty()) return absl::OkStatus();
  bytes_ = 0;
  return sink_(std::exchange(record_, {}));
}

}  // namespace hearth::server
