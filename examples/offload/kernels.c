#include "examples/offload/kernels.h"

#include <stdlib.h>

void matrix_product(int n, const float* a, const float* b, float* c) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

void fdtd(int steps, int rows, int columns, const float* source, float* ex, float* ey, float* hz) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < columns; j++) ey[j] = source[t];
    for (int i = 1; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        ey[i * columns + j] -= 0.5f * (hz[i * columns + j] - hz[(i - 1) * columns + j]);
      }
    }
    for (int i = 0; i < rows; i++) {
      for (int j = 1; j < columns; j++) {
        ex[i * columns + j] -= 0.5f * (hz[i * columns + j] - hz[i * columns + j - 1]);
      }
    }
    for (int i = 0; i < rows - 1; i++) {
      for (int j = 0; j < columns - 1; j++) {
        hz[i * columns + j] -= 0.7f * (ex[i * columns + j + 1] - ex[i * columns + j] +
                                       ey[(i + 1) * columns + j] - ey[i * columns + j]);
      }
    }
  }
}

void sobel(int rows, int columns, const unsigned char* image, unsigned char* edges) {
  for (int y = 1; y < rows - 1; y++) {
    const unsigned char* above = image + (y - 1) * columns;
    const unsigned char* here = image + y * columns;
    const unsigned char* below = image + (y + 1) * columns;
    for (int x = 1; x < columns - 1; x++) {
      int across = above[x + 1] + 2 * here[x + 1] + below[x + 1];
      across -= above[x - 1] + 2 * here[x - 1] + below[x - 1];
      int down = below[x - 1] + 2 * below[x] + below[x + 1];
      down -= above[x - 1] + 2 * above[x] + above[x + 1];
      const int strength = abs(across) + abs(down);
      edges[y * columns + x] = strength > 255 ? 255 : strength;
    }
  }
}

void knn_distances(int query_count, int point_count, int dimensions, const float* queries,
                   const float* points, float* distances) {
  for (int q = 0; q < query_count; q++) {
    for (int p = 0; p < point_count; p++) {
      float sum = 0;
      for (int d = 0; d < dimensions; d++) {
        const float difference = queries[q * dimensions + d] - points[p * dimensions + d];
        sum += difference * difference;
      }
      distances[q * point_count + p] = sum;
    }
  }
}
