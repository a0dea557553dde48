//===- Decoder.h - From an audio file to its samples ----------------------===//

#ifndef QFFT_TOOLS_RUN_DECODER_H
#define QFFT_TOOLS_RUN_DECODER_H

#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::qfft {

struct Recording {
  int64_t countFrames() const { return samples.size() / channels; }

  /// Interleaved, with the full scale at 1.
  std::vector<double> samples;
  int channels = 1;
  int rate = 1;
};

/// Reads all of a file that can seek, whatever its header says of its length.
llvm::Expected<Recording> decodeAudio(const std::string &path);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_DECODER_H
