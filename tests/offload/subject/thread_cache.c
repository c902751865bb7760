// As an allocator has, and more than the dynamic linker keeps spare.
_Thread_local char cache[20000] __attribute__((tls_model("initial-exec")));

int touch_cache(int place) { return ++cache[place]; }
