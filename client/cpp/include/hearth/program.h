// Builds a program: instructions that travel in one message and can use each other's results.
// proto/hearth/v1/ says what each one does. One thread at a time may use a Program.
#pragma once

#include <hearth/circuit.h>
#include <hearth/name.h>
#include <hearth/nest_steps.h>
#include <hearth/operand.h>
#include <hearth/vector_operations.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "absl/types/span.h"

namespace hearth {
namespace internal {
class Draft;
}

// What becomes of an instruction's result. Later instructions can use it in every case.
enum class Delivery : uint8_t {
  kReturn,    // Read it with Results::Get.
  kResident,  // Each column becomes a new vector: see Results::Resident.
  kDiscard,   // The handles in it are released when the program ends.
};

struct QueueOptions {
  // A max-queue: keys leave in descending order. Equal keys still leave by ascending payload.
  bool greatest_first = false;
  // If not 0, a payload is this many bytes, up to 256, and payloads compare as strings do. A column
  // of them is of uint8_t, with each row's bytes after the last's.
  uint32_t payload_bytes = 0;

  bool operator==(const QueueOptions&) const = default;
};

// Which entries a delete-min takes, and how long it waits for one.
template <typename Key>
struct DeleteOptions {
  // Entries whose keys come after this one stay.
  std::optional<Key> up_to = std::nullopt;
  // If there is no entry to take, it waits this long for one, up to a day, and then takes none.
  absl::Duration wait = absl::ZeroDuration();
  // The wait also ends when nothing is queued or claimed.
  bool until_drained = false;
};

// Which value a map keeps, of several for one key. The numbers are those of hearth.v1.Keep.
enum class Keep : int32_t { kLast = 1, kFirst, kLeast };

// Which of a function's cubes to fetch.
struct CubeRange {
  uint64_t offset = 0;
  uint64_t count = UINT64_MAX;  // The most to return.
  // Another order has other cubes. Unless this is 0, the order must still be at this revision.
  uint64_t order_revision = 0;
};

// Operands, but for Buffers, are copied as instructions are added. Handles in the results belong to
// the caller, who gives them up with an instruction, passes them to an Adopt method, or leaves them
// to the lease.
class Program {
 public:
  struct StructureRefs {
    ResultRef structure;
    ResultRef member;
  };
  struct EntryRefs {
    ResultRef keys;
    ResultRef payloads;
  };
  struct LookupRefs {
    ResultRef values;
    ResultRef found;  // Flags, as uint8_t.
  };
  struct SizeRefs {
    ResultRef queued;
    ResultRef claimed;

    // NOLINTNEXTLINE(google-explicit-constructor): a queue's size is what is queued.
    operator ResultRef() const { return queued; }
  };
  struct NeighborRefs {
    ResultRef indices;
    ResultRef values;
    ResultRef found;
  };
  // A `counts` column says how many values of the columns after it belong to each row.
  struct RangeRefs {
    ResultRef counts;
    ResultRef indices;
    ResultRef values;
  };
  struct FindRefs {
    ResultRef counts;
    ResultRef indices;
  };
  struct DiffRefs {
    ResultRef counts;
    ResultRef indices;
    ResultRef values;
    ResultRef present;
  };
  struct IntervalRefs {
    ResultRef lowest;
    ResultRef highest;
  };
  struct RankRefs {
    ResultRef less;
    ResultRef equal;
  };
  struct SummaryRefs {
    ResultRef reached;
    ResultRef sum;  // Read it with Results::Text.
    ResultRef max;
  };
  struct DistanceRefs {
    ResultRef distances;
    ResultRef parents;
  };
  struct PathRefs {
    ResultRef distances;
    ResultRef counts;
    ResultRef vertices;
  };
  struct RouteRefs {
    ResultRef lengths;
    ResultRef counts;
    ResultRef cells;
  };
  struct PackingRefs {
    ResultRef optimum;
    ResultRef items;
  };
  struct TopRefs {
    ResultRef variables;
    ResultRef lows;
    ResultRef highs;
  };
  struct SupportRefs {
    ResultRef counts;
    ResultRef variables;
  };
  struct PickRefs {
    ResultRef assignments;
    ResultRef satisfied;
  };
  struct CubeRefs {
    ResultRef cubes;
    ResultRef total;
    ResultRef order_revision;
  };
  struct DiagramRefs {
    ResultRef nodes;
    ResultRef roots;
    ResultRef order;
  };
  struct PairRefs {
    ResultRef keys;
    ResultRef values;
  };
  struct ExpansionRefs {
    ResultRef values;
    ResultRef copies;  // Which copy of its value each is, as uint32_t.
  };
  struct SplitRefs {
    ResultRef values;
    ResultRef offsets;
  };
  struct SolutionRefs {
    ResultRef x;
    ResultRef singular;
  };
  struct IdRefs {
    ResultRef won;
    ResultRef ids;
  };
  struct MatchRefs {
    ResultRef values;
    ResultRef counts;
  };
  struct LoopRefs {
    ResultRef rounds;
    ResultRef unfinished;  // A flag: the condition still held when the bound ended the loop.
  };

  // A column that one round of a loop hands to the next. It is an operand, and is never returned.
  class Variable : public ResultRef {
    friend class Program;
    explicit Variable(ResultRef result) : ResultRef(result) {}
  };
  // Where a loop's body begins.
  class Loop {
    friend class Program;
    explicit Loop(uint32_t first) : first_(first) {}
    uint32_t first_;
  };
  // After each round the variable takes the values of `next`, which are of its type.
  struct Carry {
    Variable variable;
    ResultRef next;
  };

  Program();
  Program(Program&& other) noexcept;
  Program& operator=(Program&& other) noexcept;
  ~Program();

  // The number of instructions, which is also the index of the next.
  uint32_t size() const;
  void Clear();
  // No other program's instruction then comes in between on the structures and names that this one
  // uses. Once begun it is not cancelled, if it can change anything shared, and a crash keeps all
  // of its changes or none. It still stops at its first failure, and undoes nothing.
  void SetAtomic(bool atomic = true);
  // Of the results so far that would be returned, discards all but those with a column in
  // `answers`.
  void ReturnOnly(absl::Span<const ResultRef> answers);

  // `member` has no row unless the name is of a version or a function.
  StructureRefs Open(std::string_view name, Delivery delivery = Delivery::kReturn);
  // These two give the name's new revision.
  ResultRef Bind(std::string_view name, const StructureRef& structure,
                 Replace replace = Replace::Never());
  ResultRef BindMember(std::string_view name, const StructureRef& structure, const Operand& member,
                       Replace replace = Replace::Never());
  void Drop(std::string_view name);
  void Release(const Operand& structures);

  // A condition is a column of one value, and holds unless that is zero.
  // Ends the program, with no failure, unless the condition holds. Gives a flag: whether it held.
  ResultRef Guard(const Operand& condition, Delivery delivery = Delivery::kReturn);
  // A loop is its variables, BeginLoop, its body, and Repeat. The body runs once, and again while
  // the condition holds. Its results are those of its last round.
  Variable NewVariable(const Operand& initial);
  [[nodiscard]] Loop BeginLoop() const;
  LoopRefs Repeat(Loop loop, const Operand& condition, uint64_t most_rounds,
                  absl::Span<const Carry> carries = {}, Delivery delivery = Delivery::kReturn);

  ResultRef VectorCreate(ElementType type, uint64_t length, Delivery delivery = Delivery::kReturn);
  // A vector of a copy of the values, to which the same program can bind a name.
  ResultRef VectorCreate(const Operand& values, Delivery delivery = Delivery::kReturn);
  void VectorWrite(const StructureRef& vector, const Operand& offset, const Operand& values);
  ResultRef VectorRead(const VectorSlice& slice, Delivery delivery = Delivery::kReturn);

  // These change nothing, and give new columns. A length or an offset is a column of one number.
  ResultRef VectorLength(const Operand& values, Delivery delivery = Delivery::kReturn);
  ResultRef VectorPart(const Operand& values, const Operand& offset,
                       Delivery delivery = Delivery::kReturn);
  ResultRef VectorPart(const Operand& values, const Operand& offset, const Operand& length,
                       Delivery delivery = Delivery::kReturn);
  ResultRef VectorFill(ElementType type, const Operand& length, const Operand& value,
                       Delivery delivery = Delivery::kReturn);
  ResultRef VectorIota(ElementType type, const Operand& length, const Operand& start = 0,
                       const Operand& step = 1, Delivery delivery = Delivery::kReturn);
  ResultRef VectorRandom(ElementType type, const Operand& length, const RandomOptions& options,
                         Delivery delivery = Delivery::kReturn);
  ResultRef VectorCast(ElementType type, const Operand& values,
                       Delivery delivery = Delivery::kReturn);
  ResultRef VectorCompute(Formula formula, const Operand& a, Delivery delivery = Delivery::kReturn);
  ResultRef VectorCompute(Formula formula, const Operand& a, const Operand& b,
                          Delivery delivery = Delivery::kReturn);
  ResultRef VectorChoose(const Operand& flags, const Operand& if_true, const Operand& if_false,
                         Delivery delivery = Delivery::kReturn);
  ResultRef VectorGather(const Operand& source, const Operand& indices,
                         Delivery delivery = Delivery::kReturn);
  ResultRef VectorScatter(const Operand& base, const Operand& indices, const Operand& values,
                          Delivery delivery = Delivery::kReturn);
  ResultRef VectorReduce(const Operand& values, Fold fold = Fold::kSum,
                         const Segments& segments = {}, Delivery delivery = Delivery::kReturn);
  ResultRef VectorScan(const Operand& values, Fold fold = Fold::kSum,
                       const ScanOptions& options = {}, Delivery delivery = Delivery::kReturn);
  ResultRef VectorSummedArea(const Operand& values, uint64_t row_length,
                             Delivery delivery = Delivery::kReturn);
  ResultRef VectorCompact(const Operand& values, const Operand& flags,
                          Delivery delivery = Delivery::kReturn);
  ExpansionRefs VectorExpand(const Operand& values, const Operand& counts,
                             Delivery delivery = Delivery::kReturn);
  SplitRefs VectorSplit(const Operand& values, const Operand& ways, uint32_t way_count = 2,
                        Delivery delivery = Delivery::kReturn);
  ResultRef VectorSort(const Operand& keys, SortOrder order = SortOrder::kAscending,
                       Delivery delivery = Delivery::kReturn);
  PairRefs VectorSort(const Operand& keys, const Operand& values,
                      SortOrder order = SortOrder::kAscending,
                      Delivery delivery = Delivery::kReturn);
  ResultRef VectorMerge(const Operand& a_keys, const Operand& b_keys,
                        SortOrder order = SortOrder::kAscending,
                        Delivery delivery = Delivery::kReturn);
  PairRefs VectorMerge(const Operand& a_keys, const Operand& b_keys, const Operand& a_values,
                       const Operand& b_values, SortOrder order = SortOrder::kAscending,
                       Delivery delivery = Delivery::kReturn);
  ResultRef VectorSearch(const Operand& sorted, const Operand& keys,
                         const SearchOptions& options = {}, Delivery delivery = Delivery::kReturn);
  ResultRef VectorSpmv(const Operand& offsets, const Operand& columns, const Operand& values,
                       const Operand& x, Delivery delivery = Delivery::kReturn);
  SolutionRefs VectorTridiagonal(const Operand& lower, const Operand& diagonal,
                                 const Operand& upper, const Operand& right, uint64_t size,
                                 Delivery delivery = Delivery::kReturn);

  ResultRef TableCreate(TableKind kind = TableKind::kMap, ElementType key_type = ElementType::kU64,
                        ElementType value_type = ElementType::kU64, uint64_t capacity = 0,
                        Delivery delivery = Delivery::kReturn);
  // Gives a flag for each row that won. `keep` is for a map.
  ResultRef TableInsert(const StructureRef& table, const Operand& keys, const Operand& values,
                        Keep keep = Keep::kLast, Delivery delivery = Delivery::kReturn);
  // TableInsert, for a table of ids.
  IdRefs TableAssignIds(const StructureRef& table, const Operand& keys,
                        Delivery delivery = Delivery::kReturn);
  LookupRefs TableFind(const StructureRef& table, const Operand& keys,
                       Delivery delivery = Delivery::kReturn);
  // TableFind, for a multimap.
  MatchRefs TableFindAll(const StructureRef& table, const Operand& keys,
                         Delivery delivery = Delivery::kReturn);
  ResultRef TableErase(const StructureRef& table, const Operand& keys,
                       Delivery delivery = Delivery::kReturn);
  // Gives the number of each.
  PairRefs TableSize(const StructureRef& table, Delivery delivery = Delivery::kReturn);
  PairRefs TableEntries(const StructureRef& table, Delivery delivery = Delivery::kReturn);

  ResultRef QueueCreate(ElementType key_type = ElementType::kU64,
                        Delivery delivery = Delivery::kReturn);
  ResultRef QueueCreate(ElementType key_type, const QueueOptions& options,
                        Delivery delivery = Delivery::kReturn);
  // Gives the queue's new size, as QueueAcknowledge and QueueMerge do.
  ResultRef QueueInsert(const StructureRef& queue, const Operand& keys, const Operand& payloads = 0,
                        Delivery delivery = Delivery::kReturn);
  EntryRefs QueueDeleteMin(const QueueRef& queue, uint64_t count,
                           Delivery delivery = Delivery::kReturn);
  EntryRefs QueueDeleteMin(const QueueRef& queue, uint64_t count,
                           const DeleteOptions<Operand>& options,
                           Delivery delivery = Delivery::kReturn);
  // A QueueDeleteMin whose entries come back unless they are acknowledged within `timeout`, which
  // is up to a day. Read the claim with Results::Claim.
  EntryRefs QueueClaim(const QueueRef& queue, uint64_t count, absl::Duration timeout,
                       const DeleteOptions<Operand>& options = {},
                       Delivery delivery = Delivery::kReturn);
  ResultRef QueueAcknowledge(const StructureRef& queue, uint64_t claim,
                             Delivery delivery = Delivery::kReturn);
  ResultRef QueueAcknowledge(const StructureRef& queue, uint64_t claim, const Operand& keys,
                             const Operand& payloads = 0, Delivery delivery = Delivery::kReturn);
  void QueueReturn(const StructureRef& queue, uint64_t claim);
  EntryRefs QueuePeek(const QueueRef& queue, uint64_t count, Delivery delivery = Delivery::kReturn);
  SizeRefs QueueSize(const StructureRef& queue, Delivery delivery = Delivery::kReturn);
  // Gives how many entries it removed.
  ResultRef QueueDiscard(const StructureRef& queue, const Operand& after,
                         Delivery delivery = Delivery::kReturn);
  ResultRef QueueMerge(const StructureRef& queue, const StructureRef& source,
                       Delivery delivery = Delivery::kReturn);

  // `member` is the empty version.
  StructureRefs ArrayCreate(Delivery delivery = Delivery::kReturn);
  ResultRef ArrayEmpty(const StructureRef& array, Delivery delivery = Delivery::kReturn);
  ResultRef ArrayUpdate(const StructureRef& array, const Operand& versions, const Operand& indices,
                        const Operand& values, Delivery delivery = Delivery::kReturn);
  ResultRef ArrayUpdate(const StructureRef& array, const Operand& versions, const Operand& indices,
                        const Operand& values, const Operand& follows,
                        Delivery delivery = Delivery::kReturn);
  ResultRef ArrayRemove(const StructureRef& array, const Operand& versions, const Operand& indices,
                        const Operand& follows = 0, Delivery delivery = Delivery::kReturn);
  ResultRef ArrayWrite(const StructureRef& array, const Operand& version, const Operand& indices,
                       const Operand& values, const Operand& present = 1,
                       Delivery delivery = Delivery::kReturn);
  LookupRefs ArrayLookup(const StructureRef& array, const Operand& versions, const Operand& indices,
                         Delivery delivery = Delivery::kReturn);
  void ArrayDelete(const StructureRef& array, const Operand& versions);
  ResultRef ArrayDuplicate(const StructureRef& array, const Operand& versions,
                           Delivery delivery = Delivery::kReturn);
  // For a caller with its own collector: it also gives up the handles that Versions objects hold.
  void ArrayRetain(const StructureRef& array, const Operand& versions);
  ResultRef ArraySize(const StructureRef& array, const Operand& versions,
                      Delivery delivery = Delivery::kReturn);
  NeighborRefs ArrayFirst(const StructureRef& array, const Operand& versions,
                          Delivery delivery = Delivery::kReturn);
  NeighborRefs ArrayLast(const StructureRef& array, const Operand& versions,
                         Delivery delivery = Delivery::kReturn);
  NeighborRefs ArrayNext(const StructureRef& array, const Operand& versions, const Operand& indices,
                         Delivery delivery = Delivery::kReturn);
  NeighborRefs ArrayPrevious(const StructureRef& array, const Operand& versions,
                             const Operand& indices, Delivery delivery = Delivery::kReturn);
  RangeRefs ArrayRange(const StructureRef& array, const Operand& versions, const Operand& first = 0,
                       const Operand& last = UINT32_MAX, uint64_t limit = UINT64_MAX,
                       Delivery delivery = Delivery::kReturn);
  FindRefs ArrayFind(const StructureRef& array, const Operand& versions, const Operand& values,
                     Delivery delivery = Delivery::kReturn);
  DiffRefs ArrayDiff(const StructureRef& array, const Operand& before, const Operand& after,
                     Delivery delivery = Delivery::kReturn);

  ResultRef SelectionCreate(ElementType key_type, const Operand& keys,
                            Delivery delivery = Delivery::kReturn);
  IntervalRefs SelectionImprove(const StructureRef& selection, const Operand& ranks,
                                Delivery delivery = Delivery::kReturn);
  ResultRef SelectionSelect(const StructureRef& selection, const Operand& ranks,
                            Delivery delivery = Delivery::kReturn);
  ResultRef SelectionQuantiles(const StructureRef& selection, const Operand& fractions,
                               Delivery delivery = Delivery::kReturn);
  RankRefs SelectionRank(const StructureRef& selection, const Operand& keys,
                         Delivery delivery = Delivery::kReturn);
  // With no `cells`, of every cell.
  IntervalRefs SelectionIntervals(const StructureRef& selection,
                                  Delivery delivery = Delivery::kReturn);
  IntervalRefs SelectionIntervals(const StructureRef& selection, const Operand& cells,
                                  Delivery delivery = Delivery::kReturn);

  ResultRef GraphCreate(uint32_t vertices, const Operand& tails, const Operand& heads,
                        const Operand& weights, Delivery delivery = Delivery::kReturn);
  SummaryRefs GraphSummary(const StructureRef& graph, const Operand& source);
  DistanceRefs GraphDistances(const StructureRef& graph, const Operand& source,
                              Delivery delivery = Delivery::kReturn);
  PathRefs GraphPaths(const StructureRef& graph, const Operand& sources, const Operand& targets,
                      Delivery delivery = Delivery::kReturn);

  ResultRef GridCreate(uint32_t width, uint32_t height, const Operand& terrain,
                       Delivery delivery = Delivery::kReturn);
  RouteRefs GridRoutes(const StructureRef& grid, const Operand& starts, const Operand& goals,
                       Delivery delivery = Delivery::kReturn);
  // GridRoutes, for the lengths only.
  ResultRef GridLengths(const StructureRef& grid, const Operand& starts, const Operand& goals,
                        Delivery delivery = Delivery::kReturn);
  ResultRef GridExplored(const StructureRef& grid, const Operand& start, const Operand& goal,
                         Delivery delivery = Delivery::kReturn);

  PackingRefs KnapsackSolve(const Operand& profits, const Operand& weights, uint64_t capacity,
                            Delivery delivery = Delivery::kReturn);

  ResultRef NestCreate(absl::Span<const NestStep> steps, Delivery delivery = Delivery::kReturn);
  // Gives the column of the nest's results. Column 1 + m is memory m. See Results::Verdict.
  ResultRef NestCall(const StructureRef& nest, absl::Span<const uint64_t> parameters,
                     absl::Span<const NestMemory> memories, absl::Span<const NestArrayPlace> arrays,
                     const NestOptions& options = {}, Delivery delivery = Delivery::kReturn);

  ResultRef BddCreate(uint32_t variable_count, Delivery delivery = Delivery::kReturn);
  ResultRef BddConstants(const StructureRef& manager, const Operand& values,
                         Delivery delivery = Delivery::kReturn);
  ResultRef BddVariables(const StructureRef& manager, const Operand& variables,
                         Delivery delivery = Delivery::kReturn);
  ResultRef BddApply(const StructureRef& manager, BddOperator op, const Operand& f,
                     const Operand& g, Delivery delivery = Delivery::kReturn);
  ResultRef BddNot(const StructureRef& manager, const Operand& f,
                   Delivery delivery = Delivery::kReturn);
  ResultRef BddIte(const StructureRef& manager, const Operand& f, const Operand& g,
                   const Operand& h, Delivery delivery = Delivery::kReturn);
  ResultRef BddEqual(const StructureRef& manager, const Operand& f, const Operand& g,
                     Delivery delivery = Delivery::kReturn);
  ResultRef BddNodeCount(const StructureRef& manager, const Operand& functions,
                         Delivery delivery = Delivery::kReturn);
  // Read the counts with Results::Text.
  ResultRef BddModelCount(const StructureRef& manager, const Operand& functions,
                          const Domain& variables = Domain::All());
  void BddRelease(const StructureRef& manager, const Operand& functions);
  ResultRef BddCollect(const StructureRef& manager, Delivery delivery = Delivery::kReturn);
  // With no `inputs`, the circuit's input i is variable i.
  ResultRef BddBuild(const StructureRef& manager, const Circuit& circuit,
                     Delivery delivery = Delivery::kReturn);
  ResultRef BddBuild(const StructureRef& manager, const Circuit& circuit, const Operand& inputs,
                     Delivery delivery = Delivery::kReturn);
  ResultRef BddBuild(const StructureRef& manager, const CubeList& cubes,
                     Delivery delivery = Delivery::kReturn);
  ResultRef BddImplies(const StructureRef& manager, const Operand& f, const Operand& g,
                       Delivery delivery = Delivery::kReturn);

  // As `variables`, one number is a list of one. In a column beside it, it stands for them all.
  ResultRef BddExists(const StructureRef& manager, const Operand& f, const Operand& variables,
                      Delivery delivery = Delivery::kReturn);
  ResultRef BddForall(const StructureRef& manager, const Operand& f, const Operand& variables,
                      Delivery delivery = Delivery::kReturn);
  ResultRef BddAndExists(const StructureRef& manager, const Operand& f, const Operand& g,
                         const Operand& variables, Delivery delivery = Delivery::kReturn);
  ResultRef BddCofactor(const StructureRef& manager, const Operand& f, const Operand& variables,
                        const Operand& values, Delivery delivery = Delivery::kReturn);
  ResultRef BddCompose(const StructureRef& manager, const Operand& f, const Operand& variables,
                       const Operand& substitutes, Delivery delivery = Delivery::kReturn);
  ResultRef BddRename(const StructureRef& manager, const Operand& f, const Operand& variables,
                      const Operand& targets, Delivery delivery = Delivery::kReturn);

  TopRefs BddTop(const StructureRef& manager, const Operand& f,
                 Delivery delivery = Delivery::kReturn);
  SupportRefs BddSupport(const StructureRef& manager, const Operand& functions,
                         Delivery delivery = Delivery::kReturn);
  ResultRef BddEvaluate(const StructureRef& manager, const Operand& functions,
                        const Domain& variables, const Operand& assignments,
                        Delivery delivery = Delivery::kReturn);
  PickRefs BddPick(const StructureRef& manager, const Operand& functions, const Domain& variables,
                   Delivery delivery = Delivery::kReturn);
  CubeRefs BddCubes(const StructureRef& manager, const Operand& function, const Domain& variables,
                    const CubeRange& range, Delivery delivery = Delivery::kReturn);
  ResultRef BddSample(const StructureRef& manager, const Operand& functions,
                      const Domain& variables, uint64_t count, uint64_t seed,
                      Delivery delivery = Delivery::kReturn);
  ResultRef BddWeightedCount(const StructureRef& manager, const Operand& functions,
                             const Domain& variables, const Operand& false_weights,
                             const Operand& true_weights, Delivery delivery = Delivery::kReturn);
  DiagramRefs BddExport(const StructureRef& manager, const Operand& functions,
                        Delivery delivery = Delivery::kReturn);

  // Gives the first new variable, as uint32_t.
  ResultRef BddAddVariables(const StructureRef& manager, uint32_t count,
                            Delivery delivery = Delivery::kReturn);
  void BddSetNames(const StructureRef& manager, const Operand& variables,
                   absl::Span<const std::string> names);
  // Read the names with Results::Text.
  ResultRef BddNames(const StructureRef& manager);
  ResultRef BddOrder(const StructureRef& manager, Delivery delivery = Delivery::kReturn);
  // These two give the nodes that are live.
  ResultRef BddSetOrder(const StructureRef& manager, const Operand& variables,
                        Delivery delivery = Delivery::kReturn);
  ResultRef BddSift(const StructureRef& manager, bool converge = false,
                    Delivery delivery = Delivery::kReturn);
  void BddAutoSift(const StructureRef& manager, bool enabled);
  void BddGroup(const StructureRef& manager, const Operand& variables, const Operand& groups);

 private:
  friend class Client;

  std::unique_ptr<internal::Draft> draft_;
};

}  // namespace hearth
