#include "client/offload/daemon_call.h"

#include <atomic>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/offload/pieces.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

// For the program to write a result back, which it never does if a signal handler has jumped out.
absl::Duration CopyPatience(uint64_t bytes) {
  return absl::Seconds(5) + absl::Nanoseconds(10 * bytes);
}

absl::Status MalformedResult() {
  return absl::DataLossError("the daemon's result is not of the size that was asked for");
}

template <Element T>
absl::StatusOr<const uint8_t*> ViewBytes(const Results& results, ResultRef column, uint64_t bytes) {
  HEARTH_CLIENT_LET(values, results.View<T>(column));
  if (values.size() * sizeof(T) != bytes) return MalformedResult();
  return reinterpret_cast<const uint8_t*>(values.data());
}

uint8_t* InputOf(const Workspace::Loan& loan, const CallMemory& memory) {
  return reinterpret_cast<uint8_t*>(loan.input.data()) + memory.input_offset;
}

}  // namespace

absl::StatusOr<Handle> RegisterNest(const Client& client, const Routine& routine,
                                    const CallOptions& options) {
  std::vector<NestStep> steps;
  for (const nest::Step& step : routine.lifted.steps) {
    steps.push_back({static_cast<NestOperation>(step.operation), static_cast<NestType>(step.type),
                     step.a, step.b, step.c, step.number});
    if (step.when != nest::kNoStep) steps.back().when = step.when;
  }
  Program program;
  const ResultRef created = program.NestCreate(steps);
  return client.Run(program, options).One(created);
}

absl::StatusOr<absl::Duration> DaemonCall::Check(absl::Duration budget,
                                                 const CallOptions& options) const {
  Program program;
  const ResultRef call = AddCall(program, nullptr, budget);
  HEARTH_CLIENT_LET(verdict, client_.Run(program, options).Verdict(call));
  if (verdict.way == NestWay::kParallel) return verdict.estimate;
  if (verdict.way == NestWay::kDeclined && verdict.estimate > budget) {
    return absl::FailedPreconditionError("the daemon would take longer than the CPU");
  }
  return absl::FailedPreconditionError(
      verdict.way == NestWay::kSequential
          ? absl::StrCat("the check finds it sequential: ", verdict.reason)
          : verdict.reason);
}

absl::StatusOr<absl::Duration> DaemonCall::Run(const Caller& caller, Workspace::Loan& loan,
                                               const CallOptions& options) const {
  const absl::Time start = absl::Now();
  wire::Accepted accepted{loan.staging->id(), loan.staging->bytes()};
  for (const CallMemory& memory : layout_.memories) {
    if (memory.is_writable()) accepted.regions.at(accepted.region_count++) = memory.region;
  }
  absl::Status gone = absl::FailedPreconditionError("the program did not wait for it");
  if (!caller.Send(accepted, loan.staging->file())) return gone;
  HEARTH_CLIENT_TRY(CopyIn(caller, loan));
  if (layout_.may_change_meanwhile) HEARTH_CLIENT_TRY(CheckUnchanged(caller, loan));

  Program program;
  const ResultRef call = AddCall(program, &loan.input, absl::InfiniteDuration());
  const absl::Time sent = absl::Now();
  const Results results = client_.Run(program, options);
  const absl::Duration in_daemon = absl::Now() - sent;
  HEARTH_CLIENT_LET(verdict, results.Verdict(call));
  if (verdict.way == NestWay::kDeclined) return absl::FailedPreconditionError(verdict.reason);
  HEARTH_CLIENT_LET(finished, FinalRegisters(results, call, caller.request().registers));
  HEARTH_CLIENT_TRY(Stage(results, call, loan));

  caller.Send(finished);
  wire::Outcome outcome;
  if (!caller.Receive(outcome, CopyPatience(layout_.sizes.staging))) {
    loan.AbandonStaging();
    return gone;
  }
  if (outcome.succeeded != 0) return absl::Now() - start - in_daemon;
  return absl::FailedPreconditionError("its result could not be written to the program's memory");
}

ResultRef DaemonCall::AddCall(Program& program, const Buffer<uint64_t>* input,
                              absl::Duration budget) const {
  // An operand refers to its buffer, so these must not move.
  std::vector<Buffer<uint64_t>> slices(layout_.memories.size());
  std::vector<NestMemory> memories;
  for (const CallMemory& memory : layout_.memories) {
    NestMemory sent{.writable = memory.is_writable()};
    if (input != nullptr && memory.is_sent) {
      Buffer<uint64_t>& slice = slices[memories.size()];
      slice = input->Slice(memory.input_offset / sizeof(uint64_t),
                           memory.extent.bytes() / sizeof(uint64_t));
      sent.values.emplace(slice);
    } else {
      sent.zeros = memory.extent.bytes();
    }
    memories.push_back(std::move(sent));
  }
  std::vector<NestArrayPlace> arrays;
  arrays.reserve(layout_.arrays.size());
  for (const nest::ArrayPlace& array : layout_.arrays) {
    arrays.push_back({array.memory, array.start_bytes, array.bytes, array.first_offset});
  }
  return program.NestCall(nest_, layout_.parameters, memories, arrays,
                          {.budget = budget, .check_only = input == nullptr});
}

absl::Status DaemonCall::CopyIn(const Caller& caller, const Workspace::Loan& loan) const {
  std::vector<uint64_t> sizes;
  sizes.reserve(layout_.memories.size());
  for (const CallMemory& memory : layout_.memories) {
    sizes.push_back(memory.is_sent ? memory.extent.bytes() : 0);
  }
  std::atomic<bool> whole = true;
  ForEachPiece(sizes, [&](const Piece& piece) {
    const CallMemory& memory = layout_.memories[piece.item];
    if (!caller.Read(memory.extent.low + piece.start,
                     {InputOf(loan, memory) + piece.start, piece.bytes})) {
      whole = false;
    }
  });
  return whole ? absl::OkStatus()
               : absl::FailedPreconditionError("it may access memory that cannot be read");
}

// If two readings agree, they are of one moment, at which all of the loads might have been made.
absl::Status DaemonCall::CheckUnchanged(const Caller& caller, const Workspace::Loan& loan) const {
  std::vector<uint64_t> sizes;
  sizes.reserve(layout_.memories.size());
  for (const CallMemory& memory : layout_.memories) sizes.push_back(memory.loaded.bytes());
  std::atomic<bool> same = true;
  ForEachPiece(sizes, [&](const Piece& piece) {
    const CallMemory& memory = layout_.memories[piece.item];
    const uint64_t address = memory.loaded.low + piece.start;
    thread_local std::vector<uint8_t> again;
    again.resize(piece.bytes);
    const uint8_t* sent = InputOf(loan, memory) + (address - memory.extent.low);
    if (!caller.Read(address, again) || std::memcmp(again.data(), sent, piece.bytes) != 0) {
      same = false;
    }
  });
  if (same && layout_.ParametersHold(routine_, caller)) return absl::OkStatus();
  return absl::FailedPreconditionError("another thread or process was writing what it may load");
}

absl::Status DaemonCall::Stage(const Results& results, ResultRef call,
                               const Workspace::Loan& loan) const {
  std::vector<uint64_t> sizes;
  std::vector<const uint8_t*> columns(layout_.memories.size());
  for (uint32_t i = 0; i < layout_.memories.size(); ++i) {
    const CallMemory& memory = layout_.memories[i];
    sizes.push_back(memory.stored.bytes());
    if (!memory.is_writable()) continue;
    const auto view = memory.is_sent ? ViewBytes<uint64_t> : ViewBytes<uint8_t>;
    HEARTH_CLIENT_LET(column, view(results, {call.instruction, 1 + i}, memory.extent.bytes()));
    columns[i] = column;
  }
  uint8_t* const staging = loan.staging->data();
  ForEachPiece(sizes, [&](const Piece& piece) {
    const CallMemory& memory = layout_.memories[piece.item];
    const uint64_t address = memory.stored.low + piece.start;
    const uint64_t offset = address - memory.extent.low;
    const uint8_t* result = columns[piece.item] + offset;
    std::memcpy(staging + memory.region.values_offset + piece.start, result, piece.bytes);
    auto* marks = reinterpret_cast<uint64_t*>(staging + memory.region.marks_offset);
    memory.stores.Mark(address, memory.is_sent ? InputOf(loan, memory) + offset : nullptr, result,
                       {marks + piece.start / wire::kBlockBytes, piece.bytes / wire::kBlockBytes});
  });
  return absl::OkStatus();
}

absl::StatusOr<wire::Finished> DaemonCall::FinalRegisters(const Results& results, ResultRef call,
                                                          wire::Registers registers) const {
  const std::vector<ResultPlace>& places = routine_.lifted.results;
  HEARTH_CLIENT_LET(values, results.View<uint64_t>(call));
  if (values.size() < places.size()) return MalformedResult();
  wire::Finished finished{registers.general[wire::kRax],
                          registers.general[wire::kRdx],
                          {registers.vector[0], registers.vector[1]}};
  // In the order of ResultPlace.
  const std::array words = {&finished.rax,          &finished.rdx,          &finished.vector[0][0],
                            &finished.vector[0][1], &finished.vector[1][0], &finished.vector[1][1]};
  for (size_t i = 0; i < places.size(); ++i) *words.at(static_cast<size_t>(places[i])) = values[i];
  return finished;
}

}  // namespace hearth::offload
