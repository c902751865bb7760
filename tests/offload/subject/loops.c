#include "loops.h"

void scale(long n, int factor, const int* in, int* out) {
  for (long i = 0; i < n; i++) out[i] = in[i] * factor + 1;
}

void scale_floats(long n, float factor, const float* in, float* out) {
  for (long i = 0; i < n; i++) out[i] = in[i] * factor;
}

void fill_every_other(long n, int first, int* out) {
  for (long i = 0; i < n; i++) out[2 * i] = first + i;
}

void keep_positive(long n, const int* in, int* out) {
  for (long i = 0; i < n; i++) {
    if (in[i] > 0) out[i] = in[i];
  }
}

void transpose_backwards(long rows, long columns, long stride, const short* in, short* out) {
  for (long i = 0; i < rows; i++) {
    for (long j = 0; j < columns; j++) out[(columns - 1 - j) * stride + i] = in[i * columns + j];
  }
}

void number_row(const struct row* row) {
  const long count = row->count;
  int* values = row->values;
  for (long i = 0; i < count; i++) values[i] = 3 * i;
}

long fill_and_give_last(long n, long* out) {
  long last = -1;
  for (long i = 0; i < n; i++) out[i] = last = out[i] * 7 + i;
  return last;
}

void gather(long n, const int* places, const int* in, int* out) {
  for (long i = 0; i < n; i++) out[i] = in[places[i]];
}

void churn(long n, long rounds, unsigned* values) {
  for (long i = 0; i < n; i++) {
    unsigned value = values[i];
    for (long round = 0; round < rounds; round++) value = (value ^ value >> 7) * 33 + 1;
    values[i] = value;
  }
}

void fill_and_publish(long n, int* out, atomic_int* done) {
  for (long i = 0; i < n; i++) out[i] = i + 1;
  atomic_store_explicit(done, 1, memory_order_release);
}

void collect_ready(long n, const int* in, atomic_int* ready, int* out) {
  for (long i = 0; i < n; i++) {
    if (atomic_load_explicit(ready + i, memory_order_acquire)) out[i] = in[i];
  }
}
