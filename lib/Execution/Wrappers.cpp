//===- Wrappers.cpp - LLVM functions around the entry points --------------===//

#include "Wrappers.h"

#include "CpuFeatures.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
namespace qfft = mlir::qfft;

/// A function that returns, and puts in `cache`, the number from 1 of the last
/// of `targets` that this CPU can run, or 0.
static Function *makeDetector(Module &module, GlobalVariable *cache,
                              ArrayRef<qfft::Target> targets) {
  IRBuilder<> b(module.getContext());
  Function *detector =
      Function::Create(FunctionType::get(b.getInt32Ty(), false),
                       GlobalValue::InternalLinkage, "qfft.detect_cpu", module);
  qfft::compileForAnyCpu(*detector, targets.front());
  detector->addFnAttr(Attribute::NoInline);
  detector->addFnAttr(Attribute::Cold);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", detector));
  Value *choice = b.getInt32(0);
  for (auto [i, fits] : enumerate(qfft::emitCpuChecks(b, targets)))
    choice = b.CreateSelect(fits, b.getInt32(i + 1), choice);
  b.CreateStore(choice, cache)->setAtomic(AtomicOrdering::Monotonic);
  b.CreateRet(choice);
  return detector;
}

/// Emits the number of the variant to run, which is looked for only once.
static Value *chooseVariant(IRBuilder<> &b, GlobalVariable *cache,
                            Function *detector) {
  BasicBlock *start = b.GetInsertBlock();
  auto *detect = BasicBlock::Create(b.getContext(), "", start->getParent());
  auto *done = BasicBlock::Create(b.getContext(), "", start->getParent());
  LoadInst *known = b.CreateLoad(b.getInt32Ty(), cache);
  known->setAtomic(AtomicOrdering::Monotonic);
  b.CreateCondBr(b.CreateIsNotNull(known), done, detect,
                 MDBuilder(b.getContext()).createLikelyBranchWeights());
  b.SetInsertPoint(detect);
  Value *found = b.CreateCall(detector);
  b.CreateBr(done);
  b.SetInsertPoint(done);
  PHINode *choice = b.CreatePHI(b.getInt32Ty(), 2);
  choice->addIncoming(known, start);
  choice->addIncoming(found, detect);
  return choice;
}

static SmallVector<StringRef> getSuffixes(const qfft::Signature &signature) {
  SmallVector<StringRef> suffixes = {"", qfft::kWorkspaceSizeSuffix,
                                     qfft::kResultShapesSuffix};
  if (signature.keepsTables)
    suffixes.push_back(qfft::kAgainSuffix);
  return suffixes;
}

static bool isQuery(StringRef suffix) {
  return !suffix.empty() && suffix != qfft::kAgainSuffix;
}

void qfft::markAsVariant(Module &module, ArrayRef<Signature> signatures,
                         const Target &target) {
  for (Function &function : module)
    if (!function.isDeclaration())
      compileForCpu(function, target);
  for (const Signature &signature : signatures)
    for (StringRef suffix : getSuffixes(signature)) {
      Function *function =
          module.getFunction((signature.symbol + suffix).str());
      if (!function)
        continue;
      function->setName(signature.symbol + suffix + "." + target.cpu);
      if (isQuery(suffix))
        compileForAnyCpu(*function, target);
    }
}

void qfft::addDispatchers(Module &module, ArrayRef<Signature> signatures,
                          ArrayRef<Target> listed) {
  std::vector<Target> targets = listed;
  stable_sort(targets, [](const Target &a, const Target &b) {
    return countCheckedFeatures(a) < countCheckedFeatures(b);
  });
  IRBuilder<> b(module.getContext());
  auto *cache = new GlobalVariable(module, b.getInt32Ty(), /*isConstant=*/false,
                                   GlobalValue::InternalLinkage, b.getInt32(0),
                                   "qfft.cpu_variant");
  bool runsAnywhere = countCheckedFeatures(targets.back()) == 0;
  Function *detector =
      runsAnywhere ? nullptr : makeDetector(module, cache, targets);

  for (const Signature &signature : signatures)
    for (StringRef suffix : getSuffixes(signature)) {
      std::string name = (signature.symbol + suffix).str();
      SmallVector<Function *> variants;
      for (const Target &target : targets) {
        // The plan for one CPU may need tables, and that for another none.
        Function *own = module.getFunction(name + "." + target.cpu);
        variants.push_back(
            own ? own
                : module.getFunction(signature.symbol + "." + target.cpu));
        variants.back()->setLinkage(GlobalValue::InternalLinkage);
      }
      Function *entry =
          Function::Create(variants.front()->getFunctionType(),
                           GlobalValue::ExternalLinkage, name, module);
      compileForAnyCpu(*entry, targets.front());
      auto arguments =
          to_vector_of<llvm::Value *>(make_pointer_range(entry->args()));
      auto startBlock = [&] {
        b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
        return b.GetInsertBlock();
      };
      startBlock();
      if (isQuery(suffix) || runsAnywhere) {
        // Inlining into a function without line tables would drop them.
        if (variants.front()->getSubprogram())
          variants.front()->addFnAttr(llvm::Attribute::NoInline);
        llvm::Value *result = b.CreateCall(variants.front(), arguments);
        // One workspace suits every variant, and SIZE_MAX wins.
        if (suffix == kWorkspaceSizeSuffix)
          for (Function *other : drop_begin(variants))
            result = b.CreateBinaryIntrinsic(Intrinsic::umax, result,
                                             b.CreateCall(other, arguments));
        b.CreateRet(result);
        continue;
      }
      SwitchInst *choice =
          b.CreateSwitch(chooseVariant(b, cache, detector), nullptr);
      for (auto [i, variant] : enumerate(variants)) {
        variant->addFnAttr(llvm::Attribute::NoInline);
        choice->addCase(b.getInt32(i + 1), startBlock());
        b.CreateRet(b.CreateCall(variant, arguments));
      }
      choice->setDefaultDest(startBlock());
      b.CreateRet(b.getInt32(static_cast<uint32_t>(Status::UnsupportedCpu)));
    }
}

void qfft::addPackedEntryPoints(Module &module,
                                ArrayRef<Signature> signatures) {
  IRBuilder<> b(module.getContext());
  auto *type = llvm::FunctionType::get(b.getInt64Ty(), b.getPtrTy(), false);
  for (const Signature &signature : signatures) {
    for (StringRef suffix : getSuffixes(signature)) {
      Function *entry = module.getFunction((signature.symbol + suffix).str());
      Function *packed =
          Function::Create(type, GlobalValue::ExternalLinkage,
                           entry->getName() + kPackedSuffix, module);
      b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", packed));
      SmallVector<llvm::Value *> arguments;
      for (Argument &argument : entry->args()) {
        llvm::Value *address = b.CreateLoad(
            b.getPtrTy(), b.CreateConstGEP1_64(b.getPtrTy(), packed->getArg(0),
                                               argument.getArgNo()));
        arguments.push_back(argument.getType()->isPointerTy()
                                ? address
                                : b.CreateLoad(argument.getType(), address));
      }
      b.CreateRet(b.CreateSExt(b.CreateCall(entry, arguments), b.getInt64Ty()));
    }
  }
}
