// The rates of queue and array operations for one client, by batch size and by where columns live.
#include <hearth/hearth.h>

#include <functional>
#include <queue>
#include <random>

#include "absl/strings/str_format.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

// Updates branch from this many versions, which have one cell each.
constexpr uint32_t kParents = 1024;

// Seconds for the two operations on a structure: filling it, and reading it.
struct Times {
  double write = 0;
  double read = 0;
};

// Runs one instruction for each batch of some columns. Either each batch is a call that carries
// its operands and results, or they all make one program whose columns stay on the device.
class Batches {
 public:
  // Adds the instruction for the rows from `start` on.
  using Instruction = std::function<void(Program& program, uint64_t start, Delivery delivery)>;
  // Gives the operand for the rows from `start` on.
  using Column = std::function<Operand(uint64_t start)>;

  Batches(const Daemon& daemon, uint64_t size, uint64_t rows, bool resident)
      : client_(daemon.Connect()), size_(size), rows_(rows), resident_(resident) {}

  const Client& client() const { return client_; }
  uint64_t size() const { return size_; }

  // `values` must outlive the column.
  template <Element T>
  Column Load(const std::vector<T>& values) const {
    if (!resident_) {
      return [&values, this](uint64_t start) { return absl::MakeConstSpan(&values[start], size_); };
    }
    return [vector = Must(Vector<T>::Upload(client_, values)), this](uint64_t start) {
      return vector.slice(start, size_);
    };
  }

  double Time(const Instruction& add) {
    replies_.clear();
    const Stopwatch stopwatch;
    Program program;
    for (uint64_t start = 0; start < rows_; start += size_) {
      add(program, start, resident_ ? Delivery::kResident : Delivery::kReturn);
      if (resident_ && start + size_ < rows_) continue;
      Must(replies_.emplace_back(client_.Run(program)).status());
      program.Clear();
    }
    return stopwatch.Seconds();
  }

  // One result column of the instructions that were last timed, end to end.
  template <Element T>
  std::vector<T> Result(uint32_t column) const {
    std::vector<T> whole;
    for (const Results& reply : replies_) {
      for (ResultRef ref{0, column}; ref.instruction < reply.size(); ++ref.instruction) {
        const std::vector<T> part =
            Must(resident_ ? Vector<T>::Adopt(client_, Must(reply.Resident(ref))).Read()
                           : reply.Get<T>(ref));
        whole.insert(whole.end(), part.begin(), part.end());
      }
    }
    return whole;
  }

 private:
  Client client_;
  uint64_t size_;
  uint64_t rows_;
  bool resident_;
  std::vector<Results> replies_;
};

template <typename T>
std::vector<T> RandomColumn(uint64_t rows, uint64_t seed) {
  std::vector<T> column(rows);
  std::ranges::generate(column, std::mt19937_64(seed));
  return column;
}

// Random entries go in, and then all come out. The standard library's queue is peer and model.
class QueueWork {
 public:
  explicit QueueWork(uint64_t rows)
      : in_{RandomColumn<uint64_t>(rows, 1), RandomColumn<uint64_t>(rows, 2)},
        out_{std::vector<uint64_t>(rows), std::vector<uint64_t>(rows)} {
    using Entry = std::pair<uint64_t, uint64_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> peer;
    const Stopwatch inserting;
    for (uint64_t row = 0; row < rows; ++row) peer.emplace(in_.keys[row], in_.payloads[row]);
    peer_.write = inserting.Seconds();
    const Stopwatch deleting;
    for (uint64_t row = 0; row < rows; ++row, peer.pop()) {
      std::tie(out_.keys[row], out_.payloads[row]) = peer.top();
    }
    peer_.read = deleting.Seconds();
  }

  const Times& peer() const { return peer_; }

  Times Run(Batches batches) const {
    const Queue<> queue = Must(Queue<>::Create(batches.client()));
    const Batches::Column keys = batches.Load(in_.keys);
    const Batches::Column payloads = batches.Load(in_.payloads);
    Times times;
    times.write = batches.Time([&](Program& program, uint64_t start, Delivery /*delivery*/) {
      program.QueueInsert(queue, keys(start), payloads(start));
    });
    Check(Must(queue.Size()) == in_.keys.size(), "a queue's size");
    times.read = batches.Time([&](Program& program, uint64_t /*start*/, Delivery delivery) {
      program.QueueDeleteMin(queue, batches.size(), delivery);
    });
    Check(batches.Result<uint64_t>(0) == out_.keys && batches.Result<uint64_t>(1) == out_.payloads,
          "the entries that left a queue");
    return times;
  }

 private:
  Queue<>::Entries in_;
  Queue<>::Entries out_;
  Times peer_;
};

// Each update sets a random index in a new version. Each lookup asks a random one of those for its
// own index, its parent's, or a random one.
Times RunArray(Batches batches, uint64_t rows) {
  const Array array = Must(Array::Create(batches.client()));
  const std::vector<uint32_t> parent_indices = RandomColumn<uint32_t>(kParents, 1);
  const std::vector<uint64_t> parent_values = RandomColumn<uint64_t>(kParents, 2);
  const Versions parents = Must(array.Update(Must(array.Empty()), parent_indices, parent_values));

  std::vector<Handle> versions(rows);
  for (uint64_t row = 0; row < rows; ++row) versions[row] = parents.handles()[row % kParents];
  const std::vector<uint32_t> indices = RandomColumn<uint32_t>(rows, 3);
  const std::vector<uint64_t> values = RandomColumn<uint64_t>(rows, 4);
  Batches::Column version_column = batches.Load(versions);
  Batches::Column index_column = batches.Load(indices);
  const Batches::Column value_column = batches.Load(values);
  Times times;
  times.write = batches.Time([&](Program& program, uint64_t start, Delivery delivery) {
    program.ArrayUpdate(array, version_column(start), index_column(start), value_column(start),
                        delivery);
  });
  const std::vector<Handle> made = batches.Result<Handle>(0);
  Check(made.size() == rows, "the length of an update");

  std::mt19937_64 random(rows);
  std::vector<uint32_t> asked = RandomColumn<uint32_t>(rows, 5);
  Array::Lookups expected{std::vector<uint64_t>(rows), std::vector<uint8_t>(rows)};
  for (uint64_t row = 0; row < rows; ++row) {
    const uint64_t child = random() % rows;
    const uint64_t parent = child % kParents;
    versions[row] = made[child];
    if (row % 3 != 2) asked[row] = row % 3 == 0 ? indices[child] : parent_indices[parent];
    if (asked[row] != indices[child] && asked[row] != parent_indices[parent]) continue;
    expected.values[row] = asked[row] == indices[child] ? values[child] : parent_values[parent];
    expected.found[row] = 1;
  }
  version_column = batches.Load(versions);
  index_column = batches.Load(asked);
  times.read = batches.Time([&](Program& program, uint64_t start, Delivery delivery) {
    program.ArrayLookup(array, version_column(start), index_column(start), delivery);
  });
  Check(batches.Result<uint64_t>(0) == expected.values &&
            batches.Result<uint8_t>(1) == expected.found,
        "the lookups");
  return times;
}

}  // namespace

void BenchmarkStructures(const Daemon& daemon, const StructuresFlags& flags) {
  absl::PrintF(
      "Millions of rows a second, into and out of a new structure. gRPC: a call for each batch.\n"
      "Resident: one program for all the batches, whose columns stay on the device.\n");
  absl::PrintF("%-17s %8s %8s %10s %10s %s\n", "", "batch", "rows", "gRPC", "resident",
               "std::priority_queue");
  for (const uint64_t size : flags.batches) {
    const uint64_t rows = size * std::clamp<uint64_t>(flags.rows / size, 1, flags.rounds);
    const auto batches = [&](bool resident) { return Batches(daemon, size, rows, resident); };
    const auto print = [&](const char* name, const std::vector<Times>& routes, double Times::* of) {
      absl::PrintF("%-17s %8d %8d", name, size, rows);
      for (const Times& times : routes) absl::PrintF(" %10.3f", rows / (times.*of) / 1e6);
      absl::PrintF("\n");
    };
    const QueueWork work(rows);
    const std::vector<Times> queue = {work.Run(batches(false)), work.Run(batches(true)),
                                      work.peer()};
    print("queue insert", queue, &Times::write);
    print("queue delete-min", queue, &Times::read);
    const std::vector<Times> array = {RunArray(batches(false), rows),
                                      RunArray(batches(true), rows)};
    print("array update", array, &Times::write);
    print("array lookup", array, &Times::read);
  }
}

}  // namespace hearth::bench
