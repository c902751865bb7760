// Calls one of the library's kernels on seeded random data, and prints the time of the calls and a
// checksum of what they wrote. It knows nothing of Hearth: run it under `hearth offload`.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <vector>

extern "C" {
#include "examples/offload/kernels.h"
}

namespace {

constexpr char kUsage[] =
    "Usage: hearth_loops KERNEL SIZE [CALLS [FILE]]\n"
    "  matrix  multiplies matrices of SIZE rows\n"
    "  fdtd    takes 100 steps on a square grid of SIZE rows\n"
    "  sobel   finds the edges in a 16:9 image of SIZE rows\n"
    "  knn     measures from 512 queries to SIZE points, in 128 dimensions\n"
    "SIZE is from 1 to 32768. FILE gets the bytes of the last call's output.\n";
// The kernels' subscripts then fit an int.
constexpr int kMostSize = 32768;

// Knuth's linear congruential generator, whose high bits are the good ones.
uint32_t Draw() {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 40;
}

std::vector<float> RandomFloats(size_t count) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(Draw()) / (1 << 24) - 0.5F;
  return values;
}

class Trial {
 public:
  Trial(int calls, const char* file) : calls_(calls), file_(file) {}

  // False if the file cannot be written.
  bool Run(const std::function<void()>& call, std::span<const std::byte> output) {
    std::chrono::duration<double> total{};
    auto quickest = total.max();
    for (int i = 0; i < calls_; ++i) {
      const auto start = std::chrono::steady_clock::now();
      call();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      total += time;
      quickest = std::min(quickest, time);
      Digest(output);
    }
    std::printf("{\"calls\":%d,\"seconds\":%.9f,\"quickest\":%.9f,\"checksum\":\"%016" PRIx64
                "\"}\n",
                calls_, total.count(), quickest.count(), checksum_);
    return file_ == nullptr || Save(output);
  }

 private:
  void Digest(std::span<const std::byte> bytes) {
    const auto mix = [&](uint64_t word) {
      checksum_ = (checksum_ ^ word) * 0x9e3779b97f4a7c15;
      checksum_ ^= checksum_ >> 32;
    };
    for (uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      mix(word);
    }
    for (const std::byte byte : bytes) mix(static_cast<uint64_t>(byte));
  }

  bool Save(std::span<const std::byte> bytes) const {
    std::ofstream file(file_, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    file.close();
    if (!file) std::perror(file_);
    return file.good();
  }

  const int calls_;
  const char* const file_;
  uint64_t checksum_ = 0;
};

bool Matrix(int n, Trial trial) {
  const std::vector<float> a = RandomFloats(n * n);
  const std::vector<float> b = RandomFloats(n * n);
  std::vector<float> c(n * n);
  return trial.Run([&] { matrix_product(n, a.data(), b.data(), c.data()); },
                   std::as_bytes(std::span(c)));
}

bool Fdtd(int n, Trial trial) {
  constexpr int kSteps = 100;
  const size_t cells = n * n;
  const std::vector<float> source = RandomFloats(kSteps);
  std::vector<float> fields = RandomFloats(3 * cells);
  float* ex = fields.data();
  return trial.Run([&] { fdtd(kSteps, n, n, source.data(), ex, ex + cells, ex + 2 * cells); },
                   std::as_bytes(std::span(fields)));
}

bool Sobel(int rows, Trial trial) {
  const int columns = rows * 16 / 9;
  std::vector<unsigned char> image(rows * columns);
  // Faint noise, so that some edges are at the greatest strength and most are not.
  for (unsigned char& pixel : image) pixel = Draw() >> 18;
  std::vector<unsigned char> edges(image.size());
  return trial.Run([&] { sobel(rows, columns, image.data(), edges.data()); },
                   std::as_bytes(std::span(edges)));
}

bool Neighbours(int point_count, Trial trial) {
  constexpr int kQueries = 512;
  constexpr int kDimensions = 128;
  const std::vector<float> queries = RandomFloats(kQueries * kDimensions);
  const std::vector<float> points = RandomFloats(point_count * kDimensions);
  std::vector<float> distances(kQueries * point_count);
  const auto call = [&] {
    knn_distances(kQueries, point_count, kDimensions, queries.data(), points.data(),
                  distances.data());
  };
  return trial.Run(call, std::as_bytes(std::span(distances)));
}

// 0 unless it is a number.
int ParseCount(std::string_view text) {
  int count = 0;
  return std::from_chars(text.begin(), text.end(), count).ptr == text.end() ? count : 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, bool (*)(int, Trial)> kernels = {
      {"matrix", Matrix}, {"fdtd", Fdtd}, {"sobel", Sobel}, {"knn", Neighbours}};
  const int size = argc > 2 ? ParseCount(argv[2]) : 0;
  const int calls = argc > 3 ? ParseCount(argv[3]) : 1;
  if (size < 1 || size > kMostSize || calls < 1 || argc > 5 || !kernels.contains(argv[1])) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  return kernels.at(argv[1])(size, Trial(calls, argc > 4 ? argv[4] : nullptr)) ? 0 : 1;
}
