// The images of selections, graphs and grids. What they were made from never changes, so it is
// decoded from their own memory a chunk at a time, with no copy and no lock.
#include <algorithm>
#include <initializer_list>
#include <vector>

#include "kernels/graph/layout.h"
#include "kernels/grid/map.h"
#include "kernels/selection/layout.h"
#include "server/engine/key_type.h"
#include "server/images/columns.h"
#include "server/images/exporters.h"
#include "server/images/workshop.h"

namespace hearth::server::images {
namespace {

// Reads the elements of a region.
template <typename T>
class RegionReader {
 public:
  RegionReader(const ExportSource& source, int region)
      : workshop_(source), access_(std::make_shared<Access>(source.structure)), region_(region) {}

  absl::StatusOr<std::vector<T>> Read(uint64_t first, uint64_t count) const {
    HEARTH_ASSIGN_OR_RETURN(
        const std::string bytes,
        workshop_.ReadRegion(access_, region_, first * sizeof(T), count * sizeof(T)));
    return Unpack<T>(bytes);
  }

 private:
  Workshop workshop_;
  std::shared_ptr<Access> access_;
  int region_;
};

v1::NameInfo InfoOf(const ExportSource& source) {
  v1::NameInfo info;
  source.structure->Describe(info);
  return info;
}

records::Effect RowsEffect(const ExportSource& source,
                           std::initializer_list<std::string*> columns) {
  records::Effect effect = EffectOn(source);
  for (std::string* column : columns) effect.mutable_rows()->add_columns(std::move(*column));
  return effect;
}

template <typename Word>
absl::Status WriteKeys(const ExportSource& source, EffectSink sink) {
  HEARTH_ASSIGN_OR_RETURN(const kernels::KeyType type, ToKeyType(source.structure->element_type()));
  const kernels::KeyCodec<Word> codec(type);
  const RegionReader<Word> column(source, kernels::selection::kColumnRegion);
  return ForEachChunk(Workshop(source), InfoOf(source).length(), sizeof(Word),
                      [&](uint64_t first, uint64_t count) {
                        HEARTH_ASSIGN_OR_RETURN(std::vector<Word> words, column.Read(first, count));
                        for (Word& word : words) word = codec.Decode(word);
                        std::string keys = Pack<Word>(words);
                        return sink(RowsEffect(source, {&keys}));
                      });
}

absl::Status WriteTerrain(const ExportSource& source, EffectSink sink) {
  using kernels::grid::Cell;
  const RegionReader<Cell> map(source, kernels::grid::kCellsRegion);
  return ForEachChunk(Workshop(source), InfoOf(source).length(), sizeof(Cell),
                      [&](uint64_t first, uint64_t count) {
                        HEARTH_ASSIGN_OR_RETURN(const auto cells, map.Read(first, count));
                        std::string terrain;
                        for (const Cell cell : cells) Append(terrain, cell.terrain);
                        return sink(RowsEffect(source, {&terrain}));
                      });
}

// Finds the tails of a graph's arcs, one after another.
class TailFinder {
 public:
  explicit TailFinder(const ExportSource& source)
      : offsets_(source, kernels::graph::kOffsets),
        vertices_(InfoOf(source).length()),
        page_rows_(Workshop(source).RowsPerChunk(sizeof(uint32_t))) {}

  absl::StatusOr<std::string> Next(uint64_t first_arc, uint64_t count) {
    std::string tails;
    for (uint64_t arc = first_arc; arc < first_arc + count;) {
      if (tail_ == page_begin_ + ends_.size()) {
        page_begin_ = tail_;
        HEARTH_ASSIGN_OR_RETURN(ends_,
                                offsets_.Read(tail_ + 1, std::min(page_rows_, vertices_ - tail_)));
      }
      if (arc < ends_[tail_ - page_begin_]) {
        Append(tails, static_cast<uint32_t>(tail_));
        ++arc;
      } else {
        ++tail_;
      }
    }
    return tails;
  }

 private:
  RegionReader<uint32_t> offsets_;
  uint64_t vertices_;
  uint64_t page_rows_;
  uint64_t tail_ = 0;
  // Where the rows of the vertices from `page_begin_` on end.
  uint64_t page_begin_ = 0;
  std::vector<uint32_t> ends_;
};

absl::Status WriteArcs(const ExportSource& source, uint64_t arc_count, EffectSink sink) {
  using kernels::graph::Arc;
  constexpr uint64_t kRowBytes = 2 * sizeof(uint32_t) + sizeof(uint64_t);
  const RegionReader<Arc> arcs(source, kernels::graph::kArcs);
  const RegionReader<uint32_t> high_weights(source, kernels::graph::kHighWeights);
  TailFinder finder(source);
  return ForEachChunk(Workshop(source), arc_count, kRowBytes, [&](uint64_t first, uint64_t count) {
    HEARTH_ASSIGN_OR_RETURN(std::string tails, finder.Next(first, count));
    HEARTH_ASSIGN_OR_RETURN(const auto lows, arcs.Read(first, count));
    HEARTH_ASSIGN_OR_RETURN(const auto highs, high_weights.Read(first, count));
    std::string heads, weights;
    for (uint64_t i = 0; i < count; ++i) {
      Append(heads, lows[i].head);
      Append(weights, uint64_t{highs[i]} << 32 | lows[i].low_weight);
    }
    return sink(RowsEffect(source, {&tails, &heads, &weights}));
  });
}

}  // namespace

absl::StatusOr<Image::Filler> CaptureSelection(const ExportSource& source,
                                               records::Create& create) {
  const v1::ElementType type = source.structure->element_type();
  create.mutable_selection()->set_key_type(StoredType(type));
  create.mutable_selection()->set_cells(InfoOf(source).length());
  return Image::Filler(ElementBytes(type) == sizeof(uint32_t) ? WriteKeys<uint32_t>
                                                              : WriteKeys<uint64_t>);
}

absl::StatusOr<Image::Filler> CaptureGraph(const ExportSource& source, records::Create& create) {
  HEARTH_ASSIGN_OR_RETURN(
      const auto header,
      RegionReader<kernels::graph::Header>(source, kernels::kHeaderRegion).Read(0, 1));
  const uint64_t arcs = header.front().arcs;
  create.mutable_graph()->set_vertices(InfoOf(source).length());
  create.mutable_graph()->set_arcs(arcs);
  return Image::Filler(
      [arcs](const ExportSource& later, EffectSink sink) { return WriteArcs(later, arcs, sink); });
}

absl::StatusOr<Image::Filler> CaptureGrid(const ExportSource& source, records::Create& create) {
  const v1::NameInfo info = InfoOf(source);
  create.mutable_grid()->set_width(info.width());
  create.mutable_grid()->set_height(info.length() / info.width());
  return Image::Filler(WriteTerrain);
}

}  // namespace hearth::server::images
