// Lookup: one pass, which checks each handle as it goes, since it changes nothing.
#include "kernels/esfa/fused.h"
#include "kernels/esfa/tiers.h"
#include "kernels/machine/exposed.h"

namespace hearth::kernels::esfa {

HEARTH_FN Step LookupStep(Team team, Frame frame) {
  if (MayFuse(team, frame) && RunFused(team, frame)) return Step::kDone;
  const Index rows = frame.rows();
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(ReserveOutput(team, frame, 1, rows));

  const members::HandleTable handles(frame);
  const Tiers tiers(frame);
  const ExposedColumn<uint64_t> versions(frame, 0);
  const ExposedColumn<uint32_t> indices(frame, 1);
  const Span<uint64_t> values = frame.output<uint64_t>(0);
  const Span<uint8_t> found = frame.output<uint8_t>(1);
  struct Asked {
    uint64_t handle;
    uint32_t index;
  };
  const auto read = [&](Index row) { return Asked{versions.Read(row), indices.Read(row)}; };
  const auto look_up = [&](Index row, Asked asked, Searcher search) {
    Version version = kEmptyVersion;
    if (!handles.Find(asked.handle, version)) return frame.Reject(Error::kStaleHandle, 0, row);
    const Content content = tiers.Read(version, asked.index, search);
    values[row] = content.value;
    found[row] = content.present ? 1 : 0;
  };
  // The bus is idle as a step ends, so those that use it are longer.
  const bool exposed = IsExposed(frame, 0) || IsExposed(frame, 1);
  return ChunkedPass(
      team, frame, {rows, exposed ? kReadWeight / 2 : kReadWeight}, 1,
      [&](Index begin, Index end) {
        if (exposed) {
          return ForEachReadAhead(team, begin, end, read, [&](Index row, Asked asked) {
            look_up(row, asked, Searcher{false});
          });
        }
        ForEachSearch(team, end - begin, [&](Index i, Searcher search) {
          look_up(begin + i, read(begin + i), search);
        });
      },
      [&] {
        frame.SetLength(0, rows);
        frame.SetLength(1, rows);
      });
}

}  // namespace hearth::kernels::esfa
