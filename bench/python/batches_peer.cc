// The C++ side of batches.py, which has made the structures "array" and "table".
//
// Usage: hearth_batches_peer ADDRESS ROWS
//
// For each line "WORK plain|buffers CALLS" it makes those calls, and prints their median time in
// seconds and the checksum of the last one's answer.
#include <hearth/hearth.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

// As in batches.py.
constexpr uint64_t kScatter = 0x9E3779B97F4A7C15;
constexpr uint32_t kIndices = 1 << 17;

template <typename T>
T Must(absl::StatusOr<T> value) {
  if (value.ok()) return *std::move(value);
  std::cerr << "hearth_batches_peer: " << value.status().message() << '\n';
  std::_Exit(1);
}

// It depends on the order too.
template <typename Column>
uint64_t Checksum(const Column& column) {
  uint64_t sum = 0;
  uint64_t place = 0;
  for (const uint64_t value : column) sum += value * ++place;
  return sum;
}

template <typename T>
struct Input {
  void Share(const Client& client) {
    buffer = Must(client.NewBuffer<T>(plain.size()));
    std::ranges::copy(plain, buffer.begin());
  }

  std::vector<T> plain;
  Buffer<T> buffer;
};

class BatchesPeer {
 public:
  BatchesPeer(const std::string& address, uint64_t rows)
      : client_(Must(Client::Connect({.address = address}))),
        array_(Must(Array::Open(client_, "array"))),
        table_(Must(Table<>::Open(client_, "table"))),
        queue_(Must(Queue<>::Create(client_))),
        rows_(rows) {
    for (uint64_t row = 0; row < rows; ++row) {
      keys_.plain.push_back((row + 1) * kScatter);
      payloads_.plain.push_back(row);
      indices_.plain.push_back((keys_.plain.back() >> 32) % kIndices);
    }
    keys_.Share(client_);
    payloads_.Share(client_);
    indices_.Share(client_);
  }

  // The checksum is taken after the clock has stopped, and only if asked for.
  uint64_t Call(const std::string& work, bool buffers, bool check, double& seconds) {
    const Stopwatch clock;
    const auto finish = [&](const auto&... columns) -> uint64_t {
      seconds = clock.Seconds();
      return check ? (Checksum(columns) + ...) : 0;
    };
    return buffers ? CallWithBuffers(work, finish) : CallWithVectors(work, finish);
  }

 private:
  // The structures' own methods, which give std::vectors.
  uint64_t CallWithVectors(const std::string& work, const auto& finish) {
    if (work == "lookup") {
      const auto [values, found] = Must(array_.array.Lookup(array_.version, indices_.plain));
      return finish(values, found);
    }
    if (work == "find") {
      const auto [values, found] = Must(table_.Find(keys_.plain));
      return finish(values, found);
    }
    if (work == "queue") {
      Must(queue_.Insert(keys_.plain, payloads_.plain));
      const auto [keys, payloads] = Must(queue_.DeleteMin(rows_));
      return finish(keys, payloads);
    }
    Program program;
    const ResultRef sorted = program.VectorSort(keys_.plain);
    return finish(Must(client_.Run(program).Get<uint64_t>(sorted)));
  }

  // The quickest way that the client has: buffers in, and views out.
  uint64_t CallWithBuffers(const std::string& work, const auto& finish) {
    Program program;
    if (work == "lookup" || work == "find") {
      const auto [values, found] =
          work == "find" ? program.TableFind(table_, keys_.buffer)
                         : program.ArrayLookup(array_.array, array_.version, indices_.buffer);
      const Results results = client_.Run(program);
      return finish(Must(results.View<uint64_t>(values)), Must(results.View<uint8_t>(found)));
    }
    if (work == "queue") {
      Program insert;
      const ResultRef size = insert.QueueInsert(queue_, keys_.buffer, payloads_.buffer);
      Must(client_.Run(insert).One(size));
      const auto [keys, payloads] = program.QueueDeleteMin(queue_, rows_);
      const Results results = client_.Run(program);
      return finish(Must(results.View<uint64_t>(keys)), Must(results.View<uint64_t>(payloads)));
    }
    const ResultRef sorted = program.VectorSort(keys_.buffer);
    const Results results = client_.Run(program);
    return finish(Must(results.View<uint64_t>(sorted)));
  }

  Client client_;
  OpenedArray array_;
  Table<> table_;
  Queue<> queue_;
  uint64_t rows_;
  Input<uint64_t> keys_;
  Input<uint64_t> payloads_;
  Input<uint32_t> indices_;
};

void Serve(BatchesPeer& peer) {
  std::string work;
  std::string form;
  for (size_t calls = 0; std::cin >> work >> form >> calls && calls > 0;) {
    std::vector<double> seconds(calls);
    uint64_t checksum = 0;
    for (size_t call = 0; call < calls; ++call) {
      checksum = peer.Call(work, form == "buffers", call + 1 == calls, seconds[call]);
    }
    std::cout << Median(seconds) << ' ' << checksum << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace hearth::bench

int main(int count, char** words) {
  uint64_t rows = 0;
  if (count != 3 || !absl::SimpleAtoi(words[2], &rows)) {
    std::cerr << "Usage: hearth_batches_peer ADDRESS ROWS\n";
    return 2;
  }
  hearth::bench::BatchesPeer peer(words[1], rows);
  hearth::bench::Serve(peer);
  return 0;
}
