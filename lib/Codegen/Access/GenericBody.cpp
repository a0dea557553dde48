//===- GenericBody.cpp - The body of a linalg.generic, on vectors ---------===//
//
// Positions stay scalar: each is a first value and a step from lane to lane.
// Where an op on positions is not linear, as at the border of a padding or of a
// block, a check sends that one run through the body element by element.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// An index that is `first + i * step` at the `i`-th element of a run.
struct Position {
  Index first, step;
};

class BodyEmitter {
public:
  BodyEmitter(Reader &reader, linalg::GenericOp op, const Run &run)
      : reader(reader), b(reader.kernel.b), op(op), run(run),
        width(run.lanes.size()) {}

  /// Returns whether every position is linear over this run.
  Condition emitPositions() {
    for (Operation &inner : op.getBody()->without_terminator())
      if (isPositional(inner.getResult(0), op.getBody()))
        emitPosition(&inner);
    return isRegular;
  }

  ComplexExpr getElements(Value value) {
    if (!elements.contains(value)) {
      ComplexExpr emitted = emitElements(value);
      elements[value] = emitted;
    }
    return elements[value];
  }

private:
  Position getPosition(Value value) {
    auto found = positions.find(value);
    return found != positions.end() ? found->second : Position{{b, value}, 0};
  }
  Index last(const Position &position) const {
    return position.first + position.step * (width - 1);
  }

  Position evaluate(AffineExpr expr) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return {run.first[dim.getPosition()],
              width == 1 ? 0 : run.step[dim.getPosition()]};
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      return {constant.getValue(), 0};
    auto binary = cast<AffineBinaryOpExpr>(expr);
    Position lhs = evaluate(binary.getLHS()), rhs = evaluate(binary.getRHS());
    if (expr.getKind() == AffineExprKind::Add)
      return {lhs.first + rhs.first, lhs.step + rhs.step};
    return {lhs.first * rhs.first, lhs.step * rhs.first};
  }

  /// `inner` at the first or the last element of the run.
  Value emitAtEnd(Operation *inner, bool atLast) {
    IRMapping mapping = truths;
    for (Value operand : inner->getOperands())
      if (operand.getType().isIndex()) {
        Position position = getPosition(operand);
        mapping.map(operand,
                    (atLast ? last(position) : position.first).materialize(b));
      }
    return b.clone(*inner, mapping)->getResult(0);
  }

  void require(const Condition &condition) {
    isRegular = isRegular && condition;
  }

  void emitPosition(Operation *inner) {
    Value result = inner->getResult(0);
    SmallVector<Position> in;
    for (Value operand : inner->getOperands())
      if (operand.getType().isIndex())
        in.push_back(getPosition(operand));
    if (std::optional<Position> linear = emitLinear(inner, in)) {
      positions[result] = *linear;
      return;
    }
    Value first = emitAtEnd(inner, /*atLast=*/false);
    Index step;
    if (!llvm::all_of(in, [](const Position &p) { return p.step.is(0); }))
      step = checkSteady(inner, in, first);
    if (result.getType().isIndex())
      positions[result] = {{b, first}, step};
    else
      truths.map(result, first);
  }

  std::optional<Position> emitLinear(Operation *inner, ArrayRef<Position> in) {
    using Result = std::optional<Position>;
    if (!inner->getResult(0).getType().isIndex())
      return std::nullopt;
    return TypeSwitch<Operation *, Result>(inner)
        .Case([&](linalg::IndexOp index) {
          return evaluate(b.getAffineDimExpr(index.getDim()));
        })
        .Case([&](tensor::DimOp dim) {
          return Position{
              reader.kernel.shapeOf(dim.getSource())[*dim.getConstantIndex()],
              0};
        })
        .Case([&](arith::AddIOp) {
          return Position{in[0].first + in[1].first, in[0].step + in[1].step};
        })
        .Case([&](arith::SubIOp) {
          return Position{in[0].first - in[1].first, in[0].step - in[1].step};
        })
        .Case([&](arith::MulIOp) {
          require(in[0].step.is(0) || in[1].step.is(0));
          return Position{in[0].first * in[1].first,
                          in[0].step * in[1].first + in[0].first * in[1].step};
        })
        .Default(Result());
  }

  /// Requires `inner` to be linear over this run, and returns its step.
  Index checkSteady(Operation *inner, ArrayRef<Position> in, Value first) {
    auto pickStep = [&](const Condition &takesFirst) {
      return (in[0].step - in[1].step).is(0)
                 ? in[0].step
                 : select(takesFirst, in[0].step, in[1].step, b);
    };
    if (auto choice = dyn_cast<arith::SelectOp>(inner))
      return pickStep({&b, truths.lookupOrDefault(choice.getCondition())});

    auto compare = dyn_cast<arith::CmpIOp>(inner);
    bool isEquality =
        compare && (compare.getPredicate() == arith::CmpIPredicate::eq ||
                    compare.getPredicate() == arith::CmpIPredicate::ne);
    if (isEquality || isa<arith::MinSIOp, arith::MaxSIOp>(inner)) {
      Index before = in[0].first - in[1].first,
            after = last(in[0]) - last(in[1]);
      Index least = min(before, after), most = max(before, after);
      if (isEquality) {
        require(least > 0 || most < 0 || least == most);
        return 0;
      }
      require(least >= 0 || most <= 0);
      return pickStep(isa<arith::MinSIOp>(inner) ? most <= 0 : least >= 0);
    }

    // These never turn back, so equal ends mean equal values between them.
    bool divides =
        isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::ShRSIOp, arith::ShRUIOp>(inner);
    if ((divides && in[1].step.is(0)) ||
        (compare && compare.getPredicate() <= arith::CmpIPredicate::sge)) {
      require(
          {&b, Expr(b, first) == Expr(b, emitAtEnd(inner, /*atLast=*/true))});
      return 0;
    }
    bool isRemainder =
        isa<arith::RemUIOp, arith::RemSIOp>(inner) && in[1].step.is(0);
    if (!isRemainder) {
      require(false);
      return 0;
    }
    require(Index(b, emitAtEnd(inner, /*atLast=*/true)) ==
            last({{b, first}, in[0].step}));
    return in[0].step;
  }

  /// `variesByRow` says whether the positions follow the last axis but one.
  ComplexExpr readAt(Value tensor, ArrayRef<Position> position,
                     bool variesByRow) {
    bool repeatsRow = run.rowLength != 0 && !variesByRow;
    Run source{{},
               {},
               repeatsRow ? Lanes(run.rowLength) : run.lanes,
               repeatsRow ? 0 : run.rowLength};
    for (const Position &along : position) {
      source.first.push_back(along.first);
      source.step.push_back(along.step);
    }
    return reader.read(tensor, source).map([&](const Expr &part) {
      return repeat(part, width);
    });
  }

  ComplexExpr emitElements(Value value) {
    if (value.getParentBlock() != op.getBody() || truths.contains(value))
      return broadcastScalar(b, truths.lookupOrDefault(value), width);
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      OpOperand &operand = op->getOpOperand(argument.getArgNumber());
      if (!isa<TensorType>(operand.get().getType()))
        return getElements(operand.get());
      AffineMap map = op.getMatchingIndexingMap(&operand);
      return readAt(
          operand.get(),
          llvm::map_to_vector(map.getResults(),
                              [&](AffineExpr e) { return evaluate(e); }),
          map.isFunctionOfDim(map.getNumDims() - 2));
    }
    Operation *inner = value.getDefiningOp();
    auto operand = [&](int i) { return getElements(inner->getOperand(i)); };
    return TypeSwitch<Operation *, ComplexExpr>(inner)
        .Case([&](tensor::ExtractOp extract) {
          return readAt(extract.getTensor(),
                        llvm::map_to_vector(
                            extract.getIndices(),
                            [&](Value index) { return getPosition(index); }),
                        /*variesByRow=*/false);
        })
        .Case<arith::ConstantOp, complex::ConstantOp>([&](Operation *) {
          return broadcastScalar(b, b.clone(*inner)->getResult(0), width);
        })
        .Case<arith::IndexCastOp, arith::IndexCastUIOp>([&](Operation *) {
          Position position = getPosition(inner->getOperand(0));
          auto spread = [&](const Index &index) {
            return broadcast(Expr::fromIndex(b, index).to(value.getType()),
                             width);
          };
          Expr offsets =
              run.lanes.getOffsets(b, b.getI64Type()).to(value.getType());
          offsets = offsets * spread(position.step);
          return ComplexExpr{spread(position.first) + offsets, {}};
        })
        .Case([&](complex::CreateOp) {
          return ComplexExpr{operand(0).re, operand(1).re};
        })
        .Case([&](complex::ReOp) { return ComplexExpr{operand(0).re, {}}; })
        .Case([&](complex::ImOp) { return ComplexExpr{operand(0).im, {}}; })
        .Case([&](UnrealizedConversionCastOp) { return operand(0); })
        .Case([&](arith::SelectOp choice) {
          ComplexExpr ifTrue = operand(1), ifFalse = operand(2);
          Value truth = truths.lookupOrNull(choice.getCondition());
          return select(truth ? Expr(b, truth) : operand(0).re, ifTrue,
                        ifFalse);
        })
        .Default([&](Operation *) {
          IRMapping mapping;
          for (Value scalar : inner->getOperands())
            mapping.map(scalar, Value(fromCarrier(getElements(scalar).re,
                                                  scalar.getType())));
          Value result = b.clone(*inner, mapping)->getResult(0);
          result.setType(VectorType::get(width, value.getType()));
          return ComplexExpr{toCarrier({b, result}), {}};
        });
  }

  Reader &reader;
  ImplicitLocOpBuilder &b;
  linalg::GenericOp op;
  const Run &run;
  int64_t width;
  Condition isRegular = true;
  DenseMap<Value, Position> positions;
  IRMapping truths;
  DenseMap<Value, ComplexExpr> elements;
};

} // namespace

ComplexExpr qfft::computeGeneric(Reader &reader, OpResult result,
                                 const Run &run) {
  auto op = cast<linalg::GenericOp>(result.getOwner());
  BodyEmitter body(reader, op, run);
  Value yielded =
      op.getBody()->getTerminator()->getOperand(result.getResultNumber());
  return reader.computeIfRegular(result, run, body.emitPositions(),
                                 [&] { return body.getElements(yielded); });
}
