//===- PackNibbles.cpp - Two 4-bit elements in each byte ------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Support/Limits.h"
#include "qfft/Transforms/Expr.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_PACKNIBBLESPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// The elements of a buffer from one on. Each travels in the low half of a
/// byte. LLVM drops what only an odd position needs, where it can rule that
/// out.
class Nibbles {
public:
  Nibbles(ImplicitLocOpBuilder &b, Value buffer, ValueRange indices)
      : b(b), i8(b.getI8Type()) {
    auto parts = memref::ExtractStridedMetadataOp::create(b, buffer);
    first = Index(b, parts.getConstifiedMixedOffset());
    for (auto [index, stride] :
         llvm::zip_equal(indices, parts.getConstifiedMixedStrides()))
      first = first + Index(b, index) * Index(b, stride);
    Value base = UnrealizedConversionCastOp::create(b, MemRefType::get({}, i8),
                                                    parts.getBaseBuffer())
                     .getResult(0);
    bytes = memref::ReinterpretCastOp::create(
        b, MemRefType::get(kMaxElements, i8), base, 0, kMaxElements, 1);
    Operation *op = parts;
    isShared = op->getParentOfType<scf::ForallOp>() ||
               op->getParentOfType<scf::ParallelOp>();
  }

  Value getAddress(int64_t i) const { return ((first + i) / 2).materialize(b); }

  Expr loadOne() const {
    return Expr(b, memref::LoadOp::create(b, bytes, getAddress(0))) >>
           getShift(0, i8);
  }

  Expr load(int64_t width) const {
    int64_t pairs = width / 2;
    if (pairs == 0)
      return {
          b, vector::BroadcastOp::create(b, VectorType::get(1, i8), loadOne())};
    // Every second element from the `i`-th on.
    auto loadEvery = [&](int64_t i, int64_t count) {
      Type i16 = b.getI16Type();
      Expr both(b, vector::LoadOp::create(b, VectorType::get(count, i8), bytes,
                                          getAddress(i)));
      Expr shift(b, vector::BroadcastOp::create(b, VectorType::get(count, i16),
                                                getShift(i, i16)));
      return (both.to(i16) >> shift) & 0xf;
    };
    Expr even = loadEvery(0, width - pairs), odd = loadEvery(1, pairs);
    if (width % 2 == 1)
      odd = pick(odd, width - pairs,
                 [&](int64_t i) { return std::min(i, pairs - 1); });
    Expr all(
        b, vector::BitCastOp::create(
               b, VectorType::get(2 * (width - pairs), i8), even | (odd << 8)));
    return pick(all, width, [](int64_t i) { return i; });
  }

  void storeOne(int64_t i, const Expr &element) const {
    Expr shift = getShift(i, i8);
    Expr kept = -1 - (0xf << shift), added = (element & 0xf) << shift;
    Value address = getAddress(i);
    if (isShared) {
      // The other half may be another thread's.
      memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::andi, kept, bytes,
                                  address);
      memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::ori, added, bytes,
                                  address);
      return;
    }
    Expr old(b, memref::LoadOp::create(b, bytes, address));
    memref::StoreOp::create(b, (old & kept) | added, bytes, address);
  }

  void store(const Expr &elements, int64_t width) const {
    auto storeFrom = [&](int64_t begin) {
      auto storeLane = [&](int64_t i) {
        storeOne(i, {b, vector::ExtractOp::create(b, elements, i)});
      };
      int64_t whole = (width - begin) / 2 * 2;
      if (begin == 1)
        storeLane(0);
      // Two stores of a power of two, which may overlap, cover any length.
      if (int64_t count = llvm::bit_floor<uint64_t>(whole)) {
        storePairs(elements, begin, count);
        if (count < whole)
          storePairs(elements, begin + whole - count, count);
      }
      if (begin + whole < width)
        storeLane(width - 1);
      scf::YieldOp::create(b);
    };
    scf::IfOp::create(
        b, (first % 2 == 0).materialize(b),
        [&](OpBuilder &, Location) { storeFrom(0); },
        [&](OpBuilder &, Location) { storeFrom(1); });
  }

  Value bytes;

private:
  Expr getShift(int64_t i, Type type) const {
    return Expr::fromIndex(b, (first + i) % 2 * 4).to(type);
  }

  Expr pick(const Expr &vector, int64_t count,
            function_ref<int64_t(int64_t)> source) const {
    return {b,
            b.createOrFold<vector::ShuffleOp>(
                vector, vector, llvm::map_to_vector(llvm::seq(count), source))};
  }

  void storePairs(const Expr &elements, int64_t begin, int64_t count) const {
    Expr part = pick(elements, count, [&](int64_t i) { return begin + i; });
    Expr pairs(b, vector::BitCastOp::create(
                      b, VectorType::get(count / 2, b.getI16Type()), part));
    Expr packed = ((pairs & 0xf) | ((pairs >> 4) & 0xf0)).to(i8);
    vector::StoreOp::create(b, packed, bytes, getAddress(begin));
  }

  ImplicitLocOpBuilder &b;
  Type i8;
  Index first;
  bool isShared;
};

} // namespace

static bool holdsNibbles(Type type) {
  return isa<BaseMemRefType>(type) && isNibble(getElementTypeOrSelf(type));
}

/// Tells whether it has replaced `op`, which is then unused.
static bool rewriteAccess(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto replace = [&](const Expr &bytes) {
    Value result = op->getResult(0);
    result.replaceAllUsesWith(bytes.to(elementType(result)));
    return true;
  };
  auto widen = [&](Value nibbles) {
    return Expr(b, nibbles).to(b.getI8Type());
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](memref::LoadOp load) {
        return replace(
            Nibbles(b, load.getMemRef(), load.getIndices()).loadOne());
      })
      .Case([&](vector::LoadOp load) {
        VectorType type = load.getVectorType();
        return type.getRank() == 1 &&
               replace(Nibbles(b, load.getBase(), load.getIndices())
                           .load(type.getNumElements()));
      })
      .Case([&](memref::StoreOp store) {
        Nibbles(b, store.getMemRef(), store.getIndices())
            .storeOne(0, widen(store.getValue()));
        return true;
      })
      .Case([&](vector::StoreOp store) {
        VectorType type = store.getVectorType();
        if (type.getRank() == 1)
          Nibbles(b, store.getBase(), store.getIndices())
              .store(widen(store.getValueToStore()), type.getNumElements());
        return type.getRank() == 1;
      })
      .Case([&](memref::PrefetchOp hint) {
        Nibbles nibbles(b, hint.getMemref(), hint.getIndices());
        memref::PrefetchOp::create(b, nibbles.bytes, nibbles.getAddress(0),
                                   hint.getIsWrite(), hint.getLocalityHint(),
                                   hint.getIsDataCache());
        return true;
      })
      .Default(false);
}

namespace {

struct PackNibbles final : qfft::impl::PackNibblesPassBase<PackNibbles> {
  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      auto global = dyn_cast<memref::GlobalOp>(op);
      bool touches = global
                         ? holdsNibbles(global.getType())
                         : llvm::any_of(op->getOperandTypes(), holdsNibbles) &&
                               isa<MemoryEffectOpInterface>(op) &&
                               !isMemoryEffectFree(op);
      if (!touches)
        return;
      if (rewriteAccess(op))
        return op->erase();
      op->emitOpError("has no lowering for 4-bit elements");
      signalPassFailure();
    });
  }
};

} // namespace
