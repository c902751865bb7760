// A resident directed graph that answers questions about shortest paths. Vertices count from 0. A
// query whose answer has a distance of kNoPath or more fails with Reason::kOutOfRange. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hearth {

class Graph : public Structure {
 public:
  static constexpr uint64_t kNoPath = UINT64_MAX;

  // Of the vertices that one source reaches, itself included.
  struct Totals {
    uint64_t reached = 0;
    std::string sum;  // Of their distances, in decimal.
    uint64_t max = 0;
  };
  // A row for each vertex.
  struct Tree {
    std::vector<uint64_t> distances;
    // The vertex before it on its path: itself for the source, and for one with no path.
    std::vector<uint32_t> parents;
  };
  struct Path {
    uint64_t distance = kNoPath;
    std::vector<uint32_t> vertices;  // From source to target. Empty if there is no path.
  };

  // A row for each arc. Of repeated arcs the lightest counts.
  static absl::StatusOr<Graph> Create(const Client& client, uint32_t vertices,
                                      const Values<uint32_t>& tails, const Values<uint32_t>& heads,
                                      const Values<uint64_t>& weights,
                                      const CallOptions& call = {});
  static absl::StatusOr<Graph> Open(const Client& client, std::string_view name,
                                    const CallOptions& call = {});
  // Takes over a graph that a Program returned.
  static Graph Adopt(const Client& client, Handle handle, uint32_t vertices) {
    return {client, handle, vertices};
  }

  uint32_t vertices() const { return vertices_; }

  absl::StatusOr<Totals> Summary(uint32_t source, const CallOptions& call = {}) const;
  absl::StatusOr<Tree> Distances(uint32_t source, const CallOptions& call = {}) const;
  // A shortest path for each row, the same on every run.
  absl::StatusOr<std::vector<Path>> Paths(const Values<uint32_t>& sources,
                                          const Values<uint32_t>& targets,
                                          const CallOptions& call = {}) const;

 private:
  Graph(const Client& client, Handle handle, uint32_t vertices)
      : Structure(client, handle), vertices_(vertices) {}
  Graph(Structure structure, uint32_t vertices)
      : Structure(std::move(structure)), vertices_(vertices) {}

  uint32_t vertices_;
};

}  // namespace hearth
