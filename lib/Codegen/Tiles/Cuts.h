//===- Cuts.h - One emitter for each way to cut a kernel ------------------===//

#ifndef QFFT_CODEGEN_TILES_CUTS_H
#define QFFT_CODEGEN_TILES_CUTS_H

#include "Codegen/Emitters.h"

namespace mlir::qfft {

/// Each has a destination for each output of the schedule.
using Destinations = MutableArrayRef<Destination>;

/// Emits a kernel with at most one leader, which writes all results.
LogicalResult emitWhole(Reader &reader, const Schedule &schedule,
                        Destinations results);

/// Runs all stages on a few rows at a time, while those are in the cache.
LogicalResult emitInRowTiles(Reader &reader, const Schedule &schedule,
                             Destinations results);

/// Cuts the result along its last axis. Each tile computes the frames that its
/// overlap-adds need.
LogicalResult emitInHops(Reader &reader, const Schedule &schedule,
                         Destination &result);

/// Takes each line through all reductions, and then computes its part of the
/// result.
void emitInLines(Reader &reader, const Schedule &schedule, Destination &result);

/// The port through which `leader` writes the results that ride on its stores,
/// or null if none does.
std::unique_ptr<Epilogue> makeEpilogue(Reader &reader, const Schedule &schedule,
                                       Destinations results, Operation *leader);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_TILES_CUTS_H
