// The library whose functions the tests offload.
#pragma once

#include <stdatomic.h>

struct row {
  long count;
  int* values;
};

void scale(long n, int factor, const int* in, int* out);
void scale_floats(long n, float factor, const float* in, float* out);
void fill_every_other(long n, int first, int* out);
void keep_positive(long n, const int* in, int* out);
void transpose_backwards(long rows, long columns, long stride, const short* in, short* out);
void number_row(const struct row* row);
long fill_and_give_last(long n, long* out);
void gather(long n, const int* places, const int* in, int* out);
void churn(long n, long rounds, unsigned* values);
void fill_and_publish(long n, int* out, atomic_int* done);
void collect_ready(long n, const int* in, atomic_int* ready, int* out);
