#include "server/engine/job.h"

#include <algorithm>
#include <cstring>

#include "server/status_macros.h"

namespace hearth::server {
namespace {

class JobImage {
 public:
  JobImage(const Device::Slot& slot, std::span<Run* const> runs) : slot_(slot), runs_(runs) {
    uint32_t count = 0;
    for (const Run* run : runs) count += run->calls.size();
    new (slot.request()) kernels::Job{.count = count};
    bytes_ = ImageBytes(sizeof(kernels::Job) + count * sizeof(kernels::Instruction));
    uint32_t first = 0;
    for (const Run* run : runs) {
      const auto end = static_cast<uint16_t>(first + run->calls.size());
      for (uint32_t i = first; i < end; ++i) Write(run->calls[i - first], i, first, end);
      first = end;
    }
  }

  uint64_t bytes() const { return bytes_; }
  kernels::Job& request() const { return *reinterpret_cast<kernels::Job*>(slot_.request()); }
  const kernels::Job& reply() const {
    return *reinterpret_cast<const kernels::Job*>(slot_.reply());
  }

  // Makes the reply the next request.
  void Resume() const { std::memcpy(slot_.request(), slot_.reply(), bytes_); }

  // Gives the paused instruction what it has asked for, or tells it that it cannot have it.
  void Answer(Memory& memory, Regions& regions) const {
    kernels::Job& job = request();
    uint32_t place = job.next;
    auto run = runs_.begin();
    while (place >= (*run)->calls.size()) place -= (*run++)->calls.size();
    Call& call = (*run)->calls[place];

    if (job.need.kind == kernels::Need::Kind::kOutput) {
      CallOutput& output = call.outputs[job.need.which];
      call.refusal = Enlarge(output, job.need.size, *(*run)->reply_room, memory);
      if (call.refusal.ok()) {
        Instructions(slot_.request())[job.next].outputs[job.need.which] = {
            .data = output.value->device_data(), .capacity = output.capacity};
      }
    } else {
      call.refusal = regions.Grow(job.need.which, job.need.size, job)
                         ? absl::OkStatus()
                         : OutOfMemoryError(memory, job.need.size);
    }
    job.need.denied = !call.refusal.ok();
  }

  void ReadResults() const {
    const auto* outcome = reinterpret_cast<const kernels::Instruction*>(&reply() + 1);
    for (Run* run : runs_) {
      for (Call& call : run->calls) {
        call.outcome = *outcome++;
        for (size_t which = 0; which < call.outputs.size(); ++which) {
          Read(call.outcome.outputs[which], call.outputs[which], *run->reply_room);
        }
      }
    }
  }

 private:
  static kernels::Instruction* Instructions(std::byte* image) {
    return reinterpret_cast<kernels::Instruction*>(image + sizeof(kernels::Job));
  }

  static absl::Status Enlarge(CallOutput& output, uint64_t capacity, ReplyRoom& room,
                              Memory& memory) {
    HEARTH_RETURN_IF_ERROR(room.Reserve(capacity - output.capacity, output.reply_bytes_each));
    const uint64_t bytes = capacity * ElementBytes(output.value->type);
    Block block = memory.Allocate(bytes, MemoryUse::kScratch);
    if (!block) {
      room.Return(capacity - output.capacity, output.reply_bytes_each);
      return OutOfMemoryError(memory, bytes);
    }
    output.value->block = std::make_shared<Block>(std::move(block));
    output.value->offset = 0;
    output.capacity = capacity;
    return absl::OkStatus();
  }

  // Takes room in the image, and returns its offset.
  uint64_t Place(uint64_t bytes) { return std::exchange(bytes_, bytes_ + ImageBytes(bytes)); }

  void Write(const Call& call, uint32_t place, uint32_t run_begin, uint16_t run_end) {
    auto& instruction = *new (Instructions(slot_.request()) + place) kernels::Instruction{
        .opcode = call.opcode, .run_end = run_end, .owner = call.owner};
    std::ranges::copy(call.immediates, instruction.immediates);
    for (size_t which = 0; which < call.operands.size(); ++which) {
      const Value& value = *call.operands[which].value;
      kernels::Operand& operand = instruction.operands[which];
      operand = {.length = value.length,
                 .shape = call.operands[which].shape,
                 .type = static_cast<kernels::Type>(value.type),
                 .exposed = value.exposed};
      if (value.pending) {
        operand.source =
            Instructions(slot_.on_device())[run_begin + value.call].outputs + value.output;
      } else if (value.on_device()) {
        operand.data = value.device_data();
      } else {
        const uint64_t offset = Place(value.bytes());
        std::ranges::copy(value.host_data(), slot_.request() + offset);
        operand.data = slot_.on_device() + offset;
      }
    }
    for (size_t which = 0; which < call.outputs.size(); ++which) {
      const CallOutput& output = call.outputs[which];
      const Value& value = *output.value;
      instruction.outputs[which] = {
          .data = value.on_device()
                      ? value.device_data()
                      : slot_.on_device() + Place(output.capacity * ElementBytes(value.type)),
          .capacity = output.capacity};
    }
  }

  void Read(const kernels::Output& result, const CallOutput& output, ReplyRoom& room) const {
    Value& value = *output.value;
    value.pending = false;
    value.length = result.length;
    room.Return(output.capacity - result.length, output.reply_bytes_each);
    if (value.on_device()) return;
    const std::byte* data =
        slot_.reply() + (static_cast<std::byte*>(result.data) - slot_.on_device());
    value.owned.assign(reinterpret_cast<const char*>(data), value.bytes());
  }

  const Device::Slot& slot_;
  std::span<Run* const> runs_;
  uint64_t bytes_;
};

}  // namespace

void RunJob(const Device::Slot& slot, Memory& memory, Regions& regions,
            const kernels::Parameters& parameters, std::span<Run* const> runs, Waiter& waiter) {
  const bool lengthy = runs.front()->lengthy;
  const JobImage image(slot, runs);
  image.request().parameters = parameters;
  regions.Begin(image.request(), lengthy);
  for (;;) {
    slot.Run(image.bytes(), waiter, /*cancellable=*/lengthy);
    regions.Update(image.reply());
    if (image.reply().next == image.reply().count) break;
    image.Resume();
    image.Answer(memory, regions);
    if (waiter.Poll() && lengthy) image.request().cancelled = true;
  }
  regions.End();
  image.ReadResults();
}

absl::Status OutOfMemoryError(const Memory& memory, uint64_t wanted_bytes) {
  const Memory& full = memory.tightest();
  return Error(v1::REASON_OUT_OF_MEMORY, "out of memory: ", wanted_bytes,
               " bytes were wanted, with ", full.used(), " of the ",
               full.is_quota() ? "namespace's " : "daemon's ", full.limit(), " in use ",
               full.is_quota() ? "(quota memory)" : "(see its --memory)");
}

}  // namespace hearth::server
