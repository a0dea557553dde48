//===- TileStacks.cpp - Run a stack of layers tile by tile along time -----===//

#include "Stack.h"
#include "Transforms/Streaming/Reaches.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_TILESTACKSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// What one turn takes.
struct Turn {
  Turn(ArrayRef<Section> sections, int64_t length) {
    // Fetching a weight from memory takes as long as this many products with
    // it.
    constexpr double kFetch = 24;
    for (const Section &section : llvm::reverse(sections)) {
      DenseMap<Value, int64_t> lengths = section.findLargest(length);
      for (const TimeStep &step : section.steps) {
        Value result = step.op->getResult(0),
              input = step.inputs.front().first->get();
        products += step.weights *
                    (lengths[step.window.isForward ? result : input] + kFetch);
        double size = lengths[result] * byteSize(elementType(result));
        for (auto [axis, extent] :
             llvm::enumerate(tensorType(result).getShape()))
          if (static_cast<int64_t>(axis) != step.axis &&
              ShapedType::isStatic(extent))
            size *= extent;
        bytes = std::max(bytes, size);
      }
      length = lengths[section.steps.front().inputs.front().first->get()];
      largest.insert(largest.begin(), std::move(lengths));
      if (length > kMaxSize)
        bytes = HUGE_VAL;
      length = std::min(length, kMaxSize);
    }
  }

  double products = 0;
  /// Of the largest tensor.
  double bytes = 0;
  /// For each section.
  SmallVector<DenseMap<Value, int64_t>> largest;
};

/// All the rows of the pieces of a turn.
class Pieces final : Rows {
public:
  Pieces(ImplicitLocOpBuilder &b, const IRMapping &pieces, OpResult result,
         int64_t axis, const Index &count)
      : Rows(b, unchanged, result, axis, 0, count), pieces(pieces) {}

  Value build() {
    Value rows = cast<ReachOpInterface>(result.getOwner()).buildRows(*this)[0];
    return castIfNeeded(b, rows, withAnyLength(result.getType(), axis));
  }

private:
  Value take(const Reach &reach, const Index &, const Index &) override {
    if (Value piece = pieces.lookupOrNull(reach.tensor))
      return castIfNeeded(b, piece,
                          withAnyLength(reach.tensor.getType(), reach.axis));
    return Pieces(b, pieces, cast<OpResult>(reach.tensor), reach.axis, count)
        .build();
  }
  Index countKnown(Value) override { return count; }

  const IRMapping &pieces;
  IRMapping unchanged;
};

class Tiler {
public:
  Tiler(ArrayRef<Section> sections, int64_t tile)
      : sections(sections), tile(tile), turn(sections, tile),
        last(sections.back().steps.back()), b(last.op->getLoc(), last.op) {}

  void run() {
    Value result = last.op->getResult(0);
    b.setInsertionPointAfter(last.op);
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    Shape shape = getShape(b, result);
    Index length = shape[last.axis], count = ceilDiv(length, tile);
    Index even = ceilDiv(length, max(count, 1));
    Value empty = makeEmpty(b, elementType(result), shape);
    SmallVector<Value> bounds = materializeAll(b, {0, count, 1});
    auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], empty);
    b.setInsertionPointToStart(loop.getBody());
    Index number(b, loop.getInductionVar());
    Index first = min(number * even, length - even);

    Shape offsets(shape.size());
    offsets[last.axis] = first;
    shape[last.axis] = even;
    Value piece =
        compute(sections.size() - 1, {first, length - first - even}, even);
    SmallVector<OpFoldResult> begins = foldAll(b, offsets),
                              sizes = foldAll(b, shape);
    piece =
        castIfNeeded(b, piece, tensorType(piece).clone(getStaticShape(shape)));
    auto insert = tensor::InsertSliceOp::create(
        b, piece, loop.getRegionIterArg(0), begins, sizes,
        foldAll(b, Shape(shape.size(), 1)));
    insert->setAttr(kFusedAttr, b.getUnitAttr());
    scf::YieldOp::create(b, insert.getResult());
    for (OpOperand *use : uses)
      if (!isa<tensor::DimOp>(use->getOwner()))
        use->set(loop.getResult(0));
  }

private:
  using Ends = std::array<Index, 2>;

  /// The result of a section less `cut` elements at its ends, which leaves
  /// `size`.
  Value compute(size_t number, const Ends &cut, const Index &size) {
    const Section &section = sections[number];
    int64_t rate = section.getRate(section.getResult());
    Ends units;
    for (int end : {0, 1})
      units[end] = max(cut[end] - section.margins[end], 0) / rate;

    IRMapping pieces;
    for (const TimeStep &step : section.steps) {
      for (auto [input, axis] : step.inputs)
        if (!pieces.contains(input->get()))
          pieces.map(input->get(),
                     takeInput(number, input->get(), axis, units));
      pieces.map(step.op->getResult(0), clone(step, pieces));
    }
    return slice(b, pieces.lookup(section.getResult()),
                 section.steps.back().axis, cut[0] - units[0] * rate, size);
  }

  Value takeInput(size_t number, Value tensor, int64_t axis,
                  const Ends &units) {
    int64_t rate = sections[number].getRate(tensor);
    Ends cut = {units[0] * rate, units[1] * rate};
    Index length = getShape(b, tensor)[axis];
    // The bound changes nothing, but tells the size of the workspace.
    Index most = min(length, turn.largest[number].lookup(tensor));
    Index size = min(length - cut[0] - cut[1], most);
    if (number > 0 && tensor == sections[number - 1].getResult())
      return compute(number - 1, cut, size);
    return slice(b, tensor, axis, cut[0], size);
  }

  /// Windowed ops keep their attributes, and any other has its operands' rows.
  Value clone(const TimeStep &step, const IRMapping &pieces) {
    auto [input, axis] = step.inputs.front();
    Value piece = pieces.lookup(input->get());
    if (!step.weights && !step.window.isForward)
      return Pieces(b, pieces, step.op->getResult(0), step.axis,
                    getShape(b, piece)[axis])
          .build();
    Operation *copy = b.clone(*step.op);
    copy->setOperand(input->getOperandNumber(), piece);
    Value result = copy->getResult(0);
    result.setType(withAnyLength(result.getType(), step.axis));
    return result;
  }

  ArrayRef<Section> sections;
  int64_t tile;
  Turn turn;
  const TimeStep &last;
  ImplicitLocOpBuilder b;
};

struct TileStacks final : qfft::impl::TileStacksPassBase<TileStacks> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerReaches(registry);
  }

  /// The shortest tile that fills its share of the cache and wastes little, or
  /// 0.
  int64_t chooseTile(ArrayRef<Section> sections) const {
    constexpr double kLeastBytes = 1 << 20, kMostBytes = 32 << 20,
                     kMostWaste = 0.06;
    for (int64_t tile = 1; tile < kMaxSize / 8; tile += tile / 8 + 1) {
      Turn turn(sections, tile);
      if (tileBytes && turn.bytes >= tileBytes)
        return tile;
      if (tileBytes || turn.bytes < kLeastBytes)
        continue;
      if (turn.bytes > kMostBytes)
        break;
      double useful = (Turn(sections, 5 * tile).products - turn.products) / 4;
      if (turn.products <= (1 + kMostWaste) * useful)
        return tile;
    }
    return 0;
  }

  void runOnOperation() override {
    SmallVector<Block *> blocks;
    getOperation().walk([&](Block *block) { blocks.push_back(block); });
    bool hasTiled = false;
    for (Block *block : blocks)
      for (const Stack &stack : findStacks(*block)) {
        std::vector<Section> sections = Section::split(stack);
        int64_t tile = sections.empty() ? 0 : chooseTile(sections);
        Operation *last = stack.back().op;
        int64_t length =
            tensorType(last->getResult(0)).getDimSize(stack.back().axis);
        if (ShapedType::isStatic(length) && (tile == 0 || length < 2 * tile))
          continue;
        if (tile == 0) {
          remarkMissed(last, "memory",
                       "the layers up to here take the whole signal at once: "
                       "the margins of a tile would be too much of it");
          continue;
        }
        remarkDone(last, "memory",
                   "the layers up to here run in tiles of up to " +
                       Twine(tile) + " steps of this result");
        Tiler(sections, tile).run();
        hasTiled = true;
      }
    if (hasTiled)
      eraseUnusedOps(getOperation());
  }
};

} // namespace
