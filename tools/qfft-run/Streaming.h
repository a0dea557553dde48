//===- Streaming.h - Run a stream on files of any length ------------------===//

#ifndef QFFT_TOOLS_RUN_STREAMING_H
#define QFFT_TOOLS_RUN_STREAMING_H

#include "qfft/Execution/Jit.h"

namespace mlir::qfft {

struct StreamJob {
  ArrayRef<std::string> inputs, outputs;
  /// The arguments that have no time axis, each in its place.
  std::vector<Array> arguments;
  /// The steps of input for each call, or 0 to choose.
  int64_t chunk;
  /// Of audio outputs, or 0 for that of the last audio input.
  int sampleRate;
};

/// `jit` has the two functions of one stream. Gives the seconds spent in calls.
llvm::Expected<double> runStream(const Jit &jit, StreamJob job);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_STREAMING_H
