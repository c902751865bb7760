// Kernels as people write them. With CALLS defined, this gives their calls for trials.c instead.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

struct image {
  int width, height;
  long stride;
  float* pixels;
};

struct particles {
  size_t count;
  double *x, *y, *vx, *vy;
};

// A kernel's name, its parameters, the arguments of its trials, and its body.
#ifdef CALLS
#include "trials.h"
#define N size(0)
#define M size(1)
#define P size(2)
#define FLOATS(k) array(k, 4, 1)
#define DOUBLES(k) array(k, 8, 1)
#define BYTES(k) array(k, 1, 0)
#define INTS(k) array(k, 4, 0)
#define KERNEL(name, parameters, arguments, ...) \
  void name parameters;                          \
  void call_##name(void* f) { ((__typeof__(&name))f) arguments; }
#else
#define KERNEL(name, parameters, arguments, ...) void name parameters __VA_ARGS__
#endif

// clang-format off
KERNEL(matmul_ijk, (int n, const float *a, const float *b, float *c),
       (N, FLOATS(0), FLOATS(1), FLOATS(2)), {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
})

KERNEL(matmul_in_place, (int n, int m, int p, double a[n][p], double b[p][m], double c[n][m]),
       (N, M, P, DOUBLES(0), DOUBLES(1), DOUBLES(2)), {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 0;
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
    }
})

KERNEL(matmul_ikj, (size_t n, const double *restrict a, const double *restrict b,
       double *restrict c),
       (N, DOUBLES(0), DOUBLES(1), DOUBLES(2)), {
  for (size_t i = 0; i < n; ++i)
    for (size_t k = 0; k < n; ++k)
      for (size_t j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
})

KERNEL(matmul_tiled, (int n, const float *a, const float *b, float *c),
       (N, FLOATS(0), FLOATS(1), FLOATS(2)), {
  for (int ii = 0; ii < n; ii += 4)
    for (int jj = 0; jj < n; jj += 4)
      for (int i = ii; i < ii + 4 && i < n; i++)
        for (int j = jj; j < (jj + 4 < n ? jj + 4 : n); j++)
          for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
})

KERNEL(fdtd_2d, (int steps, int nx, int ny, double ex[nx][ny], double ey[nx][ny], double hz[nx][ny],
       double *source),
       (P, N, M, DOUBLES(0), DOUBLES(1), DOUBLES(2), DOUBLES(3)), {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < ny; j++) ey[0][j] = source[t];
    for (int i = 1; i < nx; i++)
      for (int j = 0; j < ny; j++) ey[i][j] = ey[i][j] - 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < nx; i++)
      for (int j = 1; j < ny; j++) ex[i][j] = ex[i][j] - 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < nx - 1; i++)
      for (int j = 0; j < ny - 1; j++)
        hz[i][j] = hz[i][j] - 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
})

KERNEL(jacobi_1d, (int steps, int n, float *restrict a, float *restrict b),
       (P, 40 * N * M, FLOATS(0), FLOATS(1)), {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = 0.33333f * (a[i - 1] + a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++) a[i] = 0.33333f * (b[i - 1] + b[i] + b[i + 1]);
  }
})

KERNEL(jacobi_2d, (int steps, int n, double a[restrict n][n], double b[restrict n][n]),
       (P, N, DOUBLES(0), DOUBLES(1)), {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][1 + j] + a[1 + i][j] + a[i - 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][1 + j] + b[1 + i][j] + b[i - 1][j]);
  }
})

KERNEL(heat_swapping, (float *now, float *next, int w, int h, int steps, float rate),
       (FLOATS(0), FLOATS(1), N, M, P, 0.1f), {
  while (steps--) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        const float *p = now + y * w + x;
        next[y * w + x] = *p + rate * (p[-1] + p[1] + p[-w] + p[w] - 4 * *p);
      }
    float *old = now;
    now = next;
    next = old;
  }
})

KERNEL(gemver, (int n, double alpha, double a[n][n], double *u, double *v, double *w, double *x,
       double *y),
       (N, 1.5, DOUBLES(0), DOUBLES(1), DOUBLES(2), DOUBLES(3), DOUBLES(4), DOUBLES(5)), {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i][j] + u[i] * v[j] + v[i] * u[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i] = x[i] + alpha * a[j][i] * y[j];
  for (int i = 0; i < n; i++) x[i] = x[i] + u[i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) w[i] = w[i] + alpha * a[i][j] * x[j];
})

KERNEL(syrk, (int n, int m, double alpha, double beta, double c[n][n], double a[n][m]),
       (N, M, 1.5, 1.2, DOUBLES(0), DOUBLES(1)), {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) c[i][j] *= beta;
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++) c[i][j] += alpha * a[i][k] * a[j][k];
  }
})

KERNEL(lu, (int n, double *a), (N, DOUBLES(0)), {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++) a[i * n + k] /= a[k * n + k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
  }
})

KERNEL(sobel_abs, (const uint8_t *in, uint8_t *out, int width, int height),
       (BYTES(0), BYTES(1), N, M), {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      const uint8_t *up = in + (y - 1) * width + x, *row = up + width, *down = row + width;
      int gx = up[1] - up[-1] + 2 * (row[1] - row[-1]) + down[1] - down[-1];
      int gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
      int sum = abs(gx) + abs(gy);
      out[y * width + x] = sum > 255 ? 255 : sum;
    }
})

KERNEL(sobel_sqrt, (int rows, int columns, const uint8_t *restrict in, uint8_t *restrict out),
       (N, M, BYTES(0), BYTES(1)), {
  static const int kAcross[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      if (r == 0 || c == 0 || r == rows - 1 || c == columns - 1) {
        out[r * columns + c] = 0;
        continue;
      }
      int gx = 0, gy = 0;
      for (int i = -1; i <= 1; i++)
        for (int j = -1; j <= 1; j++) {
          gx += kAcross[i + 1][j + 1] * in[(r + i) * columns + c + j];
          gy += kAcross[j + 1][i + 1] * in[(r + i) * columns + c + j];
        }
      double size = sqrt(gx * gx + gy * gy);
      out[r * columns + c] = size > 255 ? 255 : (uint8_t)size;
    }
})

KERNEL(sobel_local_masks, (int w, int h, const int *in, int *out), (N, M, INTS(0), INTS(1)), {
  int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  int down[3][3] = {{1, 2, 1}, {0, 0, 0}, {-1, -2, -1}};
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      int gx = 0, gy = 0;
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
          gx += across[i][j] * in[(y + i - 1) * w + x + j - 1];
          gy += down[i][j] * in[(y + i - 1) * w + x + j - 1];
        }
      out[y * w + x] = abs(gx) + abs(gy);
    }
})

KERNEL(knn_distances, (const float *points, const float *queries, float *distances, long n, long m,
       int dimensions),
       (FLOATS(0), FLOATS(1), FLOATS(2), N, M, P), {
  for (long q = 0; q < m; q++)
    for (long i = 0; i < n; i++) {
      float sum = 0;
      for (int d = 0; d < dimensions; d++) {
        float gap = points[i * dimensions + d] - queries[q * dimensions + d];
        sum += gap * gap;
      }
      distances[q * n + i] = sqrtf(sum);
    }
})

KERNEL(nearest_centre, (int n, int k, int dimensions, const double *points, const double *centres,
       int *labels),
       (N, M, P, DOUBLES(0), DOUBLES(1), INTS(2)), {
  for (int i = 0; i < n; i++) {
    double best = 1e300;
    int label = -1;
    for (int c = 0; c < k; c++) {
      double sum = 0;
      for (int d = 0; d < dimensions; d++)
        sum += fabs(points[i * dimensions + d] - centres[c * dimensions + d]);
      if (sum < best) best = sum, label = c;
    }
    labels[i] = label;
  }
})

KERNEL(fir, (const float *x, const float *taps, float *y, unsigned n, unsigned count),
       (FLOATS(0), FLOATS(1), FLOATS(2), N, M), {
  for (unsigned i = 0; i < n; i++) {
    float sum = 0;
    for (unsigned t = 0; t < count; t++) sum += taps[t] * x[i + t];
    *y++ = sum;
  }
})

KERNEL(convolve_padded, (const float *in, const float *mask, float *out, int w, int h, int radius),
       (FLOATS(0), FLOATS(1), FLOATS(2), N, M, P / 4), {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int v = -radius; v <= radius; v++)
        for (int u = -radius; u <= radius; u++)
          if (y + v >= 0 && y + v < h && x + u >= 0 && x + u < w)
            sum += in[(y + v) * w + x + u] * mask[(v + radius) * (2 * radius + 1) + u + radius];
      out[y * w + x] = sum;
    }
})

KERNEL(blur_clamped, (const struct image *in, struct image *out),
       (&(struct image){N, M, 16, FLOATS(0)}, &(struct image){N, M, 20, FLOATS(1)}), {
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      float sum = 0;
      for (int u = -2; u <= 2; u++) {
        int at = x + u < 0 ? 0 : x + u >= in->width ? in->width - 1 : x + u;
        sum += in->pixels[y * in->stride + at];
      }
      out->pixels[y * out->stride + x] = sum / 5;
    }
})

KERNEL(accelerate, (struct particles *p, double dt),
       (&(struct particles){N, DOUBLES(0), DOUBLES(1), DOUBLES(2), DOUBLES(3)}, 0.01), {
  for (size_t i = 0; i < p->count; i++) {
    double ax = 0, ay = 0;
    for (size_t j = 0; j < p->count; j++) {
      if (j == i) continue;
      double dx = p->x[j] - p->x[i], dy = p->y[j] - p->y[i];
      double square = dx * dx + dy * dy + 1e-9;
      double pull = 1 / (square * sqrt(square));
      ax += dx * pull;
      ay += dy * pull;
    }
    p->vx[i] += dt * ax;
    p->vy[i] += dt * ay;
  }
})

KERNEL(to_grey, (const uint8_t *rgb, uint8_t *grey, size_t pixels), (BYTES(0), BYTES(1), N * M), {
  for (const uint8_t *end = rgb + 3 * pixels; rgb < end; rgb += 3)
    *grey++ = (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / 1000;
})

KERNEL(complex_product, (int n, const float (*restrict a)[2], const float (*restrict b)[2],
       float (*restrict c)[2]),
       (N * M, FLOATS(0), FLOATS(1), FLOATS(2)), {
  for (int i = 0; i < n; i++) {
    c[i][0] = a[i][0] * b[i][0] - a[i][1] * b[i][1];
    c[i][1] = a[i][0] * b[i][1] + a[i][1] * b[i][0];
  }
})

KERNEL(transpose, (int rows, int columns, const int *in, int *out), (N, M, INTS(0), INTS(1)), {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) out[c * rows + r] = *in++;
})

KERNEL(max_pool, (int w, int h, const float *in, float *out), (N, M, FLOATS(0), FLOATS(1)), {
  for (int y = 0; y < h / 2; y++)
    for (int x = 0; x < w / 2; x++) {
      float most = 0;
      for (int v = 0; v < 2; v++)
        for (int u = 0; u < 2; u++)
          if (in[(2 * y + v) * w + 2 * x + u] > most) most = in[(2 * y + v) * w + 2 * x + u];
      out[y * (w / 2) + x] = most;
    }
})

// In place, what it has kept in registers is no longer in memory.
KERNEL(comb_filter, (int rows, int columns, const int *in, int *out), (N, M, INTS(0), INTS(1)), {
  for (int r = 0; r < rows; r++) {
    int last = 0, before_last = 0;
    for (int c = 0; c < columns; c++) {
      int sample = in[r * columns + c];
      out[r * columns + c] = sample - before_last;
      before_last = last;
      last = sample;
    }
  }
})

// One address is read under two conditions.
KERNEL(chosen_stride, (long n, long m, long p, long *a, long *out, long *c, long *marks),
       (N, M, P, array(0, 8, 0), array(1, 8, 0), array(2, 8, 0), array(3, 8, 0)), {
  long step = (*(p ? a : c) & 3) + 1, k = 0;
  marks[step] = 1;
  if (m == 99) marks[*a & 7] = 0;
  for (long i = 0; i < n; i++) {
    out[k] = i;
    k = p ? k + step : 0;
  }
})

#ifdef CALLS
#define ROW(name) {#name, name, call_##name}
const struct kernel kernels[] = {
    ROW(matmul_ijk), ROW(matmul_in_place), ROW(matmul_ikj), ROW(matmul_tiled), ROW(fdtd_2d),
    ROW(jacobi_1d), ROW(jacobi_2d), ROW(heat_swapping), ROW(gemver), ROW(syrk), ROW(lu),
    ROW(sobel_abs), ROW(sobel_sqrt), ROW(sobel_local_masks), ROW(knn_distances),
    ROW(nearest_centre),
    ROW(fir), ROW(convolve_padded), ROW(blur_clamped), ROW(accelerate), ROW(to_grey),
    ROW(complex_product), ROW(transpose), ROW(max_pool), ROW(comb_filter), ROW(chosen_stride),
    {0}};
#endif
