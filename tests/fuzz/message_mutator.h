// Mutates protobuf messages field by field, so that they still parse. It goes by reflection, so a
// new instruction or effect needs nothing here.
#pragma once

#include <google/protobuf/message.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/fuzz/target.h"

namespace hearth::fuzz {

// The message and all those within it.
std::vector<google::protobuf::Message*> PartsOf(google::protobuf::Message& message);

class MessageMutator {
 public:
  using Message = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;

  // The seeds are encodings of that type. Their parts get spliced into other messages.
  MessageMutator(const Message& type, const std::vector<std::string>& seeds);

  // Now and then it mutates the encoding instead.
  std::string Mutate(const std::string& input, size_t most, Random& random);

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }
  void Change(Message& message, const Field& field);
  // A field that is not repeated has no index, and a repeated one's size as index adds a value.
  void Set(Message& message, const Field& field, int index);
  void Fill(Message& message, const Field& field);
  uint64_t Number(uint64_t old);
  std::string Bytes(std::string old, const Field& field);

  const Message& type_;
  std::vector<std::unique_ptr<Message>> seeds_;
  std::map<const google::protobuf::Descriptor*, std::vector<const Message*>> seed_parts_;
  // Of the message being mutated, by the name of the field that held them.
  std::multimap<std::string, std::unique_ptr<Message>> own_parts_;
  Random random_;
};

}  // namespace hearth::fuzz
