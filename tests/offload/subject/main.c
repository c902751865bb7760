// Calls the library in the way that its first argument names. It prints the same whenever it runs,
// unless offloading has changed something.
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loops.h"

enum { kPage = 4096, kCount = 3000, kLongCount = 1500000 };

static void* noise(size_t bytes) {
  unsigned char* data = malloc(bytes);
  unsigned state = bytes;
  for (size_t i = 0; i < bytes; i++) data[i] = (state = state * 1664525 + 1013904223) >> 24;
  return data;
}

static void show(const void* data, size_t bytes) {
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++) hash = hash * 1099511628211 + ((const unsigned char*)data)[i];
  printf("%016lx\n", hash);
  fflush(stdout);
}

static void scale_once(void) {
  int* values = noise(2 * kCount * sizeof(int));
  scale(kCount, 5, values, values + kCount);
  show(values, 2 * kCount * sizeof(int));
}

static void call_each(long n) {
  const size_t bytes = 8 * n + 512;
  char* in = noise(bytes);
  char* out = noise(bytes + 1);
  // Neither array is aligned, so their ends share blocks with bytes that must not change.
  int* ints = (int*)(out + 37);
  scale(n, 3, (int*)(in + 5), ints), show(out, bytes);
  scale_floats(n, 0.3f, (float*)in, (float*)(out + 4)), show(out, bytes);
  fill_every_other(n, 9, ints), show(out, bytes);
  keep_positive(n, (int*)in, ints), show(out, bytes);
  keep_positive(n, (int*)(in + 8), (int*)(out + 4)), show(out, bytes);
  transpose_backwards(n / 30, 30, n / 30 + 3, (short*)in, (short*)ints), show(out, bytes);
  number_row(&(struct row){n, ints}), show(out, bytes);
  printf("%ld\n", fill_and_give_last(n, (long*)out)), show(out, bytes);
}

static void each(void) { call_each(kCount); }
static void each_long(void) { call_each(kLongCount); }

static void indirect(void) {
  int* places = calloc(kCount, sizeof(int));
  int* out = noise(kCount * sizeof(int));
  for (int round = 0; round < 100000; round++) gather(kCount, places, &round, out);
  show(out, kCount * sizeof(int));
}

static void aliased(void) {
  int* values = noise((kCount + 1) * sizeof(int));
  scale(kCount, 3, values, values);
  scale(kCount, 3, values, values + 1);
  show(values, (kCount + 1) * sizeof(int));
}

static void aliased_often(void) {
  int* values = noise((kLongCount + 1) * sizeof(int));
  for (int round = 0; round < 100; round++) scale(kLongCount, 3, values, values + 1);
  show(values, (kLongCount + 1) * sizeof(int));
}

static void overwritten_parameter(void) {
  struct row* row = noise(kCount * sizeof(int));
  *row = (struct row){kCount, (int*)row};
  number_row(row);
  show(row, kCount * sizeof(int));
}

static void small_calls(int calls) {
  int values[4] = {1, 2, 3, 4};
  for (int call = 0; call < calls; call++) scale(4, 3, values, values);
  show(values, sizeof values);
}

static void some_small(void) { small_calls(100); }
static void many_small(void) { small_calls(1000000); }

static atomic_int counting = 1;

// Adds to every odd element, round after round, and gives the rounds.
static void* count_in_gaps(void* values) {
  long rounds = 0;
  for (; counting; rounds++) {
    for (int i = 0; i < kCount; i++) ((volatile int*)values)[2 * i + 1]++;
  }
  return (void*)rounds;
}

static void shared_gaps(void) {
  int* values = calloc(2 * kCount, sizeof(int));
  int* in = calloc(2 * kCount, sizeof(int));
  pthread_t thread;
  pthread_create(&thread, NULL, count_in_gaps, values);
  for (int call = 1; call <= 10; call++) {
    fill_every_other(kCount, call, values);
    for (int i = 0; i < kCount; i++) in[2 * i] = call;
    keep_positive(2 * kCount, in, values);
  }
  counting = 0;
  void* rounds;
  pthread_join(thread, &rounds);
  for (int i = 0; i < kCount; i++) values[2 * i + 1] -= (long)rounds;
  show(values, 2 * kCount * sizeof(int));
}

static atomic_int published;

static void* await_last(void* values) {
  while (!atomic_load_explicit(&published, memory_order_acquire)) usleep(50);
  printf("%d\n", ((int*)values)[kLongCount - 1]);
  return NULL;
}

static void publish(void) {
  int* values = calloc(kLongCount, sizeof(int));
  pthread_t thread;
  pthread_create(&thread, NULL, await_last, values);
  fill_and_publish(kLongCount, values, &published);
  pthread_join(thread, NULL);
}

static void publish_alone(void) {
  for (int call = 0; call < 3; call++) {
    int* values = calloc(kLongCount, sizeof(int));
    fill_and_publish(kLongCount, values, &published);
    await_last(values);
  }
}

static struct {
  int values[kLongCount];
  atomic_int ready[kLongCount];
} produce;

static void* produce_slowly(void* unused) {
  for (int i = 0; i < kLongCount && counting; i++) {
    produce.values[i] = 7;
    atomic_store_explicit(produce.ready + i, 1, memory_order_release);
    usleep(50);
  }
  return unused;
}

// Whichever are ready, it collects only sevens.
static void acquire(void) {
  int* out = malloc(kLongCount * sizeof(int));
  for (int i = 0; i < kLongCount; i++) out[i] = 7;
  pthread_t thread;
  pthread_create(&thread, NULL, produce_slowly, NULL);
  for (int call = 0; call < 5; call++) {
    collect_ready(kLongCount, produce.values, produce.ready, out);
    show(out, kLongCount * sizeof(int));
  }
  counting = 0;
  pthread_join(thread, NULL);
}

static char* map(size_t bytes, int file) {
  const int kind = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  return mmap(NULL, bytes, PROT_READ | PROT_WRITE, kind, file, 0);
}

static int new_file(size_t bytes) {
  const int file = memfd_create("subject", 0);
  return ftruncate(file, bytes) == 0 ? file : -1;
}

// The function could store to both pages, and stores only to the first.
static void store_to_first_page(char* pages) {
  int* in = calloc(2, kPage);
  memset(in, 1, kPage);
  keep_positive(2 * kPage / sizeof(int), in, (int*)pages);
  show(pages, kPage);
}

static void second_page(int protection) {
  char* pages = map(2 * kPage, -1);
  mprotect(pages + kPage, kPage, protection);
  store_to_first_page(pages);
}

static void read_only_page(void) { second_page(PROT_READ); }
static void guard_page(void) { second_page(PROT_NONE); }
static void short_file(void) { store_to_first_page(map(2 * kPage, new_file(kPage))); }

static void fault_past_file(void) {
  fill_every_other(kPage / sizeof(int), 1, (int*)map(2 * kPage, new_file(kPage)));
}

static void mapped_twice(void) {
  const int file = new_file(4 * kPage);
  int* first = (int*)map(4 * kPage, file);
  int* second = (int*)map(4 * kPage, file);
  scale(kCount, 3, first, second + 1);
  show(first, 4 * kPage);
}

static void below_the_stack(void) {
  int* in = calloc(256, sizeof(int));
  keep_positive(256, in, (int*)((unsigned long)__builtin_frame_address(0) - 2048));
}

static void rounding_up(void) {
  float* values = noise(kCount * sizeof(float));
  fesetround(FE_UPWARD);
  scale_floats(kCount, 0.3f, values, values);
  show(values, kCount * sizeof(float));
}

static void float_flags(void) {
  float* values = noise(kCount * sizeof(float));
  scale_floats(kCount, 1e30f, values, values);
#if defined(FLAGS_BY_CALL)
  printf("%d\n", fetestexcept(FE_OVERFLOW) != 0);
#elif defined(FLAGS_BY_INSTRUCTION)
  printf("%d\n", (__builtin_ia32_stmxcsr() & FE_OVERFLOW) != 0);
#endif
  scale_once();
}

static void forked(void) {
  scale_once();
  if (fork() == 0) return scale_once();
  wait(NULL);
  scale_once();
}

static void* scale_often(void* values) {
  for (int call = 0; call < 5; call++) scale(kCount, 3 + call, values, values);
  return NULL;
}

static void threads(void) {
  int* values = noise(4 * kCount * sizeof(int));
  pthread_t all[4];
  for (int i = 0; i < 4; i++) pthread_create(&all[i], NULL, scale_often, values + i * kCount);
  for (int i = 0; i < 4; i++) pthread_join(all[i], NULL);
  show(values, 4 * kCount * sizeof(int));
}

static void process_state(void) {
  int* values = noise(kLongCount * sizeof(int));
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR1);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  for (int round = 0; round < 2; round++) {
    errno = EDOM;
    scale(kLongCount, 3, values, values);
    const int error = errno;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    printf("%d %d %d %d\n", error, sigismember(&mask, SIGUSR1), sigismember(&mask, SIGTERM),
           dup(1));
    closefrom(3);
  }
  show(values, kLongCount * sizeof(int));
}

// Each line of its input starts a call.
static void on_each_line(void) {
  unsigned* values = noise(kCount * sizeof(int));
  for (long rounds; scanf("%ld", &rounds) == 1;) {
    churn(kCount, rounds, values);
    show(values, kCount * sizeof(int));
  }
}

int main(int argc, char** argv) {
#define WAY(name) {#name, name}
  const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {WAY(scale_once),   WAY(each),          WAY(each_long),   WAY(indirect),
              WAY(aliased),      WAY(aliased_often), WAY(some_small),  WAY(overwritten_parameter),
              WAY(many_small),   WAY(shared_gaps),   WAY(guard_page),  WAY(read_only_page),
              WAY(short_file),   WAY(mapped_twice),  WAY(rounding_up), WAY(fault_past_file),
              WAY(float_flags),  WAY(forked),        WAY(threads),     WAY(below_the_stack),
              WAY(on_each_line), WAY(process_state), WAY(publish),     WAY(publish_alone),
              WAY(acquire)};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    if (argc > 1 && strcmp(argv[1], ways[i].name) == 0) return ways[i].run(), 0;
  }
  return 2;
}
