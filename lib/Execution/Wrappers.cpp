//===- Wrappers.cpp - LLVM functions around the entry points --------------===//

#include "Wrappers.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
namespace qfft = mlir::qfft;

namespace {

/// One bit of a word that the machine reports.
struct FeatureBit {
  StringLiteral feature;
  unsigned word, bit;
};

enum X86Word : uint8_t {
  Leaf1Ecx,
  Leaf7Ebx,
  Leaf7Ecx,
  Leaf7Edx,
  Leaf71Eax,
  ExtendedEcx,
  Xcr0
};
enum ArmWord : uint8_t { Hwcap, Hwcap2 };

} // namespace

// The features that LLVM uses unasked for arithmetic. XCR0 says whether the
// operating system saves the wide registers.
static constexpr FeatureBit kX86Features[] = {{"sse3", Leaf1Ecx, 0},
                                              {"ssse3", Leaf1Ecx, 9},
                                              {"fma", Leaf1Ecx, 12},
                                              {"sse4.1", Leaf1Ecx, 19},
                                              {"sse4.2", Leaf1Ecx, 20},
                                              {"movbe", Leaf1Ecx, 22},
                                              {"popcnt", Leaf1Ecx, 23},
                                              {"avx", Leaf1Ecx, 28},
                                              {"f16c", Leaf1Ecx, 29},
                                              {"bmi", Leaf7Ebx, 3},
                                              {"avx2", Leaf7Ebx, 5},
                                              {"bmi2", Leaf7Ebx, 8},
                                              {"avx512f", Leaf7Ebx, 16},
                                              {"avx512dq", Leaf7Ebx, 17},
                                              {"avx512ifma", Leaf7Ebx, 21},
                                              {"avx512cd", Leaf7Ebx, 28},
                                              {"avx512bw", Leaf7Ebx, 30},
                                              {"avx512vl", Leaf7Ebx, 31},
                                              {"avx512vbmi", Leaf7Ecx, 1},
                                              {"avx512vbmi2", Leaf7Ecx, 6},
                                              {"gfni", Leaf7Ecx, 8},
                                              {"avx512vnni", Leaf7Ecx, 11},
                                              {"avx512bitalg", Leaf7Ecx, 12},
                                              {"avx512vpopcntdq", Leaf7Ecx, 14},
                                              {"avx512fp16", Leaf7Edx, 23},
                                              {"avxvnni", Leaf71Eax, 4},
                                              {"avx512bf16", Leaf71Eax, 5},
                                              {"avxifma", Leaf71Eax, 23},
                                              {"lzcnt", ExtendedEcx, 5},
                                              {"sse4a", ExtendedEcx, 6},
                                              {"xop", ExtendedEcx, 11},
                                              {"fma4", ExtendedEcx, 16},
                                              {"avx", Xcr0, 2},
                                              {"avx512f", Xcr0, 7}};

static constexpr FeatureBit kArmFeatures[] = {
    {"lse", Hwcap, 8},        {"fullfp16", Hwcap, 10}, {"rdm", Hwcap, 12},
    {"complxnum", Hwcap, 14}, {"sha3", Hwcap, 17},     {"dotprod", Hwcap, 20},
    {"sve", Hwcap, 22},       {"sve2", Hwcap2, 1},     {"i8mm", Hwcap2, 13},
    {"bf16", Hwcap2, 14}};

static SmallVector<Value *> readX86Words(IRBuilder<> &b) {
  Type *i32 = b.getInt32Ty();
  auto cpuid = [&](uint32_t leaf, uint32_t subleaf, unsigned reg) {
    auto *type = FunctionType::get(StructType::get(i32, i32, i32, i32),
                                   {i32, i32}, false);
    Value *registers = b.CreateCall(
        InlineAsm::get(type, "cpuid", "={ax},={bx},={cx},={dx},0,2", true),
        {b.getInt32(leaf), b.getInt32(subleaf)});
    return b.CreateExtractValue(registers, reg);
  };
  Value *hasLeaf7 = b.CreateICmpUGE(cpuid(0, 0, 0), b.getInt32(7));
  SmallVector<Value *> words = {cpuid(1, 0, 2), cpuid(7, 0, 1),
                                cpuid(7, 0, 2), cpuid(7, 0, 3),
                                cpuid(7, 1, 0), cpuid(0x80000001, 0, 2)};
  for (unsigned word = Leaf7Ebx; word <= Leaf71Eax; ++word)
    words[word] = b.CreateSelect(hasLeaf7, words[word], b.getInt32(0));

  // `xgetbv` itself faults unless the operating system has enabled it.
  constexpr unsigned kOsxsave = 27;
  BasicBlock *before = b.GetInsertBlock();
  auto *read = BasicBlock::Create(b.getContext(), "", before->getParent());
  auto *after = BasicBlock::Create(b.getContext(), "", before->getParent());
  b.CreateCondBr(
      b.CreateIsNotNull(b.CreateAnd(words[Leaf1Ecx], 1U << kOsxsave)), read,
      after);
  b.SetInsertPoint(read);
  Value *xcr0 = b.CreateCall(InlineAsm::get(FunctionType::get(i32, i32, false),
                                            "xgetbv", "={ax},{cx},~{dx}", true),
                             b.getInt32(0));
  b.CreateBr(after);
  b.SetInsertPoint(after);
  PHINode *phi = b.CreatePHI(i32, 2);
  phi->addIncoming(b.getInt32(0), before);
  phi->addIncoming(xcr0, read);
  words.push_back(phi);
  return words;
}

static SmallVector<Value *> readArmWords(IRBuilder<> &b, Module &module) {
  constexpr uint64_t kHwcap = 16, kHwcap2 = 26;
  FunctionCallee getauxval =
      module.getOrInsertFunction("getauxval", b.getInt64Ty(), b.getInt64Ty());
  return {b.CreateCall(getauxval, b.getInt64(kHwcap)),
          b.CreateCall(getauxval, b.getInt64(kHwcap2))};
}

static void compileForAnyCpu(Function *function, const qfft::Target &target) {
  function->addFnAttr("target-cpu", target.isX86() ? "x86-64" : "generic");
  function->addFnAttr("target-features", "");
  function->addFnAttr(Attribute::NoUnwind);
}

static SmallVector<FeatureBit> getNeededFeatures(const qfft::Target &target) {
  return filter_to_vector(
      target.isX86() ? ArrayRef(kX86Features) : ArrayRef(kArmFeatures),
      [&](const FeatureBit &bit) { return target.has(bit.feature); });
}

/// A function that returns, and puts in `cache`, the number from 1 of the last
/// of `targets` that this CPU can run, or 0.
static Function *makeDetector(Module &module, GlobalVariable *cache,
                              ArrayRef<qfft::Target> targets) {
  IRBuilder<> b(module.getContext());
  Function *detector =
      Function::Create(FunctionType::get(b.getInt32Ty(), false),
                       GlobalValue::InternalLinkage, "qfft.detect_cpu", module);
  compileForAnyCpu(detector, targets.front());
  detector->addFnAttr(Attribute::NoInline);
  detector->addFnAttr(Attribute::Cold);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", detector));
  SmallVector<Value *> words =
      targets.front().isX86() ? readX86Words(b) : readArmWords(b, module);
  Value *choice = b.getInt32(0);
  for (auto [i, target] : enumerate(targets)) {
    Value *hasAll = b.getTrue();
    for (const FeatureBit &feature : getNeededFeatures(target))
      hasAll =
          b.CreateAnd(hasAll, b.CreateIsNotNull(b.CreateAnd(
                                  words[feature.word], 1U << feature.bit)));
    choice = b.CreateSelect(hasAll, b.getInt32(i + 1), choice);
  }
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

static constexpr StringLiteral kSuffixes[] = {"", qfft::kWorkspaceSizeSuffix,
                                              qfft::kResultShapesSuffix};

void qfft::markAsVariant(Module &module, ArrayRef<Signature> signatures,
                         const Target &target) {
  // OpenMP's outlined regions would otherwise get the first variant's CPU.
  for (Function &function : module)
    if (!function.isDeclaration()) {
      function.addFnAttr("target-cpu", target.cpu);
      function.addFnAttr("target-features", target.features);
    }
  for (const Signature &signature : signatures)
    for (StringRef suffix : kSuffixes) {
      Function *function =
          module.getFunction((signature.symbol + suffix).str());
      function->setName(signature.symbol + suffix + "." + target.cpu);
      if (!suffix.empty())
        compileForAnyCpu(function, target);
    }
}

void qfft::addDispatchers(Module &module, ArrayRef<Signature> signatures,
                          ArrayRef<Target> listed) {
  std::vector<Target> targets = listed;
  stable_sort(targets, [](const Target &a, const Target &b) {
    return getNeededFeatures(a).size() < getNeededFeatures(b).size();
  });
  IRBuilder<> b(module.getContext());
  auto *cache = new GlobalVariable(module, b.getInt32Ty(), /*isConstant=*/false,
                                   GlobalValue::InternalLinkage, b.getInt32(0),
                                   "qfft.cpu_variant");
  Function *detector = makeDetector(module, cache, targets);
  bool runsAnywhere = getNeededFeatures(targets.back()).empty();

  for (const Signature &signature : signatures)
    for (StringRef suffix : kSuffixes) {
      std::string name = (signature.symbol + suffix).str();
      SmallVector<Function *> variants;
      for (const Target &target : targets) {
        variants.push_back(module.getFunction(name + "." + target.cpu));
        variants.back()->setLinkage(GlobalValue::InternalLinkage);
      }
      Function *entry =
          Function::Create(variants.front()->getFunctionType(),
                           GlobalValue::ExternalLinkage, name, module);
      compileForAnyCpu(entry, targets.front());
      auto arguments =
          to_vector_of<llvm::Value *>(make_pointer_range(entry->args()));
      auto startBlock = [&] {
        b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
        return b.GetInsertBlock();
      };
      startBlock();
      if (!suffix.empty() || runsAnywhere) {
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
    for (StringRef suffix : kSuffixes) {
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
