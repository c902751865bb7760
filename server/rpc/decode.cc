#include "server/rpc/decode.h"

#include "server/engine/error.h"
#include "server/engine/reply_room.h"

namespace hearth::server {

WireReport Decode(google::protobuf::io::ZeroCopyInputStream& to_check,
                  google::protobuf::io::ZeroCopyInputStream& to_parse, size_t bytes,
                  const Limits& limits, Charge& charge, google::protobuf::Message& request) {
  WireReport report = CheckWire(to_check, *request.GetDescriptor());
  if (bytes > limits.message_bytes) {
    report.status.Update(Error(v1::REASON_LIMIT_EXCEEDED, "the request has ", bytes,
                               " bytes, over the limit of ", limits.message_bytes,
                               " (message_bytes); stage large columns in vectors"));
  }
  if (report.instructions > limits.instructions) {
    report.status.Update(Error(v1::REASON_LIMIT_EXCEEDED, "a program has at most ",
                               limits.instructions, " instructions (limit instructions)"));
  }
  if (report.status.ok() && !charge.Add(report.host_bytes)) {
    report.status = HostMemoryError(charge.budget());
  }
  if (report.status.ok() && !request.ParseFromZeroCopyStream(&to_parse)) {
    report.status = Error(v1::REASON_INVALID_ARGUMENT,
                          "the request cannot be parsed, or has text that is not UTF-8");
  }
  return report;
}

void PassOnRefusal(const WireReport& report, v1::Program& program, Origin& origin) {
  if (report.status.ok()) return;
  program.Clear();
  program.set_lease(report.lease);
  program.set_sequence(report.sequence);
  origin.refusal = report.status;
  origin.faulty_instruction = report.faulty_instruction;
}

std::string TagField(uint64_t tag) {
  if (tag == 0) return {};
  v1::Results tail;
  tail.set_tag(tag);
  return tail.SerializeAsString();
}

}  // namespace hearth::server
