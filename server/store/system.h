// The system calls that change a data directory, so that tests can make them fail. Each returns and
// sets errno as its namesake does.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>

namespace hearth::server::store {

class System {
 public:
  static System& Real();
  virtual ~System() = default;

  // An empty file that only its owner may read.
  virtual int Create(int directory, const char* name);
  virtual int Rename(int directory, const char* from, const char* to);
  virtual int Remove(int directory, const char* name);
  virtual int SyncDirectory(int directory);

  virtual ssize_t Write(int file, std::string_view bytes, uint64_t offset);
  virtual int SyncFile(int file);
  virtual int Truncate(int file, uint64_t size);
  // Gives the file blocks, and leaves its size alone.
  virtual int Allocate(int file, uint64_t offset, uint64_t bytes);

  // RLIMIT_FSIZE.
  virtual uint64_t FileSizeLimit();
  // On the file's file system. If that cannot tell, the largest value.
  virtual uint64_t FreeBytes(int file);
};

}  // namespace hearth::server::store
