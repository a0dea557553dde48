//===- TextFuzzer.cpp - Any text as a layout or a plan --------------------===//

#include "qfft/Support/ConvolutionPlan.h"
#include "qfft/Support/FftPlan.h"
#include "qfft/Support/Layout.h"

using namespace mlir::qfft;
using llvm::expectedToOptional;

/// What parses must survive being printed and parsed again.
template <typename Parsed>
static void checkRoundTrip(llvm::StringRef text) {
  if (std::optional<Parsed> first = expectedToOptional(Parsed::parse(text)))
    if (auto again = expectedToOptional(Parsed::parse(first->str()));
        !again || again->str() != first->str())
      std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::StringRef text(data, size);
  checkRoundTrip<Layout>(text);
  checkRoundTrip<ConvolutionPlan>(text);
  if (auto plans = expectedToOptional(FftPlan::parse(text)))
    for (const FftPlan &plan : *plans)
      for (TransformKind kind :
           {TransformKind::Complex, TransformKind::RealToHalf})
        llvm::consumeError(plan.verify(plan.n, kind));
  return 0;
}
