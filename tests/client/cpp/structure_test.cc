#include <future>
#include <limits>

#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class ClientStructureTest : public ConnectedTest {
 protected:
  template <QueueKey Key>
  void CheckExtremes() {
    using Payload = typename Queue<Key>::Payload;
    constexpr Key kLow = std::numeric_limits<Key>::lowest();
    constexpr Key kHigh = std::numeric_limits<Key>::max();
    constexpr Payload kFull = std::numeric_limits<Payload>::max();
    const auto queue = Must(Queue<Key>::Create(client));
    Must(queue.Insert({kHigh, Key{1}}, {kFull, 2}));
    Must(queue.Insert(kLow, kFull));
    EXPECT_EQ(Must(queue.Insert(kHigh)), 4);
    EXPECT_THAT(Must(queue.Peek()).keys, ElementsAre(kLow));
    const auto entries = Must(queue.DeleteMin(5));
    EXPECT_THAT(entries.keys, ElementsAre(kLow, 1, kHigh, kHigh));
    EXPECT_THAT(entries.payloads, ElementsAre(kFull, 2, 0, kFull));
  }

  std::string LookUp(const Array& array, Handle version) const {
    Program program;
    program.ArrayLookup(array, version, 0);
    return ReasonFor(client.Run(program));
  }
};

TEST_F(ClientStructureTest, QueuesOfEveryKeyTypeKeepExtremeValuesExact) {
  CheckExtremes<uint32_t>();
  CheckExtremes<uint64_t>();
  CheckExtremes<int32_t>();
  CheckExtremes<int64_t>();
  CheckExtremes<float>();
  CheckExtremes<double>();
}

TEST_F(ClientStructureTest, ClientsThatRaceToCreateAQueueAllGetTheSameOne) {
  constexpr int kClients = 4;
  constexpr int kNames = 20;
  std::vector<std::future<void>> racers(kClients);
  for (auto& racer : racers) {
    racer = std::async(std::launch::async, [own = Connect()] {
      for (int i = 0; i < kNames; ++i) {
        Must(Must(Queue<>::OpenOrCreate(own, std::to_string(i))).Insert(1));
      }
    });
  }
  for (auto& racer : racers) racer.get();
  for (int i = 0; i < kNames; ++i) {
    EXPECT_EQ(Must(Must(Queue<>::Open(client, std::to_string(i))).Size()), kClients);
  }
}

TEST_F(ClientStructureTest, ANameOfAnotherKindOrTypeDoesNotOpen) {
  Must(Queue<float>::OpenOrCreate(client, "jobs"));
  EXPECT_EQ(Queue<>::OpenOrCreate(client, "jobs").status().message(),
            "\"jobs\" is a queue of f32, not a queue of u64");
  EXPECT_EQ(ReasonFor(Array::Open(client, "jobs")), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(Array::Open(client, "absent")), "NAME_NOT_FOUND");
}

TEST_F(ClientStructureTest, ANamedVectorOpensWithItsLength) {
  Must(Must(Vector<float>::Upload(Connect(), {1.5, 2.5, 3.5})).Bind("weights"));
  const auto vector = Must(Vector<float>::Open(client, "weights"));
  Must(client.Drop("weights"));
  Must(vector.Write(1, 9.0F));
  EXPECT_THAT(Must(vector.Read()), ElementsAre(1.5, 9.0, 3.5));
  EXPECT_EQ(ReasonFor(vector.Read(2, UINT64_MAX)), "OUT_OF_RANGE");
}

TEST_F(ClientStructureTest, ABatchOfOneVersionStandsForEveryRow) {
  const auto array = Must(Array::Create(client));
  const Versions branches = Must(array.Update(Must(array.Empty()), {1, 2}, {10, UINT64_MAX}));
  EXPECT_THAT(Must(array.Lookup(branches, 2)).values, ElementsAre(0, UINT64_MAX));
  EXPECT_THAT(Must(array.Lookup(branches[0], {1, 2, 1})).found, ElementsAre(1, 0, 1));
  EXPECT_EQ(Must(array.Get(branches[0], 1)), 10);
  EXPECT_EQ(Must(array.Get(branches[1], 1)), std::nullopt);
  EXPECT_EQ(ReasonFor(array.Get(branches, 1)), "UNEQUAL_LENGTHS");
  EXPECT_THAT(branches[2].handles(), IsEmpty());
}

TEST_F(ClientStructureTest, ANameMovesOnlyUnderItsCondition) {
  const auto array = Must(Array::Create(client));
  const Versions versions = Must(array.Update(Must(array.Empty()), 5, {1, 2, 3}));
  EXPECT_EQ(ReasonFor(versions.Bind("head")), "INVALID_ARGUMENT");
  const uint64_t first = Must(versions[0].Bind("head"));
  EXPECT_EQ(ReasonFor(versions[1].Bind("head")), "NAME_CONFLICT");
  Must(versions[1].Bind("head", Replace::IfRevision(first)));
  EXPECT_EQ(ReasonFor(versions[2].Bind("head", Replace::IfRevision(first))), "NAME_CONFLICT");
  const uint64_t last = Must(versions[2].Bind("head", Replace::Always()));
  const OpenedArray opened = Must(Array::Open(Connect(), "head"));
  EXPECT_EQ(opened.revision, last);
  EXPECT_EQ(Must(opened.array.Get(opened.version, 5)), 3);
}

TEST_F(ClientStructureTest, OperatorsCircuitsAndCubeListsAgreeOnAMultiplexer) {
  const auto manager = Must(BddManager::Create(client, 3));
  const Functions x = Must(manager.Variables({0, 1, 2}));
  const Functions mux = Must(manager.Ite(x[0], x[1], x[2]));
  const Functions by_operators =
      Must(manager.Apply(BddOperator::kOr, Must(manager.Apply(BddOperator::kAnd, x[0], x[1])),
                         Must(manager.Apply(BddOperator::kNotFAndG, x[0], x[2]))));
  EXPECT_THAT(Must(manager.Equal(mux, by_operators)), ElementsAre(1));

  Circuit circuit(3);
  const Signal a = Circuit::Input(0), b = Circuit::Input(1), c = Circuit::Input(2);
  circuit.AddOutput(circuit.Ite(a, b, c));
  circuit.AddOutput(circuit.Or({circuit.And({a, b}), circuit.And({!a, c})}));
  circuit.AddOutput(circuit.Xor({circuit.Ite(a, b, c), Circuit::Constant(true)}));
  EXPECT_THAT(Must(manager.Equal(mux, Must(manager.Build(circuit)))), ElementsAre(1, 1, 0));
  const Functions swapped = Must(manager.Build(circuit, Must(manager.Variables({0, 2, 1}))));
  EXPECT_THAT(
      Must(manager.Equal(swapped[0], Must(manager.Ite(Must(manager.Not(x[0])), x[1], x[2])))),
      ElementsAre(1));

  CubeList cubes;
  cubes.AddOutput({cubes.AddCube({CubeList::Literal(0, true), CubeList::Literal(1, true)}),
                   cubes.AddCube({CubeList::Literal(0, false), CubeList::Literal(2, true)})});
  EXPECT_THAT(Must(manager.Equal(mux, Must(manager.Build(cubes)))), ElementsAre(1));
  EXPECT_EQ(Must(manager.NodeCount(mux)), 3);
  EXPECT_THAT(Must(manager.ModelCount(Must(manager.Constant(true)))), ElementsAre("8"));
}

TEST_F(ClientStructureTest, CollectingFreesTheFunctionsThatHaveGoneOutOfScope) {
  const auto manager = Must(BddManager::Create(client, 4));
  const Functions kept = Must(manager.Variables(0));
  {
    const Functions others = Must(manager.Variables({1, 2, 3}));
    EXPECT_EQ(Must(manager.Collect()), 4);
    Must(others[0].Bind("named"));
  }
  EXPECT_EQ(Must(manager.Collect()), 2);
  const OpenedBdd opened = Must(BddManager::Open(client, "named"));
  EXPECT_THAT(Must(opened.manager.ModelCount(opened.function)), ElementsAre("8"));
}

TEST_F(ClientStructureTest, TheLastPartOfABatchReleasesItWithoutAnotherCall) {
  const auto array = Must(Array::Create(client));
  Versions batch = Must(array.Update(Must(array.Empty()), {1, 2}, 0));
  const Handle first = batch.handles()[0];
  batch = batch[1];
  Must(client.FlushReleases());
  EXPECT_EQ(LookUp(array, first), "OK");
  batch = {};
  EXPECT_TRUE(Eventually([&] { return LookUp(array, first) == "STALE_HANDLE"; }));
}

TEST_F(ClientStructureTest, AHandleReleasedTwiceFailsNoCallAndHoldsUpNoOtherRelease) {
  const auto array = Must(Array::Create(client));
  std::vector<Versions> batches(9);
  std::vector<Handle> handles;
  for (Versions& batch : batches) {
    batch = Must(array.Empty());
    handles.push_back(batch.handles()[0]);
  }
  Program by_hand;
  by_hand.ArrayDelete(array, batches[4]);
  Must(client.Run(by_hand).status());
  batches.clear();
  Must(client.FlushReleases());
  for (const Handle handle : handles) EXPECT_EQ(LookUp(array, handle), "STALE_HANDLE");
}

class ClientSmallMemoryTest : public ConnectedTest {
 protected:
  static testing::DaemonOptions Small() {
    testing::DaemonOptions options;
    options.memory_bytes = 256 << 20;
    return options;
  }
  ClientSmallMemoryTest() : ConnectedTest(Small()) {}
};

TEST_F(ClientSmallMemoryTest, TheMemoryOfADestroyedObjectServesTheVeryNextCall) {
  constexpr uint64_t kOverHalf = 130 << 20;
  for (int round = 0; round < 4; ++round) Must(Vector<uint8_t>::Create(client, kOverHalf));
  const auto held = Must(Vector<uint8_t>::Create(client, kOverHalf));
  EXPECT_EQ(ReasonFor(Vector<uint8_t>::Create(client, kOverHalf)), "OUT_OF_MEMORY");
}

}  // namespace
}  // namespace hearth::client_test
