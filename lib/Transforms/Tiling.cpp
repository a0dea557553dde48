//===- Tiling.cpp - TilingInterface for qfft's ops ------------------------===//
//
// The loops are the axes of the result. Along an axis where a part of the
// result needs all of the work, a tile computes the whole and takes its part.
//
//===----------------------------------------------------------------------===//

#include "Parameters.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Turns a copy of an op into one that computes a tile, or somewhat more.
struct Tile {
  /// Has the copy read a part of an operand.
  void narrow(unsigned operand, int64_t axis, const Index &begin,
              const Index &size) {
    copy->setOperand(operand,
                     slice(b, copy->getOperand(operand), axis, begin, size));
  }

  /// Has the copy compute just the tile's part of the result's `axis`, from the
  /// same part of the first operand's axis `source`.
  void follow(int64_t axis, int64_t source) {
    narrow(0, source, std::exchange(offsets[axis], 0), sizes[axis]);
  }
  void followLeading(int64_t count) {
    for (int64_t axis : llvm::seq(count))
      follow(axis, axis);
  }

  /// A thread's share may be empty, and lie past the end. Some ops must still
  /// compute an element, of which the tile then takes nothing.
  void holdOneElement(int64_t axis) {
    if (sizes[axis].getConstant())
      return;
    offsets[axis] = min(offsets[axis], whole[axis] - 1);
    sizes[axis] = max(sizes[axis], 1);
  }

  ImplicitLocOpBuilder &b;
  Operation *copy;
  /// Of the op's result.
  Shape whole;
  /// Where the tile lies: at first in the op's result, and at last in the
  /// copy's.
  Shape offsets, sizes;
};

} // namespace

template <typename OpTy>
static void narrowTransform(OpTy op, Tile &tile) {
  SmallVector<int64_t> transformed = op.getAxes();
  for (int64_t axis : llvm::seq(rankOf(op)))
    if (!llvm::is_contained(transformed, axis))
      tile.follow(axis, axis);
  tile.copy->removeAttr(kPlanAttr);
}

/// A tile of a blocked axis grows to whole blocks.
static void narrowElementwise(ElementwiseOpInterface op, Tile &tile) {
  ImplicitLocOpBuilder &b = tile.b;
  Shape begins = tile.offsets, sizes = tile.sizes;
  int64_t rank = sizes.size();
  if (std::optional<int64_t> blockSize = findInteger(op, "block_size")) {
    int64_t blocked = wrapAxis(*findInteger(op, "axis"), rank);
    Index end =
        ceilDiv(begins[blocked] + sizes[blocked], *blockSize) * *blockSize;
    begins[blocked] = begins[blocked] / *blockSize * *blockSize;
    sizes[blocked] = max(min(end, tile.whole[blocked]) - begins[blocked], 0);
  }
  for (int64_t dim : llvm::seq(rank)) {
    tile.narrow(0, dim, begins[dim], sizes[dim]);
    tile.offsets[dim] = tile.offsets[dim] - begins[dim];
  }
  for (unsigned i : llvm::seq(1U, op->getNumOperands())) {
    Value tensor = op->getOperand(i);
    Operand operand = describeOperand(op, tensor);
    for (auto [place, dim, size] :
         llvm::enumerate(operand.dims, getShape(b, tensor)))
      if (dim.axis)
        tile.narrow(
            i, place,
            select(size == 1, 0, begins[*dim.axis] / dim.blockSize, b),
            select(size == 1, 1, ceilDiv(sizes[*dim.axis], dim.blockSize), b));
  }
}

template <typename OpTy>
static void narrowComplexView(OpTy op, Tile &tile) {
  tile.followLeading(std::min(rankOf(op), rankOf(op.getInput())));
}

static void narrowLayoutTransform(LayoutTransformOp op, Tile &tile) {
  Layout source = op.getSrcLayout().getLayout(),
         target = op.getDstLayout().getLayout();
  for (char axis : source.getAxes())
    if (source.getBlocking(axis) == 1 && target.getBlocking(axis) == 1)
      tile.follow(target.findOuter(axis), source.findOuter(axis));
}

/// Gives the copy only the samples of the tile's frames.
static void narrowToFrames(Tile &tile, int64_t length, int64_t hop) {
  int64_t axis = tile.sizes.size() - 2;
  tile.holdOneElement(axis);
  tile.narrow(0, axis, std::exchange(tile.offsets[axis], 0) * hop,
              (tile.sizes[axis] - 1) * hop + length);
}

static void narrowFrame(FrameOp op, Tile &tile) {
  tile.followLeading(rankOf(op) - 2);
  narrowToFrames(tile, op.getFrameLength(), op.getHop());
}

static void narrowStft(StftOp op, Tile &tile) {
  tile.followLeading(rankOf(op) - 2);
  tile.copy->removeAttr(kPlanAttr);
  if (!op.getCenter())
    narrowToFrames(tile, op.getNFft(), op.getFrameStep());
}

static void narrowIstft(IstftOp op, Tile &tile) {
  tile.followLeading(rankOf(op) - 1);
  tile.copy->removeAttr(kPlanAttr);
}

/// Gives the copy the frames that reach the tile, and perhaps one more at each
/// end, so that its signal covers the gaps between frames too.
static void narrowOverlapAdd(OverlapAddOp op, Tile &tile) {
  int64_t axis = rankOf(op) - 1, hop = op.getHop();
  tile.followLeading(axis);
  tile.holdOneElement(axis);
  Shape frames = getShape(tile.b, op.getInput());
  Index &begin = tile.offsets[axis];
  Index first = max(begin - frames.back() + 1, 0) / hop;
  Index last = min(ceilDiv(begin + tile.sizes[axis], hop), frames[axis] - 1);
  tile.narrow(0, axis, first, last - first + 1);
  begin = begin - first * hop;
}

/// Whether the copy computes all of the spatial axis `name`.
static bool staysWhole(const ConvolutionGeometry &geometry, char name,
                       const Tile &tile) {
  int64_t axis = geometry.out.findOuter(name);
  return geometry.data.getBlocking(name) != 1 ||
         geometry.out.getBlocking(name) != 1 ||
         (tile.sizes[axis] - tile.whole[axis]).is(0);
}

/// Gives the copy of a transposed convolution only the inputs that reach the
/// tile. It crops nothing, so that its attributes do not depend on where the
/// tile lies.
static void narrowTransposedAxes(const ConvolutionGeometry &geometry,
                                 Tile &tile) {
  ImplicitLocOpBuilder &b = tile.b;
  StringRef names = geometry.getDataAxes().drop_front(2);
  Shape kernel = getLogicalShape(geometry.kernel,
                                 getShape(b, tile.copy->getOperand(1)), names);
  SmallVector<int64_t> padding(2 * names.size());
  for (auto [i, name, axis] :
       llvm::enumerate(names, geometry.getSpatialAxes())) {
    int64_t from = geometry.data.findOuter(name),
            to = geometry.out.findOuter(name);
    padding[i] = axis.padBegin;
    padding[i + names.size()] = axis.padEnd;
    if (staysWhole(geometry, name, tile))
      continue;
    tile.holdOneElement(to);
    Index inputs = getShape(b, tile.copy->getOperand(0))[from];
    Index reach = (kernel[i] - 1) * axis.dilation;
    Index count =
        min(ceilDiv(tile.sizes[to] - 1 + reach, axis.stride) + 1, inputs);
    Index uncropped = tile.offsets[to] + axis.padBegin;
    Index first = min(max(uncropped - reach, 0) / axis.stride, inputs - count);
    tile.narrow(0, from, first, count);
    padding[i] = std::min<int64_t>(axis.padBegin, 0);
    padding[i + names.size()] =
        std::min<int64_t>(axis.padEnd, 0) - (axis.stride - 1);
    tile.offsets[to] = uncropped - first * axis.stride - padding[i];
  }
  tile.copy->setAttr("padding", b.getDenseI64ArrayAttr(padding));
}

/// The same for a forward convolution. It keeps its padding, so it starts a
/// little before the tile.
static void narrowForwardAxes(const ConvolutionGeometry &geometry, Tile &tile) {
  ImplicitLocOpBuilder &b = tile.b;
  StringRef names = geometry.getDataAxes().drop_front(2);
  Shape kernel = getLogicalShape(geometry.kernel,
                                 getShape(b, tile.copy->getOperand(1)), names);
  for (auto [name, axis, taps] :
       llvm::zip_equal(names, geometry.getSpatialAxes(), kernel)) {
    int64_t from = geometry.data.findOuter(name),
            to = geometry.out.findOuter(name);
    if (staysWhole(geometry, name, tile))
      continue;
    tile.holdOneElement(to);
    Index inputs = getShape(b, tile.copy->getOperand(0))[from];
    int64_t lead =
        llvm::divideCeil(std::max<int64_t>(axis.padBegin, 0), axis.stride);
    Index first =
        min(max(tile.offsets[to] - lead, 0), (inputs - 1) / axis.stride);
    tile.offsets[to] = tile.offsets[to] - first;
    Index count = (lead + tile.sizes[to] - 1) * axis.stride +
                  (taps - 1) * axis.dilation + 1 - axis.padBegin -
                  std::min<int64_t>(axis.padEnd, 0);
    tile.narrow(0, from, first * axis.stride,
                min(max(count, axis.stride), inputs - first * axis.stride));
  }
}

static void narrowConvolution(ConvolutionOpInterface op, Tile &tile) {
  ConvolutionGeometry geometry = op.getGeometry();
  auto isPlain = [&](const Layout &layout, char own, char ofResult) {
    return layout.getBlocking(own) == 1 &&
           geometry.out.getBlocking(ofResult) == 1;
  };
  if (int64_t axis = geometry.out.findOuter('N');
      isPlain(geometry.data, 'N', 'N'))
    tile.narrow(0, geometry.data.findOuter('N'),
                std::exchange(tile.offsets[axis], 0), tile.sizes[axis]);

  ValueRange parameters = op->getOperands().drop_front(2);
  bool isGranularityKnown = llvm::all_of(parameters, [&](Value parameter) {
    return parameter == op.getBias() || tensorType(parameter).hasStaticShape();
  });
  if (int64_t axis = geometry.out.findOuter('C');
      geometry.groups == 1 && isPlain(geometry.kernel, 'O', 'C') &&
      isGranularityKnown) {
    Index first = std::exchange(tile.offsets[axis], 0);
    tile.narrow(1, geometry.kernel.findOuter('O'), first, tile.sizes[axis]);
    for (auto [i, parameter] : llvm::enumerate(parameters))
      if (!hasOneElement(parameter))
        tile.narrow(2 + i, 0, first, tile.sizes[axis]);
    tile.copy->removeAttr("channels");
  }
  if (geometry.isForward())
    narrowForwardAxes(geometry, tile);
  else
    narrowTransposedAxes(geometry, tile);
}

/// Merges the slices that were taken axis by axis, so that a
/// producer has one to fuse through.
static Value mergeSlices(ImplicitLocOpBuilder &b, Value part, Value whole) {
  if (part == whole)
    return part;
  Shape sizes = getShape(b, part), offsets(sizes.size());
  while (part != whole) {
    auto step = part.getDefiningOp<tensor::ExtractSliceOp>();
    for (auto [offset, more] : llvm::zip_equal(offsets, step.getMixedOffsets()))
      offset = offset + Index(b, more);
    part = step.getSource();
  }
  SmallVector<OpFoldResult> begins = foldAll(b, offsets);
  return tensor::ExtractSliceOp::create(b, whole, begins, foldAll(b, sizes),
                                        foldAll(b, Shape(sizes.size(), 1)));
}

namespace {

template <typename OpTy, void (*Narrow)(OpTy, Tile &)>
struct Model : TilingInterface::ExternalModel<Model<OpTy, Narrow>, OpTy> {
  using Sizes = ArrayRef<OpFoldResult>;

  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    return SmallVector<utils::IteratorType>(rankOf(op->getResult(0)),
                                            utils::IteratorType::parallel);
  }

  SmallVector<Range> getIterationDomain(Operation *op, OpBuilder &b) const {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(op);
    ReifiedRankedShapedTypeDims shapes;
    (void)reifyResultShapes(b, op, shapes);
    return llvm::map_to_vector(shapes.front(), [&](OpFoldResult size) {
      return Range{b.getIndexAttr(0), size, b.getIndexAttr(1)};
    });
  }

  FailureOr<TilingResult> getTiledImplementation(Operation *op,
                                                 OpBuilder &builder,
                                                 Sizes offsets,
                                                 Sizes sizes) const {
    ImplicitLocOpBuilder b(op->getLoc(), builder);
    auto toShape = [&](Sizes values) {
      return llvm::map_to_vector<3>(
          values, [&](OpFoldResult value) { return Index(b, value); });
    };
    ReifiedRankedShapedTypeDims shapes;
    (void)reifyResultShapes(b, op, shapes);
    Tile tile{b, op->clone(), toShape(shapes.front()), toShape(offsets),
              toShape(sizes)};
    Narrow(cast<OpTy>(op), tile);
    TilingResult tiled{{tile.copy}, {}, {}};
    for (auto [part, whole] :
         llvm::zip_equal(tile.copy->getOpOperands(), op->getOperands())) {
      part.set(mergeSlices(b, part.get(), whole));
      if (part.get() != whole)
        tiled.generatedSlices.push_back(part.get().getDefiningOp());
    }
    (void)inferResultTypes(tile.copy);
    Value computed = b.insert(tile.copy)->getResult(0);
    tiled.tiledValues.push_back(b.createOrFold<tensor::ExtractSliceOp>(
        computed, foldAll(b, tile.offsets), sizes,
        foldAll(b, Shape(sizes.size(), 1))));
    return tiled;
  }

  LogicalResult
  getResultTilePosition(Operation *, OpBuilder &, unsigned, Sizes offsets,
                        Sizes sizes, SmallVector<OpFoldResult> &resultOffsets,
                        SmallVector<OpFoldResult> &resultSizes) const {
    resultOffsets.assign(offsets.begin(), offsets.end());
    resultSizes.assign(sizes.begin(), sizes.end());
    return success();
  }

  LogicalResult getIterationDomainTileFromResultTile(
      Operation *op, OpBuilder &b, unsigned result, Sizes offsets, Sizes sizes,
      SmallVectorImpl<OpFoldResult> &loopOffsets,
      SmallVectorImpl<OpFoldResult> &loopSizes) const {
    loopOffsets.assign(offsets.begin(), offsets.end());
    loopSizes.assign(sizes.begin(), sizes.end());
    return success();
  }

  FailureOr<TilingResult> generateResultTileValue(Operation *op, OpBuilder &b,
                                                  unsigned, Sizes offsets,
                                                  Sizes sizes) const {
    return getTiledImplementation(op, b, offsets, sizes);
  }
};

} // namespace

template <typename OpTy, void (*Narrow)(OpTy, Tile &)>
static void attach(MLIRContext *context) {
  OpTy::template attachInterface<Model<OpTy, Narrow>>(*context);
}

template <typename... OpTys>
static void attachToTransforms(MLIRContext *context) {
  (attach<OpTys, narrowTransform>(context), ...);
}

void qfft::registerTilingExternalModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, QFFTDialect *dialect) {
    for (RegisteredOperationName name : context->getRegisteredOperations()) {
      if (&name.getDialect() != dialect)
        continue;
      if (name.hasInterface<ElementwiseOpInterface>())
        name.attachInterface<
            Model<ElementwiseOpInterface, narrowElementwise>>();
      if (name.hasInterface<ConvolutionOpInterface>())
        name.attachInterface<
            Model<ConvolutionOpInterface, narrowConvolution>>();
    }
    attachToTransforms<FftC2COp, FftR2COp, FftC2ROp, FftOp, IfftOp, RfftOp,
                       IrfftOp, HfftOp, IhfftOp, FftShiftOp, IfftShiftOp>(
        context);
    attach<LayoutTransformOp, narrowLayoutTransform>(context);
    attach<ViewAsComplexOp, narrowComplexView>(context);
    attach<ViewAsRealOp, narrowComplexView>(context);
    attach<FrameOp, narrowFrame>(context);
    attach<OverlapAddOp, narrowOverlapAdd>(context);
    attach<StftOp, narrowStft>(context);
    attach<IstftOp, narrowIstft>(context);
  });
}
