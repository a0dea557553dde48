//===- Offsets.cpp - Constant offsets for loads and stores ----------------===//

#include "Rewrites.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace {

struct Access {
  Use *address;
  /// From the first access of its group.
  int64_t offset;
};
using Group = SmallVector<Access>;

} // namespace

static Use *getAddress(Instruction &instruction) {
  if (isa<LoadInst>(instruction))
    return &instruction.getOperandUse(LoadInst::getPointerOperandIndex());
  if (isa<StoreInst>(instruction))
    return &instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  return nullptr;
}

static void findGroups(BasicBlock &block, ScalarEvolution &evolution,
                       std::vector<Group> &groups) {
  // Scalar code may have any number of unrelated addresses.
  constexpr size_t kMostCompared = 64;
  size_t first = groups.size();
  for (Instruction &instruction : block) {
    Use *address = getAddress(instruction);
    if (!address || isa<Constant>(*address))
      continue;
    auto join = [&](Group &group) {
      std::optional<APInt> offset = evolution.computeConstantDifference(
          evolution.getSCEV(*address),
          evolution.getSCEV(*group.front().address));
      if (offset)
        group.push_back({address, offset->getSExtValue()});
      return offset.has_value();
    };
    if (none_of(reverse(MutableArrayRef(groups).drop_front(first).take_back(
                    kMostCompared)),
                join))
      groups.push_back({{address, 0}});
  }
}

static void rebase(const Group &group) {
  int64_t lowest = 0;
  for (const Access &access : group)
    lowest = std::min(lowest, access.offset);
  Use &first = *group.front().address;
  IRBuilder<> b(cast<Instruction>(first.getUser()));
  // Strength reduction would see through the sums, and forget that they cannot
  // wrap.
  Value *base = b.CreateFreeze(
      b.CreatePtrAdd(first, ConstantInt::getSigned(b.getInt32Ty(), lowest)));
  for (const Access &access : group)
    access.address->set(b.CreatePtrAdd(base, b.getInt32(access.offset - lowest),
                                       "", GEPNoWrapFlags::noUnsignedWrap()));
}

void mlir::qfft::shareAddresses(Module &module) {
  TargetLibraryInfoImpl library(module.getTargetTriple());
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    TargetLibraryInfo calls(library);
    AssumptionCache assumptions(function);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
    std::vector<Group> groups;
    for (BasicBlock &block : function)
      findGroups(block, evolution, groups);
    for (const Group &group : groups)
      if (group.size() > 1)
        rebase(group);
  }
}
