// Functions that are lifted, and that may leave by another way than their own return.
#include <cmath>
#include <cstdio>
#include <stdexcept>

[[gnu::noipa]] void Double(float* out, const float* in, int n) {
  if (n < 0) throw std::invalid_argument("n");
  for (int i = 0; i < n; i++) out[i] = in[i] * 2;
}

[[gnu::noipa]] void Fill(float* out, int n) {
  for (int i = 0; i < n; i++) out[i] = 9;
}

[[gnu::noipa]] void Roots(float* out, const float* in, int n, float weight) {
  if (weight < 0) return Fill(out, n);
  for (int i = 0; i < n; i++) out[i] = weight * std::sqrt(in[i]);
}

int main() {
  constexpr int kCount = 1000;
  static float a[kCount];
  static float b[kCount];
  Roots(a, b, kCount, -1);
  Roots(b, a, kCount, 5);
  try {
    Double(a, b, -1);
  } catch (const std::invalid_argument&) {
    Double(a, b, kCount);
  }
  std::printf("%g\n", a[5]);
}
