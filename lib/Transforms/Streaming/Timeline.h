//===- Timeline.h - When each row of each tensor becomes final ------------===//

#ifndef QFFT_TRANSFORMS_STREAMING_TIMELINE_H
#define QFFT_TRANSFORMS_STREAMING_TIMELINE_H

#include "Lengths.h"
#include "qfft/IR/Interfaces.h"
#include "qfft/IR/Stream.h"

namespace mlir::qfft {

/// An op's read of another's rows.
struct Dependence : Reach {
  /// How many rows of the result are ready, if `count` of the tensor are.
  Index countReady(ImplicitLocOpBuilder &b, const Index &count) const;

  size_t source = 0;
  /// How many rows must have come before the first result.
  int64_t least = 1;
  /// How many rows before the end the last results may read.
  int64_t tail = 0;
  /// Whether the result ever waits for it.
  bool isAwaited = false;
};

/// The first rows of a track, from which a value with no time axis follows.
struct Head {
  size_t track;
  int64_t rows;
};

/// The signals, or an op with results along time.
struct Track {
  /// Null for the signals.
  OpResult result;
  Value length;
  SmallVector<Dependence, 2> reads;
  /// No row is ready before these are.
  SmallVector<Head, 0> heads = {};
  /// Whether its rows are ever ready before they are known to exist.
  bool awaitsLength = false;
  /// Whether it follows from positions alone, so that any rows can be built
  /// when they are needed.
  bool isOnDemand = false;
  /// The rows for each `period` of the timeline.
  int64_t rate = 0;
};

struct TimedTensor {
  size_t track;
  int64_t axis;
  /// How many of its rows the state keeps.
  int64_t history = 0;
};

class Timeline {
public:
  /// Reports the op that keeps `function` from being a stream.
  static FailureOr<Timeline> get(func::FuncOp function, int64_t axis);

  /// The final rows of each track after `position` steps of input, or all of
  /// them if the signal `ends` there. `lengthOf` gives a size for a signal of
  /// `max(position, shortest)` steps.
  Shape countRows(ImplicitLocOpBuilder &b, const Index &position,
                  const Condition &ends,
                  function_ref<Index(Value)> lengthOf) const;

  func::FuncOp function;
  ResolvedSizes sizes;
  std::unique_ptr<Lengths> lengths;
  /// In program order.
  std::vector<Track> tracks;
  llvm::MapVector<Value, TimedTensor> tensors;
  /// The ops with no time axis that follow from the start of the signal, in
  /// program order.
  llvm::MapVector<Operation *, SmallVector<Head, 0>> heads;
  /// Of the shortest signal that the function takes.
  int64_t shortest = 0;
  StreamDescription description;

private:
  /// Sets `stranger` in place of an error, if that might be one more signal.
  LogicalResult findTracks(BlockArgument &stranger);
  LogicalResult addTrack(Operation *op, BlockArgument &stranger);
  std::optional<Head> findHead(Operation *op);
  LogicalResult findRates();
  LogicalResult simulate();
};

/// Starts the error that says why `op` cannot be part of a stream.
InFlightDiagnostic refuseStream(Operation *op);

/// Checks that the body of the track's op uses the signal's length only to
/// place its reads.
LogicalResult checkBody(const Timeline &timeline, const Track &track);
/// Finds the numbers of a read that has a `position`.
LogicalResult measureLookup(const Timeline &timeline, const Track &track,
                            Dependence &read);

/// Adds the functions that start and step the stream.
void buildStream(const Timeline &timeline);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_STREAMING_TIMELINE_H
