// What the calls of kernels share with trials.c.
#pragma once

#include <stddef.h>

struct kernel {
  const char* name;
  void* function;
  // Calls the function that it is given, with the arguments below.
  void (*call)(void*);
};

// The last has no name.
extern const struct kernel kernels[];

// The trial's three sizes, from 0 to 14, and its six arrays, with room for 8,192 elements each way.
int size(int which);
void* array(int which, size_t element_bytes, int is_float);
double scalar(void);
// Counts a returned value in the trial's outcome.
void keep(const void* bytes, size_t count);

// Gives a hash of what one call leaves in memory and returns.
unsigned long run_trial(const struct kernel* kernel, void* function, int trial);
