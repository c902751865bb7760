// Calls each kernel with several sizes, data and overlaps, and prints a hash of each outcome.
#include "trials.h"

#include <stdio.h>
#include <string.h>

enum { kArrays = 6, kArrayBytes = 8 * 2 * 8192 + 256 };

static const struct trial {
  int sizes[3];
  // The arrays lie within a few elements of each other. At 2, they start at one place.
  int overlap;
  // Any bits will do as data, NaNs among them.
  int is_wild;
} kTrials[] = {
    {{13, 14, 11}, 0, 0}, {{12, 9, 14}, 1, 0}, {{8, 8, 8}, 2, 0}, {{7, 10, 5}, 0, 1},
    {{1, 2, 3}, 0, 0},    {{3, 0, 1}, 1, 1},   {{0, 4, 2}, 0, 0},
};

static _Alignas(64) unsigned char memory[kArrays][kArrayBytes];
static const struct trial* now;
static unsigned long seed, hash;
static int filled;

static unsigned long draw(void) {
  seed = seed * 6364136223846793005UL + 1442695040888963407UL;
  return seed ^ seed >> 29;
}

int size(int which) { return now->sizes[which]; }

double scalar(void) { return (double)(draw() % 29) / 4 + 1; }

static void fill(unsigned char* bytes, size_t element_bytes, int is_float) {
  static const double kOdd[] = {
      0.0, -0.0, __builtin_inf(), __builtin_nan("5"), -__builtin_nans("9"), 1e-40, 3e9};
  for (size_t at = 0; at < kArrayBytes; at += element_bytes) {
    const unsigned long bits = draw();
    union {
      long integer;
      double wide;
      float narrow;
    } value = {now->is_wild ? (long)bits : (long)(bits % 41) - 12};
    if (is_float && (!now->is_wild || bits % 2)) {
      value.wide = now->is_wild ? kOdd[bits % 7] : (double)value.integer / 7;
      if (element_bytes == 4) value.narrow = (float)value.wide;
    }
    memcpy(bytes + at, &value, element_bytes);
  }
}

void* array(int which, size_t element_bytes, int is_float) {
  if (now->overlap) which = 0;
  if (!(filled >> which & 1)) fill(memory[which], element_bytes, is_float);
  filled |= 1 << which;
  const long shift = now->overlap == 1 ? (long)(draw() % 9) - 4 : 0;
  return memory[which] + kArrayBytes / 2 + shift * (long)element_bytes;
}

void keep(const void* bytes, size_t count) {
  for (size_t at = 0; at < count; at += 4) {
    unsigned word;
    memcpy(&word, (const char*)bytes + at, 4);
    hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15UL;
  }
}

unsigned long run_trial(const struct kernel* kernel, void* function, int trial) {
  now = &kTrials[trial];
  seed = hash = trial + 1;
  filled = 0;
  kernel->call(function);
  for (int which = 0; which < kArrays; ++which) {
    if (filled >> which & 1) keep(memory[which], kArrayBytes);
  }
  return hash;
}

int main(void) {
  for (const struct kernel* kernel = kernels; kernel->name; ++kernel) {
    for (int trial = 0; trial < (int)(sizeof kTrials / sizeof *kTrials); ++trial) {
      printf("%s %d %016lx\n", kernel->name, trial, run_trial(kernel, kernel->function, trial));
    }
  }
}
