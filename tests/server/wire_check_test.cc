// Long packed lists, most of which the check passes over a word at a time.
#include "server/rpc/wire_check.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/unknown_field_set.h>
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "hearth/v1/program.pb.h"

namespace hearth::server {
namespace {

// Checks a program whose circuit has any numbers in one list, and which arrives in pieces.
WireReport CheckList(int field, const std::vector<uint64_t>& values, int piece_bytes) {
  v1::Program program;
  v1::BddCircuit& circuit = *program.add_instructions()->mutable_bdd_build()->mutable_circuit();
  std::string& list =
      *v1::BddCircuit::GetReflection()->MutableUnknownFields(&circuit)->AddLengthDelimited(field);
  for (uint64_t value : values) {
    for (; value >= 128; value /= 128) list += static_cast<char>(128 + value % 128);
    list += static_cast<char>(value);
  }
  const std::string bytes = program.SerializeAsString();
  google::protobuf::io::ArrayInputStream stream(bytes.data(), static_cast<int>(bytes.size()),
                                                piece_bytes);
  return CheckWire(stream, *v1::Program::descriptor());
}

TEST(WireCheckTest, AListCostsTheSameInPiecesOfAnySizeAndATooLargeNumberIsFoundAnywhere) {
  constexpr int kField = v1::BddCircuit::kFaninsFieldNumber;
  std::mt19937 random(1);
  std::vector<uint64_t> values(200);
  for (uint64_t& value : values) value = random() >> (random() % 32);
  for (const int piece_bytes : {13, 4096}) {
    EXPECT_TRUE(CheckList(kField, values, piece_bytes).status.ok());
    EXPECT_EQ(CheckList(kField, values, piece_bytes).host_bytes,
              CheckList(kField, values, 1).host_bytes);
    for (size_t i = 0; i < values.size(); ++i) {
      std::vector<uint64_t> wrong = values;
      wrong[i] = uint64_t{1} << 32;
      EXPECT_TRUE(absl::IsOutOfRange(CheckList(kField, wrong, piece_bytes).status)) << i;
    }
  }
}

TEST(WireCheckTest, AnUnknownEnumIsFoundAmongKnownOnes) {
  for (const uint64_t gate : {4, 5, 65, 129}) {
    std::vector<uint64_t> gates(40, v1::BDD_GATE_AND);
    gates[20] = gate;
    EXPECT_EQ(CheckList(v1::BddCircuit::kGatesFieldNumber, gates, 4096).status.ok(), gate == 4);
  }
}

TEST(WireCheckTest, AFieldThatPassesTheEndOfItsMessageOrOfTheRequestIsRefused) {
  v1::Program program;
  for (int i = 0; i < 2; ++i) {
    v1::VectorChoose& choose = *program.add_instructions()->mutable_vector_choose();
    choose.mutable_flags()->mutable_packed()->set_data("abc");
    for (int j = 0; j < 12; ++j) choose.mutable_if_true()->mutable_unsigned_list()->add_values(300);
    choose.mutable_if_false()->mutable_double_list()->add_values(0);
  }
  const auto passes = [](const std::string& bytes) {
    google::protobuf::io::ArrayInputStream stream(bytes.data(), static_cast<int>(bytes.size()));
    return CheckWire(stream, *v1::Program::descriptor()).status.ok();
  };
  const std::string whole = program.SerializeAsString();
  EXPECT_TRUE(passes(whole));
  for (size_t at = 0; at < whole.size(); ++at) {
    EXPECT_EQ(passes(whole.substr(0, at)), at % (whole.size() / 2) == 0) << at;
    for (const int change : {-1, 1, 8, 128}) {
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] + change);
      EXPECT_TRUE(!passes(changed) || program.ParseFromString(changed)) << at << " by " << change;
    }
  }
}

}  // namespace
}  // namespace hearth::server
