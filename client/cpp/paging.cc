#include "client/cpp/paging.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/draft.h"
#include "client/cpp/failure.h"
#include "client/cpp/session.h"
#include "client/cpp/wire.h"

namespace hearth::internal {
namespace {

// A vector of any element type.
class OwnedVector : public Structure {
 public:
  OwnedVector(const Client& client, Handle handle) : Structure(client, handle) {}
};

struct StagedColumn {
  v1::Column* column;
  std::unique_ptr<v1::PackedColumn> values;
  Structure vector;
};

absl::StatusOr<v1::Results> RunOne(const Client& client, v1::Instruction instruction,
                                   const CallBudget& budget) {
  instruction.set_delivery(v1::DELIVERY_PACKED);
  v1::Program program;
  *program.add_instructions() = std::move(instruction);
  HEARTH_CLIENT_LET(reply, client.RunRaw(std::move(program), budget.rest()));
  HEARTH_CLIENT_TRY(StatusOf(reply));
  return std::move(reply);
}

// The fewest of `count` items to leave out so that the rest come to at most `limit` bytes.
std::vector<int> ChooseLargest(int count, absl::FunctionRef<uint64_t(int)> bytes, uint64_t limit) {
  uint64_t total = 0;
  for (int item = 0; item < count; ++item) total += bytes(item);
  if (total <= limit) return {};
  std::vector<int> items(count);
  for (int item = 0; item < count; ++item) items[item] = item;
  std::ranges::sort(items, std::greater(), bytes);
  size_t chosen = 0;
  while (total > limit) total -= bytes(items[chosen++]);
  items.resize(chosen);
  return items;
}

absl::Status StageOperands(const Client& client, const Draft& draft, const CallBudget& budget,
                           std::vector<StagedColumn>& staged) {
  const auto columns = draft.packed_columns();
  const auto bytes = [&](int item) { return columns[item]->packed().data().size(); };
  for (const int item :
       ChooseLargest(static_cast<int>(columns.size()), bytes, client.options().page_bytes)) {
    v1::Column& column = *columns[item];
    const auto type = static_cast<ElementType>(column.packed().type());
    const Operand::Packed values{type, column.packed().data().data(),
                                 bytes(item) / ElementBytes(type)};
    HEARTH_CLIENT_LET(vector, Upload(client, values, budget));
    staged.push_back({&column, std::unique_ptr<v1::PackedColumn>(column.release_packed()), vector});
    column.mutable_vector()->mutable_vector()->set_handle(vector.handle());
  }
  return absl::OkStatus();
}

// A result of unknown length is often small, and then one round trip fetches all of it. Any column
// that this leaves resident is fetched in pages.
void FetchIfSmall(const Client& client, v1::Result& result) {
  v1::Program program;
  uint64_t rows = 0;
  for (const v1::Column& column : result.columns()) {
    if (!column.has_vector()) return;
    rows += column.vector().length();
    v1::Instruction& instruction = *program.add_instructions();
    instruction.set_delivery(v1::DELIVERY_PACKED);
    *instruction.mutable_vector_read()->mutable_slice() = column.vector();
  }
  if (rows > client.options().page_bytes / kWordBytes) return;
  absl::StatusOr<v1::Results> reply = client.RunRaw(std::move(program));
  if (!reply.ok() || reply->results_size() != result.columns_size()) return;
  for (int index = 0; index < result.columns_size(); ++index) {
    if (reply->results(index).columns().empty()) return;
    const OwnedVector release(client, result.columns(index).vector().vector().handle());
    result.mutable_columns(index)->Swap(reply->mutable_results(index)->mutable_columns(0));
  }
}

// Replaces each resident column by its values. One that cannot be fetched stays as it is.
absl::Status FetchColumns(const Client& client, v1::Result& result) {
  FetchIfSmall(client, result);
  // The instruction has taken effect, so giving up at the caller's deadline would lose its result.
  const CallBudget unlimited({});
  for (v1::Column& column : *result.mutable_columns()) {
    if (!column.has_vector()) continue;
    const Handle vector = column.vector().vector().handle();
    const uint64_t length = column.vector().length();
    v1::PackedColumn values;
    HEARTH_CLIENT_TRY(Download(client, vector, 0, length, unlimited,
                               [&](ElementType type, std::string_view page) {
                                 values.set_type(static_cast<v1::ElementType>(type));
                                 values.mutable_data()->reserve(length * ElementBytes(type));
                                 values.mutable_data()->append(page);
                               }));
    const OwnedVector release(client, vector);
    *column.mutable_packed() = std::move(values);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Structure> Upload(const Client& client, const Operand::Packed& values,
                                 const CallBudget& budget) {
  Program create;
  const ResultRef created = create.VectorCreate(values.type, values.length);
  HEARTH_CLIENT_LET(handle, client.Run(create, budget.rest()).One(created));
  const OwnedVector vector(client, handle);
  const size_t element_bytes = ElementBytes(values.type);
  const size_t page_rows = client.options().page_bytes / element_bytes;
  for (size_t offset = 0; offset < values.length; offset += page_rows) {
    v1::Instruction instruction;
    v1::VectorWrite& write = *instruction.mutable_vector_write();
    write.mutable_vector()->set_handle(handle);
    write.set_offset(offset);
    SetPacked({values.type, static_cast<const char*>(values.data) + offset * element_bytes,
               std::min(page_rows, values.length - offset)},
              *write.mutable_values());
    HEARTH_CLIENT_TRY(RunOne(client, std::move(instruction), budget).status());
  }
  return Structure(vector);
}

absl::Status Download(const Client& client, Handle vector, uint64_t offset, uint64_t length,
                      const CallBudget& budget,
                      absl::FunctionRef<void(ElementType, std::string_view)> sink) {
  // The first page tells the element type. Until then, assume the widest.
  ElementType type = ElementType::kU64;
  do {
    const uint64_t rows = std::min(length, client.options().page_bytes / ElementBytes(type));
    v1::Instruction instruction;
    v1::VectorSlice& slice = *instruction.mutable_vector_read()->mutable_slice();
    slice.mutable_vector()->set_handle(vector);
    slice.set_offset(offset);
    slice.set_length(rows);
    HEARTH_CLIENT_LET(reply, RunOne(client, std::move(instruction), budget));
    if (reply.results().empty() || reply.results(0).columns().empty()) {
      return absl::InternalError("the daemon's reply to a vector read has no column");
    }
    const v1::PackedColumn& page = reply.results(0).columns(0).packed();
    type = static_cast<ElementType>(page.type());
    sink(type, page.data());
    offset += rows;
    length -= rows;
  } while (length > 0);
  return absl::OkStatus();
}

absl::Status RunInPages(const Client& client, Session& session, Draft& draft, v1::Results& reply,
                        const CallBudget& budget) {
  HEARTH_CLIENT_TRY(draft.status());
  v1::Program& wire = draft.wire();
  const std::vector<int> paged = ChooseLargest(
      wire.instructions_size(), [&](int instruction) { return draft.ReplyBytes(instruction); },
      client.options().page_bytes);
  {
    std::vector<StagedColumn> staged;
    const absl::Cleanup restore = [&] {
      for (StagedColumn& each : staged) each.column->set_allocated_packed(each.values.release());
      for (const int index : paged) {
        wire.mutable_instructions(index)->set_delivery(v1::DELIVERY_PACKED);
      }
    };
    HEARTH_CLIENT_TRY(
        WhileDoing("staging a large operand", StageOperands(client, draft, budget, staged)));
    for (const int index : paged) {
      wire.mutable_instructions(index)->set_delivery(v1::DELIVERY_RESIDENT);
    }
    HEARTH_CLIENT_TRY(session.Run(wire, reply, budget));
  }
  absl::Status status = StatusOf(reply);
  for (const int index : paged) {
    if (index >= reply.results_size()) continue;
    status.Update(
        WhileDoing("fetching a large result", FetchColumns(client, *reply.mutable_results(index))));
  }
  return status;
}

}  // namespace hearth::internal
