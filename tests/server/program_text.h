// Programs and replies as short text, for tests that speak the protocol itself.
//
// A program is pieces of protobuf text format, parted by `;`. Each is one instruction, or fields of
// the program such as `sequence: 1`. These words, set off by spaces, stand for longer text:
//
//   u[1,2]  s[-1]  d[0.5]  t['7']    a list: unsigned, signed, double, text
//   U32[1,2]  F64[0.5]  F64[nan]     a packed column of that type
//   @2  @2.1                         column 0, or 1, of the result of instruction 2
//   u[7]*  @2*                       a column that repeats
//   #123  &jobs                      a structure by handle, or by name
//   discard  packed  resident        a delivery
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hearth/v1/program.pb.h"

namespace hearth::server_test {

// These two throw if the text is wrong.
v1::Program ParseProgram(const std::string& text);
void ParseText(const std::string& text, google::protobuf::Message& message);

// The columns of each result in the words above, and then the verdict if it is a failure:
// `u[1,2] u[0,0]; -; STALE_HANDLE@2`. A result with no column is `-`, and `v[3]` is a resident
// column of three elements.
std::string Show(const v1::Results& results);

// `OK`, or the failure's reason with the instruction at fault, if there is one.
std::string Verdict(const v1::Results& results);

// Every value of the unsigned lists, and the handle of every resident column, in order.
std::vector<uint64_t> Numbers(const v1::Results& results);

}  // namespace hearth::server_test
