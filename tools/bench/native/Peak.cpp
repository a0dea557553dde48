// The core's peak: the multiply-add instructions of a convolution's inner
// loop, on registers alone. Each function returns its count of multiply-adds.

#include <cstdint>

namespace {

#ifdef __AVX512BW__
constexpr int vectorBytes = 64;
constexpr int accumulators = 24;
#else
constexpr int vectorBytes = 32;
constexpr int accumulators = 12;
#endif
constexpr int iterations = 4096;

using Vector = int32_t __attribute__((vector_size(vectorBytes)));

#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)
constexpr const char *int8Instructions = "vpdpbusd";
constexpr int int8MacsPerStep = vectorBytes;

void int8Step(Vector &sum, Vector a, Vector b) {
#ifdef __AVX512VNNI__
  asm volatile("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#else
  asm volatile("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
#endif
}
#else
constexpr const char *int8Instructions = "vpmaddwd + vpaddd";
constexpr int int8MacsPerStep = vectorBytes / 2;

void int8Step(Vector &sum, Vector a, Vector b) {
  Vector product;
  asm volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
               : "+v"(sum), "=&v"(product)
               : "v"(a), "v"(b));
}
#endif

void floatStep(Vector &sum, Vector a, Vector b) {
  asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
}

/// Returns the number of steps.
template <void (*Step)(Vector &, Vector, Vector)>
int repeatSteps() {
  Vector sums[accumulators] = {};
  constexpr int32_t bitsOfOne = 0x3f800000;
  Vector operand = Vector{} + bitsOfOne;
  for (int i = 0; i < iterations; ++i) {
#pragma unroll
    for (Vector &sum : sums)
      Step(sum, operand, operand);
  }
  return iterations * accumulators;
}

} // namespace

extern "C" const char *int8PeakInstructions() { return int8Instructions; }

extern "C" int int8Peak() { return repeatSteps<int8Step>() * int8MacsPerStep; }

extern "C" int floatPeak() {
  return repeatSteps<floatStep>() * (vectorBytes / sizeof(float));
}

/// The same arithmetic on any number of threads, which shows how much they can
/// gain on this machine just now.
extern "C" void controlLoop(int64_t threads) {
  constexpr int shares = 120;
#pragma omp parallel for num_threads(threads)
  for (int share = 0; share < shares; ++share)
    floatPeak();
}
