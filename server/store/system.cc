#include "server/store/system.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdio>

namespace hearth::server::store {

System& System::Real() {
  static System& real = *new System;
  return real;
}

int System::Create(int directory, const char* name) {
  return openat(directory, name, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
}

int System::Rename(int directory, const char* from, const char* to) {
  return renameat(directory, from, directory, to);
}

int System::Remove(int directory, const char* name) { return unlinkat(directory, name, 0); }

int System::SyncDirectory(int directory) { return fsync(directory); }

ssize_t System::Write(int file, std::string_view bytes, uint64_t offset) {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

int System::SyncFile(int file) { return fdatasync(file); }

int System::Truncate(int file, uint64_t size) { return ftruncate(file, static_cast<off_t>(size)); }

int System::Allocate(int file, uint64_t offset, uint64_t bytes) {
  return fallocate(file, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                   static_cast<off_t>(bytes));
}

uint64_t System::FileSizeLimit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

uint64_t System::FreeBytes(int file) {
  struct statvfs space{};
  if (fstatvfs(file, &space) != 0 || space.f_blocks == 0) return UINT64_MAX;
  return uint64_t{space.f_bavail} * space.f_frsize;
}

}  // namespace hearth::server::store
