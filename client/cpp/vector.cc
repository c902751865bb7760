#include <hearth/vector.h>

#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/paging.h"

namespace hearth {

template <Element T>
absl::StatusOr<Vector<T>> Vector<T>::Create(const Client& client, uint64_t length,
                                            const CallOptions& call) {
  Program program;
  const ResultRef created = program.VectorCreate(kElementTypeOf<T>, length);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, {handle, length});
}

template <Element T>
absl::StatusOr<Vector<T>> Vector<T>::Upload(const Client& client, absl::Span<const T> values,
                                            const CallOptions& call) {
  HEARTH_CLIENT_LET(
      vector, internal::Upload(
                  client, internal::Elements::Of({kElementTypeOf<T>, values.data(), values.size()}),
                  internal::CallBudget(call)));
  return Vector(std::move(vector), values.size());
}

template <Element T>
absl::StatusOr<Vector<T>> Vector<T>::Open(const Client& client, std::string_view name,
                                          const CallOptions& call) {
  HEARTH_CLIENT_LET(opened, OpenAs(client, name, StructureKind::kVector, kElementTypeOf<T>, call));
  return Vector(std::move(opened.structure), opened.info.length);
}

template <Element T>
Vector<T> Vector<T>::Adopt(const Client& client, ResidentColumn column) {
  return Vector(client, column);
}

template <Element T>
absl::Status Vector<T>::Write(uint64_t offset, const Values<T>& values,
                              const CallOptions& call) const {
  Program program;
  program.VectorWrite(*this, offset, values);
  return client().Run(program, call).status();
}

template <Element T>
absl::StatusOr<std::vector<T>> Vector<T>::Read(uint64_t offset, uint64_t length,
                                               const CallOptions& call) const {
  if (offset > size_ || length > size_ - offset) {
    return internal::Fail(absl::StatusCode::kOutOfRange, Reason::kOutOfRange,
                          absl::StrCat("cannot read ", length, " elements from offset ", offset,
                                       " of a vector of ", size_));
  }
  std::vector<T> values;
  values.reserve(length);
  ElementType actual = kElementTypeOf<T>;
  const auto append = [&](ElementType type, std::string_view page) {
    const auto* first = reinterpret_cast<const T*>(page.data());
    values.insert(values.end(), first, first + page.size() / sizeof(T));
    actual = type;
  };
  HEARTH_CLIENT_TRY(
      internal::Download(client(), handle(), offset, length, internal::CallBudget(call), append));
  if (actual == kElementTypeOf<T>) return values;
  return internal::FailType(
      absl::StrCat("the adopted vector is of ", std::string(ElementTypeName(actual))));
}

template <Element T>
auto Vector<T>::Reduce(Fold fold, const CallOptions& call) const -> absl::StatusOr<Total> {
  Program program;
  const ResultRef total = program.VectorReduce(*this, fold);
  return client().Run(program, call).template One<Total>(total);
}

template <Element T>
auto Vector<T>::Scanned(Fold fold, const ScanOptions& options, const CallOptions& call) const
    -> absl::StatusOr<Vector<Total>> {
  Program program;
  const ResultRef totals = program.VectorScan(*this, fold, options, Delivery::kResident);
  HEARTH_CLIENT_LET(column, client().Run(program, call).Resident(totals));
  return Vector<Total>::Adopt(client(), column);
}

template <Element T>
absl::StatusOr<Vector<T>> Vector<T>::Sorted(SortOrder order, const CallOptions& call) const
  requires OrderedKey<T>
{
  Program program;
  const ResultRef sorted = program.VectorSort(*this, order, Delivery::kResident);
  HEARTH_CLIENT_LET(column, client().Run(program, call).Resident(sorted));
  return Adopt(client(), column);
}

template class Vector<uint8_t>;
template class Vector<uint32_t>;
template class Vector<uint64_t>;
template class Vector<int32_t>;
template class Vector<int64_t>;
template class Vector<float>;
template class Vector<double>;

}  // namespace hearth
