// Gives an engine what a data directory holds.
#pragma once

#include "absl/status/statusor.h"
#include "server/durable/books.h"
#include "server/store/data_directory.h"

namespace hearth::server {

class Engine;

namespace durable {

// Reads the directory, begins writing in it, and fills the catalog and the books. The engine runs
// nothing else meanwhile. Whatever is wrong with the files is found before any is altered.
absl::StatusOr<store::Recovery> Restore(store::DataDirectory& directory, Engine& engine,
                                        Books& books);

}  // namespace durable
}  // namespace hearth::server
