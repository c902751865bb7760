// Every limit that a client can meet. docs/protocol.md explains them, and Info reports them.
#pragma once

#include <cstdint>

namespace hearth::server {

struct Limits {
  // Of a program's encoding, and of the columns in its reply: 256 MiB and room for their framing.
  uint64_t message_bytes = (uint64_t{256} << 20) + (uint64_t{1} << 20);
  uint64_t instructions = 1 << 20;
  // Of one loop, and loops within one another.
  uint64_t loop_rounds = uint64_t{1} << 32;
  uint64_t loop_depth = 8;
  uint64_t name_bytes = 255;
  uint64_t bdd_variables = 65535;
  // Of a variable's name. Pins of flattened netlists have long ones.
  uint64_t bdd_name_bytes = 4096;
  // Inputs, gates, fan-ins, literals and outputs in one build.
  uint64_t bdd_build_items = 1 << 25;

  // Host memory for running programs, kept replies, claims and variables' names, over all clients.
  uint64_t host_bytes = uint64_t{8} << 30;
  // Buffers and rings that are shared with clients, over all clients.
  uint64_t buffer_bytes = uint64_t{16} << 30;
  // Replies that one lease has not acknowledged.
  uint64_t kept_replies = 1 << 16;
  uint64_t kept_reply_bytes = uint64_t{1} << 30;
  // What one instruction or atomic program adds to the log, apart from the structures that it
  // names.
  uint64_t record_bytes = uint64_t{1} << 30;

  uint64_t leases = 1 << 16;
  // That have a client, or hold anything.
  uint64_t namespaces = 1 << 16;
  // Over all leases.
  uint64_t structure_handles = 1 << 24;
  // Over all namespaces.
  uint64_t names = 1 << 24;
  // Over all queues.
  uint64_t claims = 1 << 20;
  // Calls in progress, and programs running at once on one stream. Each takes a thread.
  uint64_t calls = 4096;
  uint64_t stream_programs = 16;
  // Each takes a thread too. They are fewer than the calls, so that an insert can always come.
  uint64_t waiting_deletes = 2048;
  // For which a Save or a Load waits for its client to take or send one message.
  uint64_t archive_idle_millis = 300'000;
};

}  // namespace hearth::server
