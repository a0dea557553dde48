//===- Tensors.h - Tensors built from upstream ops ------------------------===//

#ifndef QFFT_TRANSFORMS_TENSORS_H
#define QFFT_TRANSFORMS_TENSORS_H

#include "mlir/IR/PatternMatch.h"
#include "qfft/IR/Ops.h"
#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// A tensor that an elementwise computation reads.
struct Operand {
  /// A tensor of the result's shape.
  Operand(Value tensor);
  /// A tensor that broadcasts to the result by NumPy's rules.
  static Operand broadcast(Value tensor, int64_t resultRank);
  /// A quantization parameter, at the granularity that its shape gives.
  static Operand parameter(Value tensor, int64_t resultRank,
                           std::optional<int64_t> axis,
                           std::optional<int64_t> blockSize = std::nullopt);

  struct Dim {
    /// The axis of the result that this dim follows; none if it has size 1.
    std::optional<int64_t> axis;
    int64_t blockSize = 1;
    /// Whether it may turn out to have size 1 at run time.
    bool mayBroadcast = false;
  };
  Value tensor;
  SmallVector<Dim> dims;
};

Value makeEmpty(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape);
/// A zero of any element type.
Value makeZero(ImplicitLocOpBuilder &b, Type element);
Value makeConstant(ImplicitLocOpBuilder &b, DenseElementsAttr value);

/// A `tensor<i32>`.
Value makeScalarTensor(ImplicitLocOpBuilder &b, int64_t value);

/// A `linalg.generic` that computes each element from those of `operands`.
/// Constants of one repeated value reach `body` as scalar constants.
Value mapElements(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape,
                  ArrayRef<Operand> operands,
                  function_ref<Value(ArrayRef<Expr>)> body);
/// The same for one operand, which may be complex.
Value mapElements(ImplicitLocOpBuilder &b, Type element, Value input,
                  function_ref<ComplexExpr(ComplexExpr)> body);

/// A `linalg.generic` that computes each element from its position.
Value generate(ImplicitLocOpBuilder &b, Value destination,
               function_ref<Value(Shape position)> body);
Value generate(ImplicitLocOpBuilder &b, Type element, ArrayRef<Index> shape,
               function_ref<Value(Shape position)> body);
Value extract(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<Index> position);

/// A tensor of `shape` whose element at each position is `source(position)` of
/// `input`. A constant gives a constant.
Value rearrange(ImplicitLocOpBuilder &b, Value input, ArrayRef<Index> shape,
                function_ref<Shape(const Shape &position)> source);

/// Converts real numbers to floats or complex numbers, or widens complex ones.
Value convertElements(ImplicitLocOpBuilder &b, Value tensor, Type element);
Value slice(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
            const Index &begin, const Index &size);
/// Puts `before` zeros in front, and fills up to `size` with more.
Value padWithZeros(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
                   const Index &before, const Index &size);
/// Trims or zero-pads the end of an axis.
Value resize(ImplicitLocOpBuilder &b, Value tensor, int64_t axis,
             const Index &size);
Value castIfNeeded(ImplicitLocOpBuilder &b, Value tensor, Type type);

/// Gives the results of a qfft op their inferred shapes, or reports why not.
LogicalResult inferResultTypes(Operation *op);

namespace detail {
/// Replaces `op` by what `lower` builds, cast to the written types.
LogicalResult replaceByLowering(
    Operation *op, PatternRewriter &rewriter, const RuleFunction &rules,
    function_ref<SmallVector<Value>(ImplicitLocOpBuilder &)> lower);
} // namespace detail

/// Creates a qfft op whose result has the inferred shape.
template <typename OpTy, typename... Args>
OpTy createInferred(ImplicitLocOpBuilder &b, Type element, Args &&...args) {
  auto op = OpTy::create(b, RankedTensorType::get({}, element),
                         std::forward<Args>(args)...);
  (void)inferResultTypes(op);
  return op;
}

/// Adds a pattern that replaces each op that `applies` to, or each op, by what
/// `lower` builds.
template <typename OpTy, typename Result>
void addLowering(RewritePatternSet &patterns,
                 Result (*lower)(ImplicitLocOpBuilder &, OpTy),
                 bool (*applies)(OpTy) = nullptr) {
  struct Lowering final : OpRewritePattern<OpTy> {
    Lowering(MLIRContext *context, decltype(lower) build,
             decltype(applies) matches)
        : OpRewritePattern<OpTy>(context, matches ? 2 : 1), build(build),
          matches(matches) {}
    LogicalResult matchAndRewrite(OpTy op,
                                  PatternRewriter &rewriter) const override {
      if (matches && !matches(op))
        return failure();
      return detail::replaceByLowering(
          op, rewriter, detail::rulesOf(op),
          [&](ImplicitLocOpBuilder &b) -> SmallVector<Value> {
            return {build(b, op)};
          });
    }
    decltype(lower) build;
    decltype(applies) matches;
  };
  patterns.add<Lowering>(patterns.getContext(), lower, applies);
}

/// Applies `patterns` to the chosen ops under `root`, and to those that they
/// create. Other ops stay as they are.
LogicalResult rewriteOps(Operation *root, RewritePatternSet patterns,
                         function_ref<bool(Operation *)> isChosen = isQFFTOp,
                         RewriterBase::Listener *listener = nullptr);

/// Erases the ops whose results are used for nothing, or only for their sizes,
/// which it computes from those of their operands: `--qfft-resolve-sizes`.
void eraseUnusedOps(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_TENSORS_H
