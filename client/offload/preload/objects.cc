// The dynamic linker loads this library first, as an auditor (see rtld-audit(7)), and calls it for
// each object that it has mapped. None of that object's code has run yet, so patching is safe
// whatever other threads do. An auditor's symbols are in a namespace of their own.
#include "client/offload/preload/objects.h"

#include <link.h>
#include <sys/mman.h>

#include "client/offload/preload/entry.h"
#include "client/offload/preload/sampler.h"
#include "client/offload/preload/session.h"

namespace hearth::offload::preload {
namespace {

// While profiling, the broker lifts a whole object before it replies.
constexpr int64_t kLoadPatienceNanos = 300'000'000'000;
// A jump reaches twice as far.
constexpr uint64_t kIslandReach = uint64_t{1} << 30;
constexpr uint64_t kIslandSearchStep = uint64_t{32} << 20;

// Changed only under the dynamic linker's lock. A free one has no addresses.
constinit std::array<LoadedObject, 4096> objects{};
constinit std::atomic<uint32_t> objects_used = 0;

// An object is forgotten only when another takes its addresses: the linker also closes objects at
// exit, while threads may still be running their code.
LoadedObject* Remember(const wire::ObjectReply& reply, uint64_t load_bias) {
  LoadedObject* vacant = nullptr;
  for (uint32_t i = 0; i < objects_used; ++i) {
    LoadedObject& old = objects[i];
    if (old.low < reply.high && reply.low < old.high) {
      if (old.island != 0) System(SYS_munmap, old.island, old.island_bytes);
      old = {};
    }
    if (old.high == 0) vacant = &old;
  }
  if (vacant == nullptr && objects_used == objects.size()) return nullptr;
  if (vacant == nullptr) vacant = &objects[objects_used++];
  *vacant = {reply.object, load_bias, reply.low, reply.high, 0, reply.island_bytes};
  return vacant;
}

// It looks below the object, since the heap grows above an executable.
uint64_t MapIsland(const LoadedObject& object) {
  for (uint64_t distance = object.island_bytes; distance < kIslandReach && distance < object.low;
       distance += kIslandSearchStep) {
    const uint64_t island = MapZeros(object.island_bytes, (object.low - distance) & -kPageBytes);
    if (island == 0) break;
    if (island + kIslandReach > object.low && island < object.high + kIslandReach) return island;
    System(SYS_munmap, island, object.island_bytes);
  }
  return 0;
}

// The page never stops being executable, so a refusal at either step does no harm.
bool Apply(const wire::Patch& patch) {
  const uint64_t page = patch.address & -kPageBytes;
  const uint64_t bytes = patch.address + patch.jump.size() - page;
  if (System(SYS_mprotect, page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  __builtin_memcpy(At<void>(patch.address), patch.jump.data(), patch.jump.size());
  System(SYS_mprotect, page, bytes, PROT_READ | PROT_EXEC);
  return true;
}

bool PatchObject(Connection& broker, LoadedObject& object) {
  object.island = MapIsland(object);
  wire::IslandReply reply;
  File content;
  const wire::IslandPlace place{object.island, EntryStubAddress(), ExitStubAddress()};
  if (object.island == 0 || !broker.Send(place) ||
      !broker.Receive(reply, kLoadPatienceNanos, &content) ||
      System(SYS_pread64, content.number(), object.island, object.island_bytes, 0) !=
          Word(object.island_bytes) ||
      System(SYS_mprotect, object.island, object.island_bytes, PROT_READ | PROT_EXEC) != 0) {
    return false;
  }
  for (uint64_t i = 0; i < reply.patches; ++i) {
    if (!Apply(At<const wire::Patch>(object.island)[i])) return false;
  }
  return true;
}

void Attach(const char* path, uint64_t load_bias) {
  const File file = File::Open(path);
  if (!file.is_open()) return;
  Connection broker({.kind = wire::Request::kObjectLoaded, .load_bias = load_bias}, &file);
  wire::ObjectReply reply;
  File board;
  if (!broker.Receive(reply, kLoadPatienceNanos, &board)) return;
  if (reply.reads_float_flags != 0) session.reads_float_flags = true;
  if (session.board == nullptr) {
    session.board = At<Board>(MapFile(board, sizeof(Board), PROT_READ | PROT_WRITE));
    if (session.board == nullptr) return;
    session.profiling = reply.profiling != 0;
    if (session.profiling) StartSampling();
  }
  LoadedObject* object = Remember(reply, load_bias);
  if (object != nullptr && reply.island_bytes != 0) {
    broker.Send(wire::Outcome{PatchObject(broker, *object)});
  }
}

// glibc gives a constructor the arguments of main.
[[gnu::constructor]] void ReadEnvironment(int /*count*/, char** /*arguments*/, char** variables) {
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    const char* text = *variables;
    const char* name = wire::kSessionVariable;
    for (; *name != 0 && *text == *name; ++name) ++text;
    if (*name == 0 && *text == '=') return session.Parse(text + 1);
  }
}

}  // namespace

const LoadedObject* FindObject(uint64_t address) {
  for (uint32_t i = 0; i < objects_used; ++i) {
    if (objects[i].low <= address && address < objects[i].high) return &objects[i];
  }
  return nullptr;
}

}  // namespace hearth::offload::preload

// Version 1 has all that is used here.
extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned /*newest*/) { return 1; }

extern "C" [[gnu::visibility("default")]] unsigned la_objopen(link_map* object, Lmid_t /*space*/,
                                                              uintptr_t* /*cookie*/) {
  namespace preload = hearth::offload::preload;
  if (preload::session.address_bytes != 0) {
    preload::Attach(*object->l_name == 0 ? "/proc/self/exe" : object->l_name, object->l_addr);
  }
  return 0;
}
