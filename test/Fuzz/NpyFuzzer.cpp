//===- NpyFuzzer.cpp - Any bytes as a .npy file ---------------------------===//

#include "Files.h"

using namespace mlir;
using namespace mlir::qfft;

/// What parses must survive being written and read again.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  Type expected =
      size % 2 ? Type(Float32Type::get(&context)) : BFloat16Type::get(&context);
  std::optional<Array> array =
      llvm::expectedToOptional(parseNpy({data, size}, expected));
  if (!array)
    return 0;
  std::optional<Array> again =
      llvm::expectedToOptional(parseNpy(printNpy(*array), expected));
  if (!again || again->getElementType() != array->getElementType() ||
      again->getShape() != array->getShape() ||
      again->getBytes() != array->getBytes())
    std::abort();
  return 0;
}
