//===- Rules.h - One statement of an op's constraints and shapes ----------===//

#ifndef QFFT_IR_RULES_H
#define QFFT_IR_RULES_H

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "qfft/IR/Index.h"
#include "qfft/Support/Limits.h"

namespace mlir::qfft {

using Shapes = SmallVector<Shape, 1>;

/// What an op's `applyRules` works with. A rule that is false for the static
/// sizes is an error; one that depends on dynamic sizes may become an assert.
class Rules {
public:
  using Report = std::function<InFlightDiagnostic()>;
  using Assert = std::function<void(Value condition, StringRef label)>;

  /// `results` is empty while inferring. Dynamic sizes need a `builder`.
  Rules(Report report, TypeRange results, ImplicitLocOpBuilder *builder = {},
        Assert emitAssert = {})
      : report(std::move(report)), results(results), builder(builder),
        emitAssert(std::move(emitAssert)) {}

  Shape shapeOf(Value tensor) const;
  Index sizeOf(Value index) const;

  /// Returns whether every rule so far may hold. Only the first broken rule is
  /// reported.
  template <typename... Args>
  bool require(const Condition &holds, StringRef label,
               const Args &...message) {
    if (broken)
      return false;
    if (holds.isFalse()) {
      broken = true;
      if (report) {
        InFlightDiagnostic diagnostic = report();
        (diagnostic << ... << message);
        if (!label.empty())
          diagnostic << " (" << label << ")";
      }
    } else if (!holds.isTrue() && emitAssert) {
      emitAssert(holds.materialize(*builder), label);
    }
    return !broken;
  }

  /// Requires the element type of `tensor` to be `accepted`.
  bool requireElement(Value tensor, function_ref<bool(Type)> accepted,
                      StringRef label, StringRef name, StringRef expected);
  bool requireElement(Value tensor, Type expected, StringRef label,
                      StringRef name);
  /// The same for a result. It holds while the result's type is unknown.
  bool requireResult(function_ref<bool(Type)> accepted, StringRef label,
                     StringRef expected);
  bool requireResult(Type expected, StringRef label, unsigned position = 0);
  /// Requires an attribute to be in `[least, kMaxSize]`.
  bool requireSize(int64_t size, int64_t least, StringRef label,
                   StringRef name);
  /// Requires an axis in `[-rank, rank)`.
  bool requireAxis(int64_t axis, int64_t rank, StringRef label, StringRef name);

  /// Null while inferring.
  Type getResultElement() const;
  bool ok() const { return !broken; }

  /// Whether constant `index` operands count as static without a builder. A
  /// verifier must not look at other ops.
  bool seesConstants = false;

private:
  Report report;
  TypeRange results;
  ImplicitLocOpBuilder *builder;
  Assert emitAssert;
  bool broken = false;
};

namespace detail {

using RuleFunction = std::function<Shapes(Rules &)>;

template <typename OpTy>
RuleFunction rulesOf(OpTy op) {
  return [op](Rules &rules) { return OpTy::applyRules(rules, op); };
}

LogicalResult verifyByRules(Operation *op, const RuleFunction &apply);
/// Like `verifyByRules`, but also sees dynamic sizes that fold to constants.
LogicalResult verifyFoldedSizes(Operation *op, const RuleFunction &apply);
LogicalResult reifyByRules(Operation *op, const RuleFunction &apply,
                           OpBuilder &builder,
                           ReifiedRankedShapedTypeDims &shapes);
void assertRules(Operation *op, const RuleFunction &apply, OpBuilder &builder,
                 Location loc,
                 function_ref<std::string(Operation *, StringRef)> describe);
LogicalResult inferShapes(std::optional<Location> location, ValueRange operands,
                          const RuleFunction &apply,
                          SmallVectorImpl<ShapedTypeComponents> &shapes);

template <typename OpTy>
LogicalResult inferByRules(MLIRContext *context,
                           std::optional<Location> location,
                           typename OpTy::Adaptor op,
                           SmallVectorImpl<ShapedTypeComponents> &shapes) {
  if (failed(op.verify(location.value_or(UnknownLoc::get(context)))))
    return failure();
  return inferShapes(
      location, op.getOperands(),
      [&](Rules &rules) { return OpTy::applyRules(rules, op); }, shapes);
}

Speculation::Speculatability getSpeculatability(Operation *op);

/// The first of `values` that is a tensor, or null.
Value findTensor(ValueRange values);

} // namespace detail
} // namespace mlir::qfft

#endif // QFFT_IR_RULES_H
