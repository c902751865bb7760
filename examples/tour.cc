// Uses a priority queue, a versioned array and a BDD manager in the daemon that $HEARTH_SERVER
// names, or else in the one at the default address.
#include <hearth/hearth.h>

#include <cstdlib>
#include <iostream>

namespace {

template <typename T>
T OrExit(absl::StatusOr<T> result) {
  if (!result.ok()) {
    std::cerr << "tour: " << result.status().message() << "\n";
    std::exit(EXIT_FAILURE);
  }
  return *std::move(result);
}

void ShowQueue(const hearth::Client& client) {
  const auto queue = OrExit(hearth::Queue<double>::Create(client));
  OrExit(queue.Insert({2.5, -1.0, 7.25}, {10, 20, 30}));
  const auto least = OrExit(queue.DeleteMin(2));
  std::cout << "queue: the least keys are " << least.keys[0] << " and " << least.keys[1] << "\n";
}

void ShowArray(const hearth::Client& client) {
  const auto array = OrExit(hearth::Array::Create(client));
  const hearth::Versions before = OrExit(array.Update(OrExit(array.Empty()), 7, 100));
  const hearth::Versions after = OrExit(array.Update(before, 7, 200));
  std::cout << "array: index 7 is " << OrExit(array.Get(after, 7)).value_or(0) << ", and still "
            << OrExit(array.Get(before, 7)).value_or(0) << " in the older version\n";
}

// One program, and so one round trip: the intermediate results never leave the daemon.
void ShowBdd(const hearth::Client& client) {
  constexpr uint32_t kInputs = 100;
  hearth::Circuit parity(kInputs);
  std::vector<hearth::Signal> inputs(kInputs);
  for (uint32_t i = 0; i < kInputs; ++i) inputs[i] = hearth::Circuit::Input(i);
  parity.AddOutput(parity.Xor(inputs));

  hearth::Program program;
  const auto manager = program.BddCreate(kInputs, hearth::Delivery::kDiscard);
  const auto function = program.BddBuild(manager, parity, hearth::Delivery::kDiscard);
  const auto nodes = program.BddNodeCount(manager, function);
  const auto models = program.BddModelCount(manager, function);
  const hearth::Results results = client.Run(program);
  std::cout << "bdd: the parity of " << kInputs << " bits has " << OrExit(results.One(nodes))
            << " nodes and " << OrExit(results.Text(models))[0] << " models\n";
}

}  // namespace

int main() {
  const auto client = OrExit(hearth::Client::Connect());
  ShowQueue(client);
  ShowArray(client);
  ShowBdd(client);
}
