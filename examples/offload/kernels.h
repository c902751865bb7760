// Four kernels in plain C, which know nothing of Hearth. Arrays are in row order.
#pragma once

// c = a b, for square matrices of n rows.
void matrix_product(int n, const float* a, const float* b, float* c);

// Advances a two-dimensional electromagnetic field by finite differences in the time domain.
// `source` drives its first row, with a value for each step.
void fdtd(int steps, int rows, int columns, const float* source, float* ex, float* ey, float* hz);

// The strength of the edge at each pixel, but for those on the border.
void sobel(int rows, int columns, const unsigned char* image, unsigned char* edges);

// The squared distance from each query to each point, from which to choose the nearest neighbours.
void knn_distances(int query_count, int point_count, int dimensions, const float* queries,
                   const float* points, float* distances);
