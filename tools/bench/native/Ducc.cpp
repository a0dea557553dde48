// A C interface to ducc0's FFT templates.

#include "ducc0/fft/fft.h"
#include "ducc0/fft/fftnd_impl.h"

#include <complex>
#include <cstdint>

namespace {

/// ducc0 caches its twiddles itself, so a plan only holds the arguments.
struct Plan {
  ducc0::fmav_info source;
  ducc0::fmav_info target;
  ducc0::fmav_info::shape_t axes;
  size_t threads;
};

/// `layout` holds the sizes, then the strides.
ducc0::fmav_info describeArray(int rank, const int64_t *layout) {
  const int64_t *strides = layout + rank;
  return {ducc0::fmav_info::shape_t(layout, strides),
          ducc0::fmav_info::stride_t(strides, strides + rank)};
}

template <typename Source, typename Target>
void execute(const Plan *plan, const void *source, void *target) {
  ducc0::cfmav<Source> in(static_cast<const Source *>(source), plan->source);
  ducc0::vfmav<Target> out(static_cast<Target *>(target), plan->target);
  if constexpr (std::is_floating_point_v<Source>)
    ducc0::r2c(in, out, plan->axes, true, Source(1), plan->threads);
  else if constexpr (std::is_floating_point_v<Target>)
    ducc0::c2r(in, out, plan->axes, false, Target(1), plan->threads);
  else
    ducc0::c2c(in, out, plan->axes, true, typename Source::value_type(1),
               plan->threads);
}

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

} // namespace

#pragma GCC visibility push(default)
extern "C" {

/// The plan lives as long as the process.
void *duccPlan(int rank, const int64_t *sourceLayout,
               const int64_t *targetLayout, int axisMask, int threads) {
  auto *plan = new Plan{describeArray(rank, sourceLayout),
                        describeArray(rank, targetLayout),
                        {},
                        static_cast<size_t>(threads)};
  for (int axis = 0; axis < rank; ++axis)
    if (axisMask >> axis & 1)
      plan->axes.push_back(axis);
  return plan;
}

#define DEFINE_TRANSFORM(Name, Source, Target)                                 \
  void Name(const void *plan, const void *source, void *target) {              \
    execute<Source, Target>(static_cast<const Plan *>(plan), source, target);  \
  }

DEFINE_TRANSFORM(duccC2cFloat, ComplexFloat, ComplexFloat)
DEFINE_TRANSFORM(duccR2cFloat, float, ComplexFloat)
DEFINE_TRANSFORM(duccC2rFloat, ComplexFloat, float)
DEFINE_TRANSFORM(duccC2cDouble, ComplexDouble, ComplexDouble)
DEFINE_TRANSFORM(duccR2cDouble, double, ComplexDouble)
DEFINE_TRANSFORM(duccC2rDouble, ComplexDouble, double)
}
#pragma GCC visibility pop
