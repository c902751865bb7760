#include "client/cpp/paging.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "client/cpp/call.h"
#include "client/cpp/draft.h"
#include "client/cpp/failure.h"
#include "client/cpp/reply.h"

namespace hearth::internal {
namespace {

// For more, a round trip for each column costs little, and lets it come by shared memory.
constexpr uint64_t kMostRowsFetchedTogether = 1 << 15;

// A vector of any element type.
class OwnedVector : public Structure {
 public:
  OwnedVector(const Client& client, Handle handle) : Structure(client, handle) {}
};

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
  if (rows > std::min<uint64_t>(client.options().page_bytes / kWordBytes, kMostRowsFetchedTogether))
    return;
  absl::StatusOr<v1::Results> reply = client.RunRaw(std::move(program));
  if (!reply.ok() || reply->results_size() != result.columns_size()) return;
  for (int index = 0; index < result.columns_size(); ++index) {
    if (reply->results(index).columns().empty()) return;
    const OwnedVector release(client, result.columns(index).vector().vector().handle());
    result.mutable_columns(index)->Swap(reply->mutable_results(index)->mutable_columns(0));
  }
}

}  // namespace

absl::StatusOr<Structure> Upload(const Client& client, const Elements& values,
                                 const CallBudget& budget) {
  Program create;
  const ResultRef created = create.VectorCreate(values.type, values.length());
  HEARTH_CLIENT_LET(handle, client.Run(create, budget.rest()).One(created));
  const OwnedVector vector(client, handle);
  const size_t element_bytes = ElementBytes(values.type);
  const size_t page_rows = client.options().page_bytes / element_bytes;
  for (size_t offset = 0; offset < values.length(); offset += page_rows) {
    Draft draft;
    v1::VectorWrite& write = *draft.Add().mutable_vector_write();
    write.mutable_vector()->set_handle(handle);
    write.mutable_offset()->mutable_unsigned_list()->add_values(offset);
    draft.Lend(
        {write.mutable_values(),
         {values.type, values.bytes.substr(offset * element_bytes, page_rows * element_bytes)},
         nullptr});
    HEARTH_CLIENT_TRY(Call::Run(client, draft, budget).status());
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
    Draft draft;
    draft.Set({vector, offset, rows}, draft.Add().mutable_vector_read()->mutable_slice());
    draft.Result({rows, static_cast<uint32_t>(ElementBytes(type))});
    Reply reply;
    HEARTH_CLIENT_TRY(Call::Run(client, draft, reply, budget));
    const v1::Results& results = reply.message.get();
    const std::optional<Elements> page =
        results.results().empty() || results.results(0).columns().empty()
            ? std::nullopt
            : reply.ElementsOf(results.results(0).columns(0));
    if (!page) return absl::InternalError("the daemon's reply to a vector read has no column");
    type = page->type;
    sink(type, page->bytes);
    offset += rows;
    length -= rows;
  } while (length > 0);
  return absl::OkStatus();
}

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

}  // namespace hearth::internal
