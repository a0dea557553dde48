//===- GenericBody.cpp - The body of a linalg.generic, on vectors ---------===//
//
// Positions stay scalar: each is a first value and a step from lane to lane.
// Where an op on positions is not linear, as at the border of a padding, a
// check sends that one run through the body element by element. Two kinds of
// read are common enough to have vector code: those of blocks, and of each
// short row. An index that follows from elements is a vector, and a read at it
// is a gather unless its lanes are all the same.
//
//===----------------------------------------------------------------------===//

#include "IR/Kernels/Windows.h"
#include "IndexUses.h"
#include "Reader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

/// The elements that a `value` in the body of `op` has over `run`.
static ComplexExpr computeValue(Reader &reader, linalg::GenericOp op,
                                Value value, const Run &run);

/// Whether `count` positions from `first` on are known to share a block.
static bool shareBlock(const Index &first, int64_t count, int64_t blockSize) {
  int64_t aligned = llvm::PowerOf2Ceil(count);
  return (count <= blockSize && first.isKnownMultipleOf(blockSize)) ||
         (blockSize % aligned == 0 && first.isKnownMultipleOf(aligned));
}

namespace {

/// An index that is `first + i * step` at the `i`-th element of a run.
struct Position {
  Index first, step;
};

class BodyEmitter {
public:
  BodyEmitter(Reader &reader, linalg::GenericOp op, const Run &run)
      : reader(reader), b(reader.kernel.b), op(op), run(run),
        width(run.lanes.size()) {
    if (!run.rowLength.is(0))
      apart = IndexUses::get(op, run.first.size() - 1);
    else if (width > 1)
      findBlocks();
  }

  /// Returns whether every position is linear over this run.
  Condition emitPositions() {
    for (Operation &inner : op.getBody()->without_terminator())
      if (isPositional(inner.getResult(0), op.getBody()) && !isApart(&inner))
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
  bool isApart(Operation *inner) const {
    return apart && apart->followers.contains(inner);
  }

  void findBlocks() {
    auto moves = [](const Index &step) { return !step.is(0); };
    axis = llvm::find_if(run.step, moves) - run.step.begin();
    if (llvm::count_if(run.step, moves) != 1 || !run.step[axis].is(1))
      return;
    std::optional<IndexUses> uses = IndexUses::get(op, axis);
    constexpr int64_t kLeastPiece = 4;
    int64_t size = uses ? uses->blockSize : 0;
    if (size > 1 && !shareBlock(run.first[axis], width, size) &&
        (uses->onlyDivides ||
         (size >= kLeastPiece && width > size && width % size == 0)))
      apart = std::move(uses);
  }

  /// A read whose position follows from blocks of the run's axis.
  ComplexExpr readBlocks(Value value) {
    Kernel &kernel = reader.kernel;
    int64_t size = apart->blockSize, count = llvm::divideCeil(width, size);
    auto readFrom = [&](const Index &offset, int64_t step, int64_t lanes) {
      Run part{run.first, run.step, lanes};
      part.first[axis] = part.first[axis] + offset;
      part.step[axis] = step;
      return computeValue(reader, op, value, part);
    };
    if (!apart->onlyDivides) {
      SmallVector<Expr> re, im;
      for (int64_t block : llvm::seq(count)) {
        ComplexExpr piece = readFrom(block * size, 1, size);
        re.push_back(piece.re);
        im.push_back(piece.im);
      }
      return ComplexExpr{concatenate(re), im.front() ? concatenate(im) : Expr()}
          .map([&](const Expr &part) { return run.lanes.arrange(part); });
    }
    Index phase = run.first[axis] % size;
    auto spread = [&](const Index &offset) {
      return readFrom(offset, 0, 1).map([&](const Expr &part) {
        return widen(part, width);
      });
    };
    auto readAligned = [&] {
      SmallVector<int64_t> mask;
      for (int64_t lane : llvm::seq(width))
        mask.push_back(run.lanes[lane] / size);
      return readFrom(0, size, count).map([&](const Expr &part) {
        return pickLanes(part, part, mask);
      });
    };
    auto blendNext = [&](const Index &block, const Kernel::Values &before) {
      Index begin = min((block + 1) * size - phase, width);
      Expr limit = Expr::fromIndex(b, begin).to(b.getI32Type());
      return select(run.lanes.getOffsets(b, b.getI32Type()) <
                        broadcast(limit, width),
                    ComplexExpr::fromParts(before),
                    spread(min(begin, width - 1)))
          .getParts();
    };
    return kernel.chooseParts(
        count == 1 ? phase + width <= size : phase == 0, readAligned, [&] {
          return ComplexExpr::fromParts(
              kernel.reduce(count, spread(0).getParts(), blendNext));
        });
  }

  /// A read that is the same for each of the rows in the run.
  ComplexExpr readEachRow(Value value) {
    Run row{run.first, run.step, run.rowLength.getConstant().value_or(1)};
    row.first.end()[-2] = 0;
    if (run.rowLength.getConstant())
      return computeValue(reader, op, value, row).map([&](const Expr &part) {
        return repeat(part, width);
      });
    OpBuilder::InsertionGuard guard = reader.kernel.moveBeforeLoop();
    return gatherElements(
        reader.kernel, value.getType(), run.lanes, [&](const Index &i) {
          return computeValue(reader, op, value, row.beside(i % run.rowLength));
        });
  }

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
        .Case<arith::DivUIOp, arith::RemUIOp>([&](Operation *) {
          return divide(in[0], in[1], isa<arith::RemUIOp>(inner));
        })
        .Default(Result());
  }

  std::optional<Position> divide(const Position &number, const Position &by,
                                 bool isRemainder) const {
    int64_t size = by.step.is(0) ? by.first.getConstant().value_or(0) : 0;
    int64_t step = number.step.getConstant().value_or(0);
    if (size <= 0 || step <= 0 ||
        (step % size != 0 &&
         !shareBlock(number.first, step * (width - 1) + 1, size)))
      return std::nullopt;
    return isRemainder ? Position{number.first % size, step % size}
                       : Position{number.first / size, step / size};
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

  ComplexExpr readAt(Value tensor, ArrayRef<Position> position,
                     const Index &rowLength = 0) {
    Run source{{}, {}, run.lanes, rowLength};
    for (const Position &along : position) {
      source.first.push_back(along.first);
      source.step.push_back(along.step);
    }
    return reader.read(tensor, source);
  }

  /// An index as a vector of integers.
  Expr spreadIndex(Value index, Type type) {
    if (!isPositional(index, op.getBody()))
      return {b, b.createOrFold<arith::IndexCastOp>(
                     VectorType::get(width, type), getElements(index).re)};
    Position position = getPosition(index);
    Expr offsets = run.lanes.getOffsets(b, b.getI64Type()).to(type);
    offsets = offsets * broadcastIndex(b, position.step, type, width);
    return broadcastIndex(b, position.first, type, width) + offsets;
  }

  /// Whether all elements of the run have one `value`.
  bool isUniform(Value value) {
    SetVector<Value> sources;
    sources.insert(value);
    llvm::SmallBitVector axes(run.step.size());
    for (size_t next = 0; next < sources.size(); ++next) {
      Value source = sources[next];
      if (source.getParentBlock() != op.getBody())
        continue;
      if (auto argument = dyn_cast<BlockArgument>(source))
        axes |= ~getUnusedDimsBitVector(
            op.getIndexingMapsArray()[argument.getArgNumber()]);
      else if (auto index = source.getDefiningOp<linalg::IndexOp>())
        axes.set(index.getDim());
      else
        sources.insert_range(source.getDefiningOp()->getOperands());
    }
    return llvm::all_of(axes.set_bits(), [&](unsigned dim) {
      return width == 1 || run.step[dim].is(0);
    });
  }

  ComplexExpr emitRead(tensor::ExtractOp extract) {
    SmallVector<Position> position;
    for (Value index : extract.getIndices()) {
      if (isPositional(index, op.getBody())) {
        position.push_back(getPosition(index));
      } else if (isUniform(index)) {
        Value lane = vector::ExtractOp::create(b, getElements(index).re, 0);
        position.push_back({{b, lane}, 0});
      } else {
        // Narrow offsets fill a register with twice the lanes.
        RankedTensorType type = tensorType(extract.getTensor());
        bool isSmall =
            type.hasStaticShape() && llvm::isInt<31>(type.getNumElements());
        return reader.getMemory(extract.getTensor())
            ->lookUp(llvm::map_to_vector(extract.getIndices(), [&](Value each) {
              return spreadIndex(each, b.getIntegerType(isSmall ? 32 : 64));
            }));
      }
    }
    return readAt(extract.getTensor(), position);
  }

  ComplexExpr emitElements(Value value) {
    if (value.getType().isIndex() && isPositional(value, op.getBody()))
      return {{b, b.createOrFold<arith::IndexCastOp>(
                      VectorType::get(width, value.getType()),
                      spreadIndex(value, b.getI64Type()))},
              {}};
    if (value.getParentBlock() != op.getBody() || truths.contains(value))
      return broadcastScalar(b, truths.lookupOrDefault(value), width);
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      OpOperand &operand = op->getOpOperand(argument.getArgNumber());
      if (!isa<TensorType>(operand.get().getType()))
        return getElements(operand.get());
      AffineMap map = op.getMatchingIndexingMap(&operand);
      bool variesByRow = map.isFunctionOfDim(map.getNumDims() - 2);
      if (!run.rowLength.is(0) && !variesByRow &&
          map.isFunctionOfDim(map.getNumDims() - 1))
        return readEachRow(value);
      return readAt(
          operand.get(),
          llvm::map_to_vector(map.getResults(),
                              [&](AffineExpr e) { return evaluate(e); }),
          variesByRow ? run.rowLength : 0);
    }
    Operation *inner = value.getDefiningOp();
    if (isApart(inner))
      return run.rowLength.is(0) ? readBlocks(value) : readEachRow(value);
    if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(inner) &&
        !value.getType().isIndex())
      return {toCarrier(spreadIndex(inner->getOperand(0), value.getType())),
              {}};
    auto operand = [&](int i) { return getElements(inner->getOperand(i)); };
    return TypeSwitch<Operation *, ComplexExpr>(inner)
        .Case([&](tensor::ExtractOp extract) { return emitRead(extract); })
        .Case<arith::ConstantOp, complex::ConstantOp>([&](Operation *) {
          return broadcastScalar(b, b.clone(*inner)->getResult(0), width);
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
  /// The axis of the run, and the ops on it whose reads have their own code.
  int64_t axis = 0;
  std::optional<IndexUses> apart;
  Condition isRegular = true;
  DenseMap<Value, Position> positions;
  IRMapping truths;
  DenseMap<Value, ComplexExpr> elements;
};

} // namespace

static ComplexExpr computeValue(Reader &reader, linalg::GenericOp op,
                                Value value, const Run &run) {
  BodyEmitter body(reader, op, run);
  return reader.kernel.chooseParts(
      body.emitPositions(), [&] { return body.getElements(value); },
      [&] {
        return gatherElements(
            reader.kernel, value.getType(), run.lanes, [&](const Index &i) {
              return computeValue(reader, op, value, run.at(i));
            });
      });
}

ComplexExpr qfft::computeGeneric(Reader &reader, OpResult result,
                                 const Run &run) {
  auto op = cast<linalg::GenericOp>(result.getOwner());
  Operation *yield = op.getBody()->getTerminator();
  return computeValue(reader, op, yield->getOperand(result.getResultNumber()),
                      run);
}

/// Whether `op` reads a tensor that ends in the last `count` axes of `generic`,
/// at its own position on those, as the parameters of blocks further out are.
static bool readsInStep(Reader &reader, linalg::GenericOp generic,
                        Operation *op, int64_t count) {
  auto extract = dyn_cast<tensor::ExtractOp>(op);
  if (!extract || rankOf(extract.getTensor()) < count)
    return false;
  ArrayRef<int64_t> row =
      tensorType(generic.getResult(0)).getShape().take_back(count);
  int64_t first = generic.getNumLoops() - count;
  int64_t outer = rankOf(extract.getTensor()) - count;
  for (auto [place, value] : llvm::enumerate(extract.getIndices())) {
    auto index = value.getDefiningOp<linalg::IndexOp>();
    int64_t axis = index ? static_cast<int64_t>(index.getDim()) - first : -1;
    if (std::max<int64_t>(axis, -1) !=
        std::max<int64_t>(static_cast<int64_t>(place) - outer, -1))
      return false;
  }
  return ShapedType::isStaticShape(row) &&
         tensorType(extract.getTensor()).getShape().take_back(count) == row &&
         reader.isFlat(extract.getTensor(), count);
}

bool qfft::isGenericFlat(Reader &reader, linalg::GenericOp op, int64_t count,
                         bool inWholeRows) {
  int64_t last = op.getNumLoops() - 1, first = last + 1 - count;
  for (auto index : op.getBody()->getOps<linalg::IndexOp>())
    if (int64_t axis = index.getDim();
        axis >= first &&
        !(inWholeRows ? axis == last && IndexUses::get(op, last)
                      : llvm::all_of(index->getUsers(), [&](Operation *user) {
                          return readsInStep(reader, op, user, count);
                        })))
      return false;
  AffineMap identity =
      AffineMap::getMultiDimIdentityMap(last + 1, op.getContext());
  auto ignoresRow = [&](AffineExpr expr) {
    return llvm::none_of(llvm::seq(first, last + 1), [&](int64_t dim) {
      return expr.isFunctionOfDim(dim);
    });
  };
  auto isSameInEachRow = [&](AffineExpr expr) {
    return ignoresRow(expr) ||
           (inWholeRows && expr == identity.getResult(last));
  };
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    ArrayRef<AffineExpr> results =
        op.getMatchingIndexingMap(&operand).getResults();
    return !op.payloadUsesValueFromOperand(&operand) ||
           llvm::all_of(results, isSameInEachRow) ||
           (results.take_back(count) ==
                identity.getResults().take_back(count) &&
            llvm::all_of(results.drop_back(count), ignoresRow) &&
            reader.isFlat(operand.get(), count, inWholeRows));
  });
}
