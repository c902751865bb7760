#include "client/cpp/single_lookup.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "client/cpp/session.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {
namespace {

// Writes messages of under 128 bytes, whose lengths therefore take one.
class ShortWriter {
 public:
  ShortWriter() = default;
  ShortWriter(const ShortWriter&) = delete;
  ShortWriter& operator=(const ShortWriter&) = delete;

  std::span<const uint8_t> bytes() const { return {room_.data(), end_}; }

  void Number(uint64_t field, uint64_t number) {
    Varint(field << 3);
    Varint(number);
  }

  template <typename Fill>
  void Part(uint64_t field, Fill fill) {
    Varint(field << 3 | 2);
    uint8_t* const length = end_++;
    fill();
    *length = static_cast<uint8_t>(end_ - length - 1);
  }

  template <typename T>
  void Column(uint64_t field, v1::ElementType type, T value) {
    Part(field, [&] {
      Part(v1::Column::kPackedFieldNumber, [&] {
        Number(v1::PackedColumn::kTypeFieldNumber, type);
        Part(v1::PackedColumn::kDataFieldNumber, [&] {
          std::memcpy(end_, &value, sizeof value);
          end_ += sizeof value;
        });
      });
    });
  }

 private:
  void Varint(uint64_t number) {
    end_ = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, end_);
  }

  std::array<uint8_t, 127> room_;
  uint8_t* end_ = room_.data();
};

// It takes the answer from where it would be, and then sees that the reply is just that.
std::optional<SingleLookup::Answer> ReadLookupReply(std::span<const uint8_t> reply) {
  constexpr size_t kValueOffset = 10;
  uint64_t value = 0;
  if (reply.size() < kValueOffset + sizeof value) return std::nullopt;
  std::memcpy(&value, &reply[kValueOffset], sizeof value);
  const uint8_t found = reply.back();
  ShortWriter expected;
  expected.Part(v1::Results::kResultsFieldNumber, [&] {
    expected.Column(v1::Result::kColumnsFieldNumber, v1::ELEMENT_TYPE_U64, value);
    expected.Column(v1::Result::kColumnsFieldNumber, v1::ELEMENT_TYPE_U8, found);
  });
  if (!std::ranges::equal(reply, expected.bytes())) return std::nullopt;
  return SingleLookup::Answer{value, found != 0};
}

}  // namespace

std::optional<SingleLookup::Answer> SingleLookup::Try(const Client& client) const {
  const Session& session = *client.session_;
  if (!session.CheckUsable().ok()) return std::nullopt;
  Lease& lease = session.lease();
  const std::shared_ptr<SameHostChannel> ring = lease.ring();
  if (ring == nullptr) return std::nullopt;

  ShortWriter program;
  program.Part(v1::Program::kInstructionsFieldNumber, [&] {
    program.Number(v1::Instruction::kDeliveryFieldNumber, v1::DELIVERY_PACKED);
    program.Part(v1::Instruction::kArrayLookupFieldNumber, [&] {
      program.Part(v1::ArrayLookup::kArrayFieldNumber,
                   [&] { program.Number(v1::StructureRef::kHandleFieldNumber, array); });
      program.Column(v1::ArrayLookup::kVersionsFieldNumber, v1::ELEMENT_TYPE_U64, version);
      program.Column(v1::ArrayLookup::kIndicesFieldNumber, v1::ELEMENT_TYPE_U32, index);
    });
  });
  program.Number(v1::Program::kLeaseFieldNumber, lease.id());
  program.Number(v1::Program::kReceivedThroughFieldNumber, lease.AllSettledThrough());

  std::optional<Answer> answer;
  ring->Ask(program.bytes(),
            [&](std::span<const uint8_t> reply) { answer = ReadLookupReply(reply); });
  return answer;
}

}  // namespace hearth::internal
