//===- Convolutions.cpp - Generics as convolutions ------------------------===//

#include "Raising.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "qfft/Support/Limits.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_RAISECONVOLUTIONSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;
using Factor = SumOfProducts::Factor;

/// The loops in a sum of multiples of loops, with their factors.
static bool listTerms(AffineExpr expr, int64_t factor,
                      SmallVectorImpl<std::pair<unsigned, int64_t>> &terms) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
    terms.emplace_back(loop.getPosition(), factor);
    return factor > 0 && factor <= kMaxSize;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add)
    return listTerms(binary.getLHS(), factor, terms) &&
           listTerms(binary.getRHS(), factor, terms);
  auto constant =
      binary ? dyn_cast<AffineConstantExpr>(binary.getRHS()) : nullptr;
  return expr.getKind() == AffineExprKind::Mul && constant && factor == 1 &&
         listTerms(binary.getLHS(), constant.getValue(), terms);
}

namespace {

/// The way between a tensor whose axes have the letters `roles`, and the layout
/// of a convolution. Groups join the channels after them, and missing axes get
/// a size of 1.
struct Arrangement {
  /// `channels` is the layout's letter for the roles `G` and `inner`.
  Arrangement(StringRef roles, char inner, char channels, StringRef axes) {
    for (auto [axis, role] : llvm::enumerate(roles)) {
      bool joins = role == inner && axis > 0 && roles[axis - 1] == 'G';
      if (!joins) {
        joined.emplace_back();
        layout += role == 'G' || role == inner ? channels : role;
      }
      joined.back().push_back(axis);
    }
    std::string present = layout;
    for (char axis : llvm::reverse(axes))
      if (!llvm::is_contained(layout, axis))
        layout.insert(axis == 'H' ? layout.find('W') : 0, 1, axis);
    ReassociationIndices group;
    for (auto [axis, letter] : llvm::enumerate(layout)) {
      group.push_back(axis);
      isUnit.push_back(!llvm::is_contained(present, letter));
      if (!isUnit.back())
        widened.push_back(std::exchange(group, {}));
    }
    isPossible = layout.size() == axes.size() && !isUnit.back();
  }

  Value toLayout(ImplicitLocOpBuilder &b, Value tensor) const {
    if (rankOf(tensor) > static_cast<int64_t>(joined.size()))
      tensor = tensor::CollapseShapeOp::create(b, tensor, joined);
    Shape sizes = getShape(b, tensor), shape;
    const Index *size = sizes.begin();
    for (bool unit : isUnit)
      shape.push_back(unit ? 1 : *size++);
    return expand(b, tensor, widened, shape);
  }

  Value fromLayout(ImplicitLocOpBuilder &b, Value tensor,
                   const Shape &shape) const {
    if (widened.size() < layout.size())
      tensor = tensor::CollapseShapeOp::create(b, tensor, widened);
    Shape collapsed;
    for (ArrayRef<int64_t> group : joined)
      collapsed.push_back(
          product(ArrayRef(shape).slice(group.front(), group.size())));
    return expand(
        b,
        castIfNeeded(b, tensor,
                     tensorType(tensor).clone(getStaticShape(collapsed))),
        joined, shape);
  }

  static Value expand(ImplicitLocOpBuilder &b, Value tensor,
                      ArrayRef<ReassociationIndices> groups,
                      const Shape &shape) {
    if (groups.size() == shape.size())
      return tensor;
    return tensor::ExpandShapeOp::create(
        b, tensorType(tensor).clone(getStaticShape(shape)), tensor, groups,
        foldAll(b, shape));
  }

  std::string layout;
  SmallVector<ReassociationIndices> joined, widened;
  SmallVector<bool> isUnit;
  bool isPossible;
};

class Raiser {
public:
  Raiser(linalg::GenericOp op, const Factor &data, const Factor &weight,
         Type sumType)
      : op(op), b(op.getLoc(), op), data(data), weight(weight),
        sumType(sumType), out(op.getIndexingMapsArray().back()),
        initial(op.getOutputs().front()), roles(op.getNumLoops(), 0) {}

  /// Null if the op is no convolution of `data` by `weight`.
  Value raise() {
    if (!takesTypes() || !findRoles() || !isWorthRaising())
      return {};
    StringRef axes = spatial.size() == 3 ? "NCDHW" : "NCHW";
    Arrangement from(dataRoles, 'I', 'C', axes),
        to(getRoles(out), 'O', 'C', axes);
    if (!from.isPossible || !to.isPossible)
      return {};
    Shape shape = getShape(b, initial);
    SmallVector<Value> operands = {from.toLayout(b, takeData(shape)),
                                   takeWeight()};
    addParameters(operands);

    NamedAttrList attributes;
    SmallVector<int64_t> strides, dilation, padding(2 * spatial.size());
    for (auto [i, axis] : llvm::enumerate(spatial)) {
      strides.push_back(axis.stride);
      dilation.push_back(axis.dilation);
      padding[i] = axis.padBegin;
      padding[i + spatial.size()] = axis.padEnd;
    }
    attributes.set("strides", b.getDenseI64ArrayAttr(strides));
    attributes.set("dilation", b.getDenseI64ArrayAttr(dilation));
    attributes.set("padding", b.getDenseI64ArrayAttr(padding));
    attributes.set("groups", b.getI64IntegerAttr(getSize('G')));
    attributes.set("data_layout", b.getAttr<LayoutAttr>(from.layout));
    attributes.set("kernel_layout", b.getAttr<LayoutAttr>(kernelLayout));
    attributes.set("out_layout", b.getAttr<LayoutAttr>(to.layout));
    StringAttr name = b.getStringAttr(
        Twine(isFloat(sumType) ? "qfft.conv" : "qfft.qnn_conv") +
        Twine(spatial.size()) + "d");
    Operation *conv =
        b.create(b.getLoc(), name, operands,
                 Type(RankedTensorType::get({}, sumType)), attributes);
    (void)inferResultTypes(conv);
    return addInitial(to.fromLayout(b, conv->getResult(0), shape));
  }

private:
  bool takesTypes() const {
    if (isFloat(sumType))
      return true;
    return sumType.getIntOrFloatBitWidth() >= 16 && isByte(weight.element) &&
           (isByte(data.element) || data.element.isSignlessInteger(16)) &&
           weight.hasPlainZeroPoint() &&
           (data.hasPlainZeroPoint() ||
            (isI32(sumType) && !matchPattern(data.zeroPoint, m_Constant())));
  }

  std::string getRoles(AffineMap map) const {
    std::string letters;
    for (unsigned axis : llvm::seq(map.getNumResults()))
      letters += roles[map.getDimPosition(axis)];
    return letters;
  }

  /// Of an axis of the weight.
  int64_t getSize(char role) const {
    size_t axis = getRoles(weight.map).find(role);
    return axis == std::string::npos
               ? 1
               : tensorType(weight.tensor).getDimSize(axis);
  }

  bool findRoles() {
    if (!weight.map.isProjectedPermutation() ||
        !tensorType(weight.tensor).hasStaticShape() ||
        llvm::is_contained(tensorType(initial).getShape(), 0) ||
        out.getNumResults() == 0 ||
        tensorType(weight.tensor).getNumElements() == 0)
      return false;
    auto inWeight = [&](unsigned loop) {
      return weight.map.isFunctionOfDim(loop);
    };
    SmallVector<SmallVector<std::pair<unsigned, int64_t>, 2>> terms;
    SmallVector<size_t> windows, batches;
    for (auto [axis, expr] : llvm::enumerate(data.map.getResults())) {
      auto &own = terms.emplace_back();
      if (!listTerms(expr, 1, own) || own.size() > 2)
        return false;
      if (inWeight(own.front().first))
        std::swap(own.front(), own.back());
      bool isPlain = isa<AffineDimExpr>(expr);
      if (isPlain && inWeight(own.front().first)) {
        dataRoles += out.isFunctionOfDim(own.front().first) ? 'G' : 'I';
        continue;
      }
      if (inWeight(own[0].first) || !out.isFunctionOfDim(own[0].first) ||
          (own.size() == 2 &&
           (!inWeight(own[1].first) || out.isFunctionOfDim(own[1].first))))
        return false;
      (isPlain ? batches : windows).push_back(axis);
      dataRoles += 'N';
    }

    // Further batch axes serve as spatial ones with a single tap.
    hasWindows = !windows.empty();
    while (!batches.empty() && (windows.empty() || batches.size() > 1))
      windows.insert(windows.begin(), batches.pop_back_val());
    if (windows.empty() || windows.size() > (hasWindows ? 3 : 2))
      return false;
    spatial.resize(std::max<size_t>(windows.size(), 2));
    for (auto [axis, letter, geometry] :
         llvm::zip(llvm::reverse(windows), StringRef("WHD"),
                   llvm::reverse(spatial))) {
      dataRoles[axis] = letter;
      geometry.stride = terms[axis].front().second;
      geometry.dilation =
          terms[axis].size() == 2 ? terms[axis].back().second : 1;
    }
    for (auto [own, role] : llvm::zip_equal(terms, dataRoles))
      for (auto [loop, factor] : own)
        if (std::exchange(roles[loop], role))
          return false;
    for (auto [loop, role] : llvm::enumerate(roles))
      if (!role && inWeight(loop) && out.isFunctionOfDim(loop))
        role = 'O';
    return !llvm::is_contained(roles, 0) &&
           llvm::all_of(StringRef("GIO"), [&](char role) {
             return llvm::count(roles, role) <= 1;
           });
  }

  /// A matrix product has a kernel of its own, which packs in each call.
  bool isWorthRaising() const {
    constexpr int64_t kMostOutputs = 1 << 18;
    auto dequantize = weight.tensor.getDefiningOp<DequantizeOp>();
    return getSize('G') * getSize('O') <= kMostOutputs &&
           (hasWindows || (getSize('G') == 1 && getSize('O') > 1 &&
                           llvm::is_contained(roles, 'I') &&
                           Constant::get(dequantize ? dequantize.getInput()
                                                    : weight.tensor)));
  }

  /// A static padding with zeros, or with the zero point, becomes the op's own.
  Value takePadding() {
    auto pad = data.tensor.getDefiningOp<tensor::PadOp>();
    Attribute fill, zero = b.getZeroAttr(sumType);
    if (!pad || !pad.getLow().empty() || !pad.getHigh().empty() ||
        isHostOp(pad) || !pad.getSourceType().hasStaticShape() ||
        pad.getSourceType().getNumElements() == 0 ||
        !pad.getConstantPaddingValue() ||
        !matchPattern(pad.getConstantPaddingValue(), m_Constant(&fill)) ||
        (data.zeroPoint && !matchPattern(data.zeroPoint, m_Constant(&zero))))
      return data.tensor;
    auto integer = dyn_cast<IntegerAttr>(fill);
    if (integer
            ? integer.getValue() != cast<IntegerAttr>(zero).getValue().trunc(
                                        integer.getValue().getBitWidth())
            : !cast<FloatAttr>(fill).getValue().isZero())
      return data.tensor;
    llvm::SmallBitVector padded = pad.getPaddedDims();
    for (unsigned axis : padded.set_bits())
      if (!findAxis(dataRoles[axis]))
        return data.tensor;
    for (unsigned axis : padded.set_bits()) {
      findAxis(dataRoles[axis])->padBegin = pad.getStaticLow()[axis];
      findAxis(dataRoles[axis])->padEnd = pad.getStaticHigh()[axis];
    }
    return pad.getSource();
  }

  ConvolutionAxis *findAxis(char role) {
    size_t fromEnd = StringRef("WHD").find(role);
    return fromEnd < spatial.size() ? &spatial[spatial.size() - 1 - fromEnd]
                                    : nullptr;
  }

  /// linalg's input may be longer than the result needs.
  Value takeData(const Shape &shape) {
    Value tensor =
        tensorType(initial).hasStaticShape() ? takePadding() : data.tensor;
    for (auto [i, role] : llvm::enumerate(dataRoles)) {
      ConvolutionAxis *axis = findAxis(role);
      if (!axis || isa<AffineDimExpr>(data.map.getResult(i)))
        continue;
      Index needed = (shape[getRoles(out).find(role)] - 1) * axis->stride +
                     (getSize(role) - 1) * axis->dilation + 1;
      if (std::optional<int64_t> missing =
              (needed - getShape(b, tensor)[i]).getConstant())
        axis->padEnd = *missing - axis->padBegin;
      else
        tensor = slice(b, tensor, i, 0, max(needed, 0));
    }
    return convertElements(b, tensor,
                           isFloat(sumType) ? sumType : data.element);
  }

  Value takeWeight() {
    Type type = isFloat(sumType) ? sumType : weight.element;
    std::optional<Constant> constant = Constant::get(weight.tensor);
    Value tensor = weight.tensor;
    if (constant && type != elementType(tensor)) {
      ShapedType converted = constant->getType().clone(type);
      tensor = makeConstant(
          b, isFloat(type)
                 ? makeFloats(converted,
                              [&](int64_t i) { return constant->real(i); })
                 : makeIntegers(converted, [&](int64_t i) {
                     return constant->integer(i);
                   }));
    }
    tensor = convertElements(b, tensor, type);
    std::string own = getRoles(weight.map);
    kernelLayout = spatial.size() == 3 ? "OIDHW" : "OIHW";
    Arrangement view(own, 'O', 'O', kernelLayout);
    if (!constant && view.isPossible) {
      kernelLayout = view.layout;
      return view.toLayout(b, tensor);
    }
    int64_t width = getSize('O');
    Shape shape;
    for (char role : kernelLayout)
      shape.push_back(role == 'O' ? getSize('G') * width : getSize(role));
    return rearrange(b, tensor, shape, [&](const Shape &position) {
      Shape source;
      for (char role : own)
        source.push_back(role == 'G'   ? position[0] / width
                         : role == 'O' ? position[0] % width
                                       : position[kernelLayout.find(role)]);
      return source;
    });
  }

  void addParameters(SmallVectorImpl<Value> &operands) {
    if (isFloat(sumType))
      return;
    for (Value zeroPoint : {data.zeroPoint, weight.zeroPoint}) {
      std::optional<int64_t> known =
          zeroPoint ? getConstantIntValue(zeroPoint) : 0;
      operands.push_back(
          known ? makeScalarTensor(b, *known)
                : generate(b, b.getI32Type(), {}, [&](const Shape &) -> Value {
                    return Expr(b, zeroPoint).to(b.getI32Type());
                  }));
    }
    operands.append(
        2, makeConstant(b, makeFloats(RankedTensorType::get({}, b.getF32Type()),
                                      [](int64_t) { return 1; })));
  }

  /// A broadcast bias is read as it is, where quantizers look for it.
  Value addInitial(Value sums) {
    Operand addend(initial);
    auto source = initial.getDefiningOp<linalg::GenericOp>();
    if (source && copiesInput(source) &&
        source.getIndexingMapsArray().back().isIdentity() &&
        source.getIndexingMapsArray().front().isProjectedPermutation()) {
      addend.tensor = source->getOperand(0);
      addend.dims.clear();
      for (AffineExpr loop : source.getIndexingMapsArray().front().getResults())
        addend.dims.push_back({cast<AffineDimExpr>(loop).getPosition()});
    }
    if (matchPattern(addend.tensor, m_AnyZeroFloat()) ||
        matchPattern(addend.tensor, m_Zero()))
      return sums;
    if (!isa<TensorType>(addend.tensor.getType()))
      return mapElements(b, sumType, sums, [&](ComplexExpr x) {
        return ComplexExpr{x.re + Expr(b, addend.tensor), {}};
      });
    return mapElements(
        b, sumType, getShape(b, sums), {sums, addend},
        [](ArrayRef<Expr> terms) -> Value { return terms[0] + terms[1]; });
  }

  linalg::GenericOp op;
  ImplicitLocOpBuilder b;
  const Factor &data, &weight;
  Type sumType;
  AffineMap out;
  Value initial;
  /// For each loop: a letter of a layout, or `G` for the groups.
  std::string roles;
  std::string dataRoles, kernelLayout;
  SmallVector<ConvolutionAxis, 3> spatial;
  bool hasWindows = false;
};

struct RaiseConvolutions final
    : qfft::impl::RaiseConvolutionsPassBase<RaiseConvolutions> {
  void runOnOperation() override {
    bool hasRaised = false;
    getOperation().walk([&](linalg::GenericOp op) {
      std::optional<SumOfProducts> sum = SumOfProducts::match(op);
      for (int data = 0; sum && data < 2; ++data)
        if (Value raised = Raiser(op, sum->factors[data],
                                  sum->factors[1 - data], sum->sumType)
                               .raise()) {
          ImplicitLocOpBuilder b(op.getLoc(), op);
          op.getResult(0).replaceAllUsesWith(
              castIfNeeded(b, raised, op.getResult(0).getType()));
          hasRaised = true;
          return;
        }
    });
    if (hasRaised)
      eraseUnusedOps(getOperation());
  }
};

} // namespace
