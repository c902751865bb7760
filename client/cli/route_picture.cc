#include "client/cli/route_picture.h"

#include <png.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace hearth::cli {
namespace {

using formats::GridMap;

// The first three are the terrains.
enum Ink : uint8_t { kBlocked, kLand, kWater, kExplored, kRoute, kStart, kGoal, kInks };
static_assert(kBlocked == GridMap::kBlocked && kLand == GridMap::kLand &&
              kWater == GridMap::kWater);

constexpr std::array<png_color, kInks> kPalette = {{{45, 48, 56},
                                                    {250, 250, 247},
                                                    {166, 206, 240},
                                                    {255, 221, 140},
                                                    {213, 40, 40},
                                                    {0, 150, 90},
                                                    {30, 80, 220}}};

// A small map is enlarged until its longer side is about this many pixels, which fills a screen.
constexpr int64_t kSide = 1024;
constexpr int64_t kMaxCellPixels = 32;

class Canvas {
 public:
  explicit Canvas(const GridMap& map)
      : columns_(map.width),
        scale_(std::clamp<int64_t>(kSide / std::max(map.width, map.height), 1, kMaxCellPixels)),
        width_(map.width * scale_),
        height_(map.height * scale_),
        pixels_(width_ * height_) {}

  void Fill(uint32_t cell, uint8_t ink) {
    const Point corner = CornerOf(cell);
    for (int64_t y = corner.y; y < corner.y + scale_; ++y) {
      std::fill_n(&pixels_[y * width_ + corner.x], scale_, ink);
    }
  }

  // Between neighbouring cells.
  void Line(uint32_t from, uint32_t to, Ink ink) {
    const Point a = CornerOf(from);
    const Point b = CornerOf(to);
    for (int64_t step = 0; step <= scale_; ++step) {
      Disc({a.x + (b.x - a.x) / scale_ * step, a.y + (b.y - a.y) / scale_ * step},
           std::max(scale_ / 6, Thin()), ink);
    }
  }

  void Mark(uint32_t cell, Ink ink) { Disc(CornerOf(cell), std::max(scale_ / 2, 6 * Thin()), ink); }

  absl::StatusOr<std::string> ToPng() const {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = static_cast<uint32_t>(width_),
                       .height = static_cast<uint32_t>(height_),
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = kInks};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string png(size, '\0');
    if (png_image_write_to_memory(&image, png.data(), &size, /*convert_to_8_bit=*/0, pixels_.data(),
                                  /*row_stride=*/0, kPalette.data()) == 0) {
      return absl::InvalidArgumentError(absl::StrCat("cannot draw a picture of ", width_, " by ",
                                                     height_, " pixels: ", image.message));
    }
    png.resize(size);
    return png;
  }

 private:
  struct Point {
    int64_t x;
    int64_t y;
  };

  Point CornerOf(uint32_t cell) const {
    return {cell % columns_ * scale_, cell / columns_ * scale_};
  }

  // The radius of a line that still shows when the picture is shrunk to a screen.
  int64_t Thin() const { return std::max<int64_t>(std::min(width_, height_) / kSide, 1); }

  // Round the middle of a cell with this corner.
  void Disc(Point corner, int64_t radius, Ink ink) {
    for (int64_t dy = -radius; dy <= radius; ++dy) {
      for (int64_t dx = -radius; dx <= radius; ++dx) {
        const Point at = {corner.x + scale_ / 2 + dx, corner.y + scale_ / 2 + dy};
        if (dx * dx + dy * dy > radius * radius) continue;
        if (at.x >= 0 && at.x < width_ && at.y >= 0 && at.y < height_) {
          pixels_[at.y * width_ + at.x] = ink;
        }
      }
    }
  }

  int64_t columns_;
  int64_t scale_;
  int64_t width_;
  int64_t height_;
  std::vector<uint8_t> pixels_;
};

}  // namespace

absl::StatusOr<std::string> DrawRoute(const GridMap& map, const PicturedSearch* search) {
  Canvas canvas(map);
  for (uint32_t cell = 0; cell < map.terrain.size(); ++cell) canvas.Fill(cell, map.terrain[cell]);
  if (search == nullptr) return canvas.ToPng();
  for (const uint32_t cell : search->explored) canvas.Fill(cell, kExplored);
  for (size_t i = 1; i < search->route.size(); ++i) {
    canvas.Line(search->route[i - 1], search->route[i], kRoute);
  }
  canvas.Mark(search->start, kStart);
  canvas.Mark(search->goal, kGoal);
  return canvas.ToPng();
}

}  // namespace hearth::cli
