//===- Extrema.cpp - Exact minima and maxima under relaxed SIMD -----------===//

#include "Rewrites.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// The sum compares as the operand does, but is not what a select then takes.
static void disguise(FCmpInst &comparison) {
  if (!comparison.isRelational() ||
      comparison.getPredicate() == CmpInst::FCMP_ORD ||
      comparison.getPredicate() == CmpInst::FCMP_UNO)
    return;
  Use &operand =
      comparison.getOperandUse(isa<Constant>(comparison.getOperand(0)));
  auto *type = cast<VectorType>(operand->getType());
  Type *element = type->getElementType();
  // LLVM would drop a zero that it can see.
  IRBuilder<> b(
      &*comparison.getFunction()->getEntryBlock().getFirstInsertionPt());
  Value *zero =
      b.CreateCall(InlineAsm::get(FunctionType::get(element, element, false),
                                  "", "=r,0", false),
                   ConstantFP::getZero(element));
  zero = b.CreateVectorSplat(type->getElementCount(), zero);
  b.SetInsertPoint(&comparison);
  operand.set(b.CreateFAdd(operand, zero));
}

static void expand(IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  bool isMinimum = id == Intrinsic::minnum || id == Intrinsic::minimumnum;
  if (!isMinimum && id != Intrinsic::maxnum && id != Intrinsic::maximumnum)
    return;
  IRBuilder<> b(&call);
  Value *x = call.getArgOperand(0), *y = call.getArgOperand(1);
  Value *first = b.CreateSelect(b.CreateFCmpUNO(x, x), y, x);
  Value *second = b.CreateSelect(b.CreateFCmpUNO(y, y), x, y);
  call.replaceAllUsesWith(isMinimum ? b.CreateMinimum(first, second)
                                    : b.CreateMaximum(first, second));
  call.eraseFromParent();
}

void mlir::qfft::keepExtremaExact(Module &module) {
  for (Function &function : module) {
    if (!function.getFnAttribute("target-features")
             .getValueAsString()
             .contains("+relaxed-simd"))
      continue;
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      if (!instruction.getType()->isVectorTy())
        continue;
      if (auto *comparison = dyn_cast<FCmpInst>(&instruction))
        disguise(*comparison);
      else if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
        expand(*call);
    }
  }
}
