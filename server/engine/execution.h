// One program as it runs, on the thread that received it. The host half of each instruction is
// written against this.
//
// Instructions for the machine gather into a run while they are on one structure, and go to the
// device together. An instruction that acts on the host calls Flush first, so that it has no effect
// unless those before it succeeded.
#pragma once

#include <algorithm>
#include <deque>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "hearth/v1/program.pb.h"
#include "server/engine/catalog.h"
#include "server/engine/last_uses.h"
#include "server/engine/lease.h"
#include "server/engine/loops.h"
#include "server/engine/made_members.h"
#include "server/engine/result_room.h"
#include "server/engine/rights.h"
#include "server/engine/run.h"
#include "server/engine/stopper.h"
#include "server/engine/tenant.h"
#include "server/engine/workbench.h"
#include "server/status_macros.h"

namespace hearth::server {

class Journal;
struct SettingsChange;

// What a program works with. The device and the host memory are its tenant's.
struct Services {
  const Limits& limits;
  Tenant& tenant;
  Device& device;
  Metrics& metrics;
  Catalog& catalog;
  Budget& host_memory;
  Budget& claims;
  // Null without a data directory.
  Journal* journal;
};

// Whose results a record carries. It carries none unless the program is numbered, and has an entry.
struct Author {
  const v1::Program* program = nullptr;
  uint64_t lease_millis = 0;
  ReplyLog::Entry* entry = nullptr;
};

// An operand: the client's column, or a value that the host half has made.
struct OperandSpec {
  const char* name;
  // Unspecified: its own, which for a list is U64, I64 or F64.
  v1::ElementType type;
  const v1::Column* column;
  const Value* value = nullptr;
  // Absent: a row for each of the batch's, unless the column repeats.
  std::optional<kernels::Shape> shape;
  // Of a whole column that the instruction itself divides into rows: their size, for its error.
  uint32_t row_bytes = 0;
};

// More than any device holds, and few enough that sizes made from it cannot overflow. It is the
// bound on an output whose length only the machine can tell.
inline constexpr uint64_t kMostElements = uint64_t{1} << 40;

struct OutputSpec {
  v1::ElementType type;
  // The most elements that it can have. Absent: one for each row of the batch.
  std::optional<uint64_t> most;
  bool handles = false;
  uint32_t limbs = 0;
  // It is for the host half, and is not part of the instruction's result.
  bool internal = false;
  // It gets no more device memory than it fills, since it may be kept for long.
  bool exact = false;
};

inline const OutputSpec kOneNumber{.type = kU64, .most = 1};
inline const OutputSpec kHandleForEachRow{.type = kU64, .handles = true};

struct CallSpec {
  kernels::Opcode opcode;
  std::initializer_list<OperandSpec> operands;
  std::initializer_list<OutputSpec> outputs;
  std::array<uint64_t, kernels::kMaxImmediates> immediates;
  // Even small operands may keep it busy for long.
  bool lengthy = false;
  // Its outputs are for the host half, and are not the instruction's result.
  bool internal = false;
  // Its operands and outputs may stay in shared buffers: it reads each element of an operand once,
  // checks it afterwards, never reads an output, and changes no structure.
  bool in_place = false;
  // As in Call.
  std::shared_ptr<Claim> claim;
};

class Execution {
 public:
  using Outputs = absl::InlinedVector<const Value*, kernels::kMaxOutputs>;

  Execution(const Services& services, Lease& lease, Stopper& stopper, Rights rights);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // Runs a program up to its first failure, and is called once. The reply must not leave until the
  // record that it has `seen` is durable.
  Reply Execute(const v1::Program& program, ReplyLog::Entry* entry = nullptr);
  uint64_t seen() const { return seen_; }

  // For the daemon's own work, in place of Execute. Each Perform is like one instruction that gives
  // no reply: its values end with it, and its handles with their access or the lease.
  absl::Status Perform(absl::FunctionRef<absl::Status()> work);
  // From here on its runs do not wait for the structure, whose lock the caller holds.
  void AssumeLocked(const Structure& structure) { assumed_locked_ = &structure; }
  // The columns that the current instruction has added to its result.
  Outputs results() const;
  // Binds every name or none, as one record. Not within Perform.
  absl::Status BindAll(std::map<std::string, std::shared_ptr<Access>> names, bool overwrite);
  // Waits for all that anyone has logged so far.
  void AwaitDurable();

  const Services& services() const { return services_; }
  const std::string& space() const { return services_.tenant.name(); }
  Lease& lease() const { return lease_; }
  // If not, the lease is one that ends with the program.
  bool has_lease() const { return has_lease_; }
  bool atomic() const { return atomic_; }
  Stopper& waiter() const { return stopper_; }
  v1::Delivery delivery() const { return steps_.back().delivery; }

  // The structure that the instruction works on. STRUCTURE_KIND_UNSPECIFIED accepts any kind.
  absl::StatusOr<std::shared_ptr<Access>> Find(const v1::StructureRef& ref, v1::StructureKind kind);
  // One that it only reads, whatever else it changes.
  absl::StatusOr<std::shared_ptr<Access>> FindToRead(const v1::StructureRef& ref,
                                                     v1::StructureKind kind);
  absl::StatusOr<Catalog::Binding> FindName(const std::string& name);
  // Whether the program may change what others can see.
  absl::Status CheckMayWrite() const;
  // These give an empty lock to a program that has it already. Emit's runs wait for the first.
  absl::StatusOr<StructureLock> Lock(const std::shared_ptr<Structure>& structure);
  absl::StatusOr<Catalog::NameLock> Lock(const std::string& name);

  // With a journal these keep a structure locked until the instruction ends, so every operand and
  // name is read before them. The first is for a reader of what the host keeps of a structure.
  absl::Status LockIfDurable(const std::shared_ptr<Structure>& structure);
  // `change` alters a manager's variables, or their names or order, on the host or by an Emit.
  // The new settings take at most `most_bytes`, framing aside.
  absl::Status ChangeSettings(const std::shared_ptr<Access>& manager, const SettingsChange& what,
                              uint64_t most_bytes, absl::FunctionRef<absl::Status()> change);
  absl::Status WriteVector(const std::shared_ptr<Structure>& vector, uint64_t offset,
                           const Value& values, absl::FunctionRef<absl::Status()> write);
  // These follow a Flush. Bind returns the revision.
  absl::StatusOr<uint64_t> Bind(const v1::Bind& bind, std::shared_ptr<Access> access);
  absl::Status Drop(const std::string& name);

  // Makes a T(device, metrics, arguments..., header), and reserves its handle.
  template <typename T, typename... Arguments>
  absl::StatusOr<std::shared_ptr<T>> Create(v1::StructureKind kind, Arguments&&... arguments) {
    HEARTH_ASSIGN_OR_RETURN(Block header, NewHeader(kind));
    return std::make_shared<T>(services_.device, services_.metrics,
                               std::forward<Arguments>(arguments)..., std::move(header));
  }

  // These values last until the instruction has run, and no client can change them.
  absl::StatusOr<const Value*> Read(const OperandSpec& operand) { return Read(operand, false); }
  // As Read, but one in a shared buffer stays there, and so may change.
  absl::StatusOr<const Value*> Peek(const OperandSpec& operand) { return Read(operand, true); }
  // Runs the instruction that makes the value, if it is pending.
  absl::StatusOr<const Value*> ReadNow(const OperandSpec& operand);
  absl::StatusOr<Value> Read(const v1::VectorSlice& slice);
  const Value* Hold(Value value) { return &operands_.emplace_back(std::move(value)); }
  // A copy on the host of a value that is not pending.
  Value Fetch(const Value& value) const;

  // Adds an instruction for the machine to the run.
  absl::Status Emit(const std::shared_ptr<Access>& target, const CallSpec& spec);
  // Those of the last Emit, which are pending until a Flush.
  Outputs LastOutputs() const;
  // Runs an instruction at once. Its outputs last as those of Read do.
  absl::StatusOr<Outputs> EmitNow(const std::shared_ptr<Access>& target, const CallSpec& spec);
  // After EmitNow has given empty results: forgets them and every value of this instruction, so
  // that it can try again.
  void Retract();
  // Runs an internal instruction at once, and returns its one output of one number.
  absl::StatusOr<uint64_t> Ask(const std::shared_ptr<Access>& target, CallSpec spec);
  absl::Status Flush();
  // Also lets go of what only earlier instructions needed.
  absl::Status FlushAndFree();
  // After that: frees or copies the program's columns that lie in a block, if that costs less than
  // a copy of `bytes`, so that a write to the block need not make one.
  void StopReading(const Block* block, uint64_t bytes);

  // For operations on columns. The first ends a run that they cannot join, and comes before the
  // operands are read, so that their lengths are known if they can be.
  absl::Status UseWorkbench();
  absl::Status Emit(ColumnCall&& spec);
  // Adds part of a value that is not pending to the result, for any delivery.
  absl::Status AddPart(const Value& whole, uint64_t offset, uint64_t length);

  // For instructions that act on the host. Reserve comes before their effect, and the rest after.
  absl::Status ReserveResult(const Value& column);
  absl::Status ReserveHandle();
  void AddResult(Value column);
  // For one that has no effect. Its column may go to a shared buffer.
  absl::Status ReserveAndAddResult(Value column);
  void AddHandleResult(std::shared_ptr<Access> access);
  void AddMemberResult(const std::shared_ptr<Access>& access, uint64_t handle);
  void SetNameInfo(v1::NameInfo info);
  // These are returned whatever the delivery.
  void SetClaim(uint64_t claim) { steps_.back().claim = claim; }
  void SetDrained(bool drained) { steps_.back().drained = drained; }
  // Reserves room for it, and for `more_bytes` of the result's framing.
  absl::Status SetVerdict(v1::NestVerdict verdict, uint64_t more_bytes);
  void CountRows(uint64_t rows) { steps_.back().rows = rows; }

  // For Guard and Repeat. Holds runs all that comes before.
  absl::StatusOr<bool> Holds(const v1::Column& condition);
  void EndProgram() { turn_ = Turn::kEndProgram; }
  // Returns the number of rounds, unless there is to be another.
  absl::StatusOr<std::optional<uint64_t>> EndRound(const v1::Repeat& repeat, bool holds);

 private:
  // What is kept of each instruction until the reply is written.
  struct Step {
    v1::Delivery delivery;
    uint16_t kind;
    uint8_t column_count = 0;
    // Handles paid for and not yet made.
    uint8_t handles_paid = 0;
    bool drained = false;
    bool makes_members = false;
    uint64_t claim = 0;
    uint64_t first_column;
    uint64_t first_operand;
    uint64_t rows = 0;
    uint64_t nanos = 0;
    std::unique_ptr<v1::NameInfo> name;
    std::unique_ptr<v1::NestVerdict> verdict;
    std::unique_ptr<ResultRoom> room;

    // Whether its result is packed when it comes back by value.
    bool packed() const { return delivery != v1::DELIVERY_UNSPECIFIED || room != nullptr; }
  };
  // What follows the current instruction.
  enum class Turn : uint8_t { kGoOn, kGoRound, kLeaveLoop, kEndProgram };
  // A loop that the program is in.
  struct OpenLoop {
    size_t index;
    uint64_t round = 1;
    // What the program held when the loop began.
    size_t members;
    uint64_t reply_bytes;
    uint64_t host_bytes;
    uint64_t unfilled_bytes;
    // Of host memory, in the columns that it has carried.
    uint64_t carried_bytes = 0;
  };
  struct SpentColumns {
    // Empty until discarded columns amount to something. Till then `bytes` is of them all.
    std::vector<LastUse> uses;
    // Those from `freed` to `weighed` wait for the run, and take `bytes`.
    size_t freed = 0;
    size_t weighed = 0;
    uint64_t bytes = 0;
  };

  // execution.cc
  void RunInstructions(const v1::Program& program);
  absl::Status Begin(const v1::Instruction& instruction);
  absl::StatusOr<Block> NewHeader(v1::StructureKind kind);
  void ForgetSpentOperands();
  void Fail(uint32_t instruction, const absl::Status& status);
  Value& NewColumn(Value column);
  void Deliver(Step& step, v1::Result& result);
  // The newest column holds handles to members of the target.
  void NoteMembers(const std::shared_ptr<Access>& target);
  // Adds completed steps to the metrics.
  WorkDone Record(std::span<const Step> steps) const;
  void RefundHandles(std::span<const Step> steps);
  void ReleaseDiscarded();

  // rounds.cc
  absl::Status EnterLoops();
  absl::Status Carry(const v1::Repeat& repeat);
  void GoRound();
  absl::Status WithRounds(absl::Status status) const;

  // spent_columns.cc
  // After each instruction. It sends the run on its way if that frees much.
  void FreeSpentColumns();
  // Those before the instruction have run.
  void FreeColumnsSpentBefore(size_t instruction);
  // Null if there is no such column, or it must stay.
  Value* SpentColumn(const LastUse& use);
  void RewindLastUses(uint32_t instruction);
  void RefundDiscarded(uint64_t bytes);

  // locks.cc
  absl::Status LockEverything(const v1::Program& program);
  // For a program that has locked everything.
  bool MayChangeShared(const v1::Program& program) const;
  // Until the next Commit.
  absl::Status KeepLocked(const std::string& name);
  absl::Status KeepLocked(std::vector<std::shared_ptr<Structure>> structures);
  bool HasLocked(const Structure& structure) const {
    return &structure == assumed_locked_ ||
           (!structure_locks_.empty() && structure_locks_.contains(&structure));
  }
  absl::StatusOr<Catalog::Binding> FindLockedName(const std::string& name);
  absl::StatusOr<Catalog::Binding> See(absl::StatusOr<Catalog::Binding> found);

  // changes.cc
  absl::Status ChangeNames(std::span<const NameChange> changes);
  Draft& draft();
  // The log has no columns for a result that is discarded, or that a later round may replace.
  bool LogsNoColumns() const { return delivery() == v1::DELIVERY_DISCARD || !open_loops_.empty(); }
  void EndInstruction();
  // Logs and publishes the changes that it has gathered, and gives up its locks.
  void Commit();
  void See(uint64_t record) { seen_ = std::max(seen_, record); }

  // operands.cc
  absl::StatusOr<const Value*> Read(const OperandSpec& operand, bool in_place);
  absl::StatusOr<std::shared_ptr<Buffer>> FindBuffer(uint64_t handle) const;
  absl::StatusOr<std::unique_ptr<ResultRoom>> FindRoom(const v1::Instruction& instruction);
  absl::StatusOr<Value> ReadSource(const v1::Column& column, v1::ElementType type);
  // A copy on the device of an exposed value.
  absl::StatusOr<const Value*> Shelter(const Value& value);
  absl::StatusOr<const Value*> Result(const v1::ResultRef& ref) const;
  absl::StatusOr<const Value*> ReadColumn(const v1::Column& column, v1::ElementType type,
                                          bool in_place);
  absl::StatusOr<std::shared_ptr<Access>> Resolve(const v1::StructureRef& ref);

  // calls.cc
  absl::Status AddOperand(CallOperand& operand, uint64_t& image_bytes);
  absl::Status AddOutput(const OutputSpec& spec, uint64_t rows, const CallSpec& whole, Call& call,
                         uint64_t& image_bytes);
  uint64_t ReplyBytesEach(const Value& column) const;
  absl::Status Explain(const Call& call) const;

  // column_calls.cc
  absl::Status SettleOutputs(const Call& call);

  const Services services_;
  Lease& lease_;
  Stopper& stopper_;
  const Rights rights_;
  bool has_lease_ = false;
  bool atomic_ = false;
  // Those of an atomic program, or of the instruction.
  std::vector<Catalog::NameLock> name_locks_;
  absl::flat_hash_map<const Structure*, StructureLock> structure_locks_;
  const Structure* assumed_locked_ = nullptr;

  // Changes that are not yet committed.
  Catalog::Changes changed_names_;
  int64_t names_added_ = 0;
  std::unique_ptr<Draft> draft_;
  Author author_;
  // Whether the current instruction has added to the draft on the host, and with a journal the
  // structures that it has found.
  bool logs_result_ = false;
  absl::InlinedVector<std::shared_ptr<Structure>, 2> found_;
  uint64_t seen_ = 0;

  ReplyRoom reply_room_;
  // Discarded results on the host take no room in the reply. The next instruction pays for them.
  Charge discarded_charge_;
  uint64_t unpaid_bytes_ = 0;

  std::vector<Step> steps_;
  std::deque<Value> columns_;
  TakenRooms rooms_;
  std::optional<v1::Failure> failure_;

  Workbench workbench_{services_.device, services_.metrics};
  // Null for a run on the workbench.
  std::shared_ptr<Access> run_target_;
  Run run_;
  // Device memory that outputs were given beforehand, and have not filled.
  uint64_t unfilled_bytes_ = 0;
  // Those of instructions that have yet to run, and how many came before them.
  std::deque<Value> operands_;
  uint64_t operands_spent_ = 0;

  std::vector<uint64_t> discarded_handles_;
  MadeMembers made_members_;
  // What the current instruction has last found by a name.
  const Access* found_by_name_ = nullptr;

  std::vector<Loop> loops_;
  // The first that has yet to begin.
  size_t next_loop_ = 0;
  std::vector<OpenLoop> open_loops_;
  Turn turn_ = Turn::kGoOn;
  SpentColumns spent_;
};

}  // namespace hearth::server
