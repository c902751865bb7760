// Usage: hearth_vector_peer SCALE PIECE...
//
// Does the work of `hearth_bench vectors` with CUB, cuSPARSE and cuRAND. For each way of doing a
// piece it prints `PIECE SECONDS CHECKSUM NAME`, and after an error `PIECE 0 0 MESSAGE`. Where its
// answer is not Hearth's, the checksum is the number of faults that it has found in it.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cinttypes>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <functional>
#include <map>
#include <string>

#include "bench/structures/cuda_calls.h"
#include "bench/timing.h"
#include "bench/vectors/inputs.h"
#include "bench/vectors/loaded_library.h"

// Not anonymous: nvcc must be able to name a function that holds a device lambda.
namespace hearth::bench::vectors {

constexpr uint32_t kBlockThreads = 256;

struct Task {
  void Print(double seconds, uint64_t checksum, const char* name) const {
    std::printf("%s %g %" PRIu64 " %s\n", piece, seconds, checksum, name);
    std::fflush(stdout);
  }

  const char* piece;
  double scale;
};

template <typename T, typename F>
__global__ void FillRows(T* out, uint32_t rows, F f) {
  const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) out[row] = f(row);
}

template <typename T, typename F>
void Fill(T* out, uint32_t rows, F f) {
  FillRows<<<(rows + kBlockThreads - 1) / kBlockThreads, kBlockThreads>>>(out, rows, f);
}

template <typename T, typename F>
DeviceArray<T> Tabulate(uint32_t rows, F f) {
  DeviceArray<T> out = Allocate<T>(rows);
  Fill(out.get(), rows, f);
  return out;
}

__device__ unsigned long long total;

// Each thread has several terms under way at once.
constexpr uint32_t kThreadTerms = 8;

template <typename F>
__global__ void AddTerms(uint32_t rows, F term) {
  const uint32_t first = blockIdx.x * kBlockThreads * kThreadTerms + threadIdx.x;
  uint64_t terms[kThreadTerms];
#pragma unroll
  for (uint32_t i = 0; i < kThreadTerms; ++i) {
    const uint32_t row = first + i * kBlockThreads;
    terms[i] = row < rows ? term(row) : 0;
  }
  uint64_t sum = 0;
  for (const uint64_t value : terms) sum += value;
  sum = cub::BlockReduce<uint64_t, kBlockThreads>().Sum(sum);
  if (threadIdx.x == 0) atomicAdd(&total, sum);
}

template <typename F>
void StartSum(uint32_t rows, F term) {
  AddTerms<<<rows / (kBlockThreads * kThreadTerms) + 1, kBlockThreads>>>(rows, term);
}

// What has been added up since the last call.
uint64_t TakeSum() {
  const uint64_t zero = 0;
  uint64_t sum = 0;
  Must(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  Must(cudaMemcpyToSymbol(total, &zero, sizeof zero));
  return sum;
}

template <typename F>
uint64_t Sum(uint32_t rows, F term) {
  StartSum(rows, term);
  return TakeSum();
}

// It then spoils the column, so that no later answer can pass on this one's strength.
template <typename T>
uint64_t Checksum(T* column, uint32_t rows) {
  const uint64_t checksum = Sum(rows, [=] __device__(uint32_t row) {
    return Term(row, std::is_floating_point_v<T> ? FloatWord(column[row])
                                                 : static_cast<uint64_t>(column[row]));
  });
  Must(cudaMemset(column, 0xff, rows * sizeof(T)));
  return checksum;
}

template <typename T>
T Fetch(const T* value) {
  T copy;
  Must(cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost));
  return copy;
}

double SecondsEach(const std::function<void()>& call) {
  const auto calls = [&] {
    for (int i = 0; i < kCalls; ++i) call();
  };
  return BestSeconds([] {}, calls) / kCalls;
}

double CubSeconds(const std::function<cudaError_t(void*, size_t&)>& call) {
  size_t bytes = 0;
  Must(call(nullptr, bytes));
  const auto scratch = Allocate<char>(bytes);
  return SecondsEach([&] { Must(call(scratch.get(), bytes)); });
}

DeviceArray<uint32_t> Integers(uint32_t rows) {
  return Tabulate<uint32_t>(rows, [] __device__(uint32_t row) { return Integer(row); });
}

void Reduce(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto in = Integers(rows);
  const auto out = Allocate<uint32_t>(1);
  const double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.get(), out.get(), rows);
  });
  task.Print(seconds, Checksum(out.get(), 1), "CUB");
}

template <typename T>
void Scan(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto in = Tabulate<T>(rows, [] __device__(uint32_t row) {
    return std::is_floating_point_v<T> ? Stride(row) : Integer(row);
  });
  const auto out = Allocate<T>(rows);
  const double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.get(), out.get(), rows);
  });
  task.Print(seconds, Checksum(out.get(), rows), "CUB");
}

// A segmented scan as a plain one, of words that have a head's flag above the value.
struct Flagged {
  __host__ __device__ uint64_t operator()(uint32_t row) const {
    return uint64_t{heads[row]} << 32 | values[row];
  }
  const uint8_t* heads;
  const uint32_t* values;
};
struct AddFlagged {
  __host__ __device__ uint64_t operator()(uint64_t a, uint64_t b) const {
    return b >> 32 != 0 ? b : (a >> 32 << 32) | static_cast<uint32_t>(a + b);
  }
};
struct Unflagged {
  __host__ __device__ uint32_t operator()(uint64_t word) const { return word; }
};

void SegmentedScan(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto in = Integers(rows);
  const auto out = Allocate<uint32_t>(rows);
  const auto heads = Tabulate<uint8_t>(rows, [] __device__(uint32_t row) { return IsHead(row); });
  double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveScan(
        scratch, bytes,
        thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0),
                                        Flagged{heads.get(), in.get()}),
        thrust::make_transform_output_iterator(out.get(), Unflagged{}), AddFlagged{}, rows);
  });
  task.Print(seconds, Checksum(out.get(), rows), "CUB with flags");

  // A key is its segment's number, modulo 256, and so is as narrow as a flag.
  const auto keys = Allocate<uint8_t>(rows);
  Fill(out.get(), rows, [] __device__(uint32_t row) { return IsHead(row); });
  const auto numbers = Allocate<uint32_t>(rows);
  CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, out.get(), numbers.get(), rows);
  });
  Fill(keys.get(), rows, [from = numbers.get()] __device__(uint32_t row) { return from[row]; });
  seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys.get(), in.get(), out.get(),
                                              rows);
  });
  task.Print(seconds, Checksum(out.get(), rows), "CUB by key");
}

void Compact(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto in = Integers(rows);
  const auto flags = Tabulate<uint8_t>(rows, [] __device__(uint32_t row) { return IsKept(row); });
  const auto out = Allocate<uint32_t>(rows);
  const auto count = Allocate<uint32_t>(1);
  const double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, in.get(), flags.get(), out.get(), count.get(),
                                      rows);
  });
  task.Print(seconds, Checksum(out.get(), Fetch(count.get())), "CUB");
}

void SortKeys(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto in = Integers(rows);
  const auto out = Allocate<uint32_t>(rows);
  const double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), rows);
  });
  task.Print(seconds, Checksum(out.get(), rows), "CUB");
}

void SortPairs(Task task) {
  const uint32_t rows = Elements(task.scale);
  const auto keys =
      Tabulate<uint64_t>(rows, [] __device__(uint32_t row) { return Draw(Stream::kKeys, row); });
  const auto values = Tabulate<uint64_t>(rows, [] __device__(uint32_t row) { return row; });
  const auto sorted = Allocate<uint64_t>(rows);
  const auto moved = Allocate<uint64_t>(rows);
  const double seconds = CubSeconds([&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.get(), sorted.get(), values.get(),
                                           moved.get(), rows);
  });
  task.Print(seconds, Checksum(sorted.get(), rows) + Checksum(moved.get(), rows), "CUB");
}

struct Cusparse {
  static const Cusparse& Get() {
    static const Cusparse kLoaded;
    return kLoaded;
  }
  Cusparse() { call("cusparseCreate", &handle); }

  LoadedLibrary call{"libcusparse.so.12"};
  void* handle = nullptr;
};

void Multiply(Task task, SparseMatrix shape) {
  constexpr int kIndex32 = 2;
  constexpr int kFromZero = 0;
  constexpr int kUntransposed = 0;
  const Cusparse& sparse = Cusparse::Get();
  const std::vector<uint32_t> starts = shape.Offsets();
  const int64_t rows = shape.rows;
  const int64_t entries = starts.back();
  const auto offsets = Allocate<uint32_t>(starts.size());
  Must(cudaMemcpy(offsets.get(), starts.data(), starts.size() * 4, cudaMemcpyHostToDevice));
  const auto columns =
      Tabulate<uint32_t>(entries, [=] __device__(uint32_t entry) { return shape.Column(entry); });
  const auto values = Tabulate<double>(
      entries, [] __device__(uint32_t entry) { return Small(Stream::kWeights, entry); });
  const auto x =
      Tabulate<double>(rows, [] __device__(uint32_t row) { return Small(Stream::kKeys, row); });
  const auto y = Allocate<double>(rows);
  void* x_vector = nullptr;
  void* y_vector = nullptr;
  sparse.call("cusparseCreateDnVec", &x_vector, rows, x.get(), CUDA_R_64F);
  sparse.call("cusparseCreateDnVec", &y_vector, rows, y.get(), CUDA_R_64F);
  const double one = 1;
  const double zero = 0;
  for (const auto& way : {std::pair{2, "cuSPARSE CSR_ALG1"}, std::pair{3, "cuSPARSE CSR_ALG2"}}) {
    Must(cudaMemset(y.get(), 0, rows * sizeof(double)));
    void* matrix = nullptr;
    sparse.call("cusparseCreateCsr", &matrix, rows, rows, entries, offsets.get(), columns.get(),
                values.get(), kIndex32, kIndex32, kFromZero, CUDA_R_64F);
    const auto call = [&](const char* function, void* last) {
      sparse.call(function, sparse.handle, kUntransposed, &one, matrix, x_vector, &zero, y_vector,
                  CUDA_R_64F, way.first, last);
    };
    size_t bytes = 0;
    call("cusparseSpMV_bufferSize", &bytes);
    const auto scratch = Allocate<char>(bytes);
    if (sparse.call.Has("cusparseSpMV_preprocess")) call("cusparseSpMV_preprocess", scratch.get());
    const double seconds = SecondsEach([&] { call("cusparseSpMV", scratch.get()); });
    task.Print(seconds, Checksum(y.get(), rows), way.second);
    sparse.call("cusparseDestroySpMat", matrix);
  }
}

// Lays out the four bands, with each system's rows together or with the systems interleaved.
template <typename T>
void FillBands(T* bands, uint32_t systems, bool interleaved) {
  const uint32_t rows = systems * kSystemSize;
  Fill(bands, 4 * rows, [=] __device__(uint32_t i) {
    const uint32_t place = i % rows;
    const uint32_t row = interleaved ? place % systems * kSystemSize + place / systems : place;
    const uint32_t band = i / rows;
    return band == 0 ? Lower(row) : band == 1 ? Diagonal(row) : band == 2 ? Upper(row) : Right(row);
  });
}

// Both solvers overwrite the right side, and the second the diagonals, so each call has its own.
template <typename T>
void Solve(Task task) {
  constexpr int kThomas = 0;
  const Cusparse& sparse = Cusparse::Get();
  const int size = kSystemSize;
  const int systems = Systems(task.scale);
  const uint32_t rows = systems * size;
  const auto copies = Allocate<T>(size_t{kCalls} * 4 * rows);
  const auto band = [&](size_t call, int which) {
    return copies.get() + (call * 4 + which) * rows;
  };
  for (const bool interleaved : {false, true}) {
    const std::string function = std::string(sizeof(T) == 4 ? "cusparseS" : "cusparseD") +
                                 (interleaved ? "gtsvInterleavedBatch" : "gtsv2StridedBatch");
    const auto call = [&](const std::string& name, int i, void* last) {
      if (interleaved) {
        sparse.call(name, sparse.handle, kThomas, size, band(i, 0), band(i, 1), band(i, 2),
                    band(i, 3), systems, last);
      } else {
        sparse.call(name, sparse.handle, size, band(0, 0), band(0, 1), band(0, 2), band(i, 3),
                    systems, size, last);
      }
    };
    size_t bytes = 0;
    call(function + "_bufferSizeExt", 0, &bytes);
    const auto scratch = Allocate<char>(bytes);
    const double seconds = BestSeconds(
        [&] {
          for (int i = kCalls; i-- > 0;) FillBands(band(i, 0), systems, interleaved);
        },
        [&] {
          for (int i = 0; i < kCalls; ++i) call(function, i, scratch.get());
        });
    const T* x = band(kCalls - 1, 3);
    const uint64_t checksum = Sum(rows, [=] __device__(uint32_t row) {
      return Term(row, FloatWord(x[interleaved ? row % size * systems + row / size : row]));
    });
    task.Print(seconds / kCalls, checksum,
               interleaved ? "cuSPARSE interleaved" : "cuSPARSE strided");
  }
}

// cuRAND orders its counters in another way, so only the balance of the bits is checked.
void Random(Task task) {
  constexpr int kPhilox = 161;
  constexpr int kDefaultOrder = 101;
  constexpr int kDynamicOrder = 104;
  const LoadedLibrary call("libcurand.so.10");
  const uint32_t rows = Elements(task.scale);
  const auto out = Allocate<uint32_t>(rows);
  for (const int order : {kDefaultOrder, kDynamicOrder}) {
    Must(cudaMemset(out.get(), 0, rows * sizeof(uint32_t)));
    void* generator = nullptr;
    call("curandCreateGenerator", &generator, kPhilox);
    call("curandSetPseudoRandomGeneratorSeed", generator, kRandomSeed);
    call("curandSetGeneratorOrdering", generator, order);
    const double seconds =
        SecondsEach([&] { call("curandGenerate", generator, out.get(), size_t{rows}); });
    const uint32_t* words = out.get();
    const double ones = Sum(rows, [=] __device__(uint32_t row) { return __popc(words[row]); });
    task.Print(seconds, std::abs(ones - 16.0 * rows) > 6 * std::sqrt(8.0 * rows), "cuRAND");
    call("curandDestroyGenerator", generator);
  }
}

// A table has two slots of two words for each key.
constexpr uint32_t kWordsForKey = 4;

void RandomReads(Task task) {
  const uint32_t rows = Elements(task.scale);
  const uint32_t size = kWordsForKey * rows;
  const auto table = Tabulate<uint64_t>(size, [] __device__(uint32_t i) { return i; });
  const uint64_t* words = table.get();
  const auto read = [=] __device__(uint32_t row) {
    return words[DrawBelow(Stream::kKeys, row, size)];
  };
  const double seconds = BestSeconds(TakeSum, [&] { StartSum(rows, read); });
  const uint64_t found = TakeSum();
  const uint64_t expected =
      Sum(rows, [=] __device__(uint32_t row) { return DrawBelow(Stream::kKeys, row, size); });
  task.Print(seconds, found != expected, "random reads");
}

void RandomSwaps(Task task) {
  const uint32_t rows = Elements(task.scale);
  const uint32_t size = kWordsForKey * rows;
  const auto table = Allocate<unsigned long long>(size);
  unsigned long long* words = table.get();
  const auto swap = [=] __device__(uint32_t row) {
    return atomicCAS(words + DrawBelow(Stream::kKeys, row, size), 0, 1) == 0;
  };
  const auto clear = [&] {
    TakeSum();
    Must(cudaMemset(words, 0, size * sizeof *words));
  };
  const double seconds = BestSeconds(clear, [&] { StartSum(rows, swap); });
  const uint64_t won = TakeSum();
  const uint64_t filled = Sum(size, [=] __device__(uint32_t i) { return words[i]; });
  task.Print(seconds, won == 0 || won != filled, "random compare-and-swaps");
}

// It learns the compacted length in its first run, so that later ones need not wait for it. The
// last call writes straight to the host.
void Chain(Task task) {
  constexpr size_t kScratchBytes = 1 << 20;
  const auto input = Integers(kChainLength);
  const auto memory = Allocate<uint32_t>(5 * kChainLength + 1);
  const auto flag_memory = Allocate<uint8_t>(kChainLength);
  const auto scratch = Allocate<char>(kScratchBytes);
  uint32_t* a = memory.get();
  uint32_t* b = a + kChainLength;
  uint32_t* c = b + kChainLength;
  uint32_t* d = c + kChainLength;
  uint32_t* e = d + kChainLength;
  uint32_t* scalar = e + kChainLength;
  uint32_t* x = input.get();
  uint8_t* flags = flag_memory.get();
  uint32_t* answer = nullptr;
  Must(cudaMallocHost(&answer, sizeof *answer));
  size_t bytes = kScratchBytes;
  uint32_t n = 0;
  const auto scan = [&](uint32_t* in, uint32_t* out) {
    Must(cub::DeviceScan::InclusiveSum(scratch.get(), bytes, in, out, n));
  };
  const auto sort = [&](uint32_t* in, uint32_t* out) {
    Must(cub::DeviceRadixSort::SortKeys(scratch.get(), bytes, in, out, n));
  };
  const auto reduce = [&](uint32_t* in, uint32_t* out) {
    Must(cub::DeviceReduce::Sum(scratch.get(), bytes, in, out, n));
  };
  uint32_t kept = 0;
  std::vector<double> seconds;
  for (int run = 0; run < kChainRuns; ++run) {
    *answer = 0;
    const Stopwatch stopwatch;
    n = kChainLength;
    Fill(a, n, [=] __device__(uint32_t i) { return x[i] * kScrambler; });
    Fill(b, n, [=] __device__(uint32_t i) { return a[i] >> kChainShift; });
    Fill(b, n, [=] __device__(uint32_t i) { return b[i] ^ a[i]; });
    scan(b, a);
    sort(a, c);
    Fill(c, n, [=] __device__(uint32_t i) { return c[i] * kScrambler; });
    reduce(c, scalar);
    Fill(a, n, [=] __device__(uint32_t i) { return *scalar - c[i]; });
    scan(a, d);
    Fill(flags, n, [=] __device__(uint32_t i) { return d[i] < c[i]; });
    Must(cub::DeviceSelect::Flagged(scratch.get(), bytes, d, flags, e, scalar, n));
    if (run == 0) kept = Fetch(scalar);
    n = kept;
    Fill(a, n, [=] __device__(uint32_t i) { return e[i] * kScrambler; });
    sort(a, b);
    Fill(b, n, [=] __device__(uint32_t i) { return b[i] ^ e[i]; });
    reduce(b, scalar);
    Fill(b, n, [=] __device__(uint32_t i) { return b[i] + *scalar; });
    scan(b, a);
    Fill(a, n, [=] __device__(uint32_t i) { return a[i] * kScrambler; });
    Fill(a, n, [=] __device__(uint32_t i) { return a[i] ^ b[i]; });
    reduce(a, answer);
    Must(cudaStreamSynchronize(nullptr));
    seconds.push_back(stopwatch.Seconds());
  }
  task.Print(Median(seconds), *answer, "CUB");
  Must(cudaFreeHost(answer));
}

void Run(Task task) {
  const std::map<std::string, void (*)(Task)> pieces = {
      {"reduce", Reduce},
      {"scan", Scan<uint32_t>},
      {"segmented-scan", SegmentedScan},
      {"compact", Compact},
      {"scan-f32", Scan<float>},
      {"scan-f64", Scan<double>},
      {"sort-keys", SortKeys},
      {"sort-pairs", SortPairs},
      {"spmv-stencil", [](Task t) { Multiply(t, SparseMatrix::Stencil(t.scale)); }},
      {"spmv-power-law", [](Task t) { Multiply(t, SparseMatrix::PowerLaw(t.scale)); }},
      {"tridiagonal-f32", Solve<float>},
      {"tridiagonal-f64", Solve<double>},
      {"random", Random},
      {"table-find", RandomReads},
      {"table-insert", RandomSwaps},
      {"chain", Chain}};
  try {
    if (!pieces.contains(task.piece)) throw std::runtime_error("there is no such piece");
    Must(cudaSetDevice(0));
    pieces.at(task.piece)(task);
  } catch (const std::runtime_error& error) {
    task.Print(0, 0, error.what());
  }
}

}  // namespace hearth::bench::vectors

int main(int argc, char** argv) {
  const double scale = argc > 2 ? std::atof(argv[1]) : 0;
  if (!(scale > 0 && scale <= 10)) {
    std::fputs("usage: hearth_vector_peer SCALE PIECE...\n", stderr);
    return 2;
  }
  for (int i = 2; i < argc; ++i) hearth::bench::vectors::Run({argv[i], scale});
}
