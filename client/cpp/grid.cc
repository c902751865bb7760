#include <hearth/grid.h>

#include "client/cpp/failure.h"
#include "client/cpp/ragged.h"

namespace hearth {

absl::StatusOr<Grid> Grid::Create(const Client& client, uint32_t width, uint32_t height,
                                  const Values<uint8_t>& terrain, const CallOptions& call) {
  Program program;
  const ResultRef created = program.GridCreate(width, height, terrain);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle, width, height);
}

absl::StatusOr<Grid> Grid::Open(const Client& client, std::string_view name,
                                const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kGrid, ElementType::kUnspecified, call));
  const uint32_t width = opened.info.width;
  const auto height = static_cast<uint32_t>(width == 0 ? 0 : opened.info.length / width);
  return Grid(std::move(opened.structure), width, height);
}

absl::StatusOr<std::vector<Grid::Route>> Grid::Routes(const Values<uint32_t>& starts,
                                                      const Values<uint32_t>& goals,
                                                      const CallOptions& call) const {
  Program program;
  const auto [lengths, counts, cells] = program.GridRoutes(*this, starts, goals);
  return internal::ReadWalks<Route, double>(client().Run(program, call), lengths, counts, cells);
}

absl::StatusOr<std::vector<double>> Grid::Lengths(const Values<uint32_t>& starts,
                                                  const Values<uint32_t>& goals,
                                                  const CallOptions& call) const {
  Program program;
  const ResultRef lengths = program.GridLengths(*this, starts, goals);
  return client().Run(program, call).Get<double>(lengths);
}

absl::StatusOr<std::vector<uint32_t>> Grid::Explored(uint32_t start, uint32_t goal,
                                                     const CallOptions& call) const {
  Program program;
  const ResultRef cells = program.GridExplored(*this, start, goal);
  return client().Run(program, call).Get<uint32_t>(cells);
}

}  // namespace hearth
