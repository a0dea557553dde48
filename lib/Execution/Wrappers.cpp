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

/// A function that says whether this CPU will do, and if so sets `cache`.
static Function *makeDetector(Module &module, GlobalVariable *cache,
                              ArrayRef<FeatureBit> needed,
                              const qfft::Target &target) {
  IRBuilder<> b(module.getContext());
  Function *detector =
      Function::Create(FunctionType::get(b.getInt1Ty(), false),
                       GlobalValue::InternalLinkage, "qfft.detect_cpu", module);
  compileForAnyCpu(detector, target);
  detector->addFnAttr(Attribute::NoInline);
  detector->addFnAttr(Attribute::Cold);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", detector));
  SmallVector<Value *> words =
      target.isX86() ? readX86Words(b) : readArmWords(b, module);
  Value *hasAll = b.getTrue();
  for (const FeatureBit &feature : needed)
    hasAll = b.CreateAnd(hasAll, b.CreateIsNotNull(b.CreateAnd(
                                     words[feature.word], 1U << feature.bit)));
  b.CreateStore(b.CreateZExt(hasAll, b.getInt32Ty()), cache)
      ->setAtomic(AtomicOrdering::Monotonic);
  b.CreateRet(hasAll);
  return detector;
}

void qfft::guardEntryPoints(Module &module, ArrayRef<Signature> signatures,
                            const Target &target) {
  SmallVector<FeatureBit> needed = filter_to_vector(
      target.isX86() ? ArrayRef(kX86Features) : ArrayRef(kArmFeatures),
      [&](const FeatureBit &bit) { return target.has(bit.feature); });
  if (needed.empty())
    return;
  IRBuilder<> b(module.getContext());
  auto *cache = new GlobalVariable(module, b.getInt32Ty(), /*isConstant=*/false,
                                   GlobalValue::InternalLinkage, b.getInt32(0),
                                   "qfft.cpu_is_supported");
  Function *detector = makeDetector(module, cache, needed, target);

  for (const Signature &signature : signatures) {
    for (StringRef suffix : {kWorkspaceSizeSuffix, kResultShapesSuffix})
      compileForAnyCpu(module.getFunction((signature.symbol + suffix).str()),
                       target);
    Function *body = module.getFunction(signature.symbol);
    body->setName(signature.symbol + "." + target.cpu);
    body->setLinkage(GlobalValue::InternalLinkage);
    body->addFnAttr(llvm::Attribute::NoInline);
    Function *entry =
        Function::Create(body->getFunctionType(), GlobalValue::ExternalLinkage,
                         signature.symbol, module);
    compileForAnyCpu(entry, target);
    std::array<BasicBlock *, 4> blocks;
    for (BasicBlock *&block : blocks)
      block = BasicBlock::Create(b.getContext(), "", entry);
    auto [start, run, detect, refuse] = blocks;

    b.SetInsertPoint(start);
    LoadInst *known = b.CreateLoad(b.getInt32Ty(), cache);
    known->setAtomic(AtomicOrdering::Monotonic);
    b.CreateCondBr(b.CreateIsNotNull(known), run, detect,
                   MDBuilder(b.getContext()).createLikelyBranchWeights());
    b.SetInsertPoint(detect);
    b.CreateCondBr(b.CreateCall(detector), run, refuse);
    b.SetInsertPoint(refuse);
    b.CreateRet(b.getInt32(static_cast<uint32_t>(Status::UnsupportedCpu)));
    b.SetInsertPoint(run);
    b.CreateRet(b.CreateCall(
        body, to_vector_of<llvm::Value *>(make_pointer_range(entry->args()))));
  }
}

void qfft::addPackedEntryPoints(Module &module,
                                ArrayRef<Signature> signatures) {
  IRBuilder<> b(module.getContext());
  auto *type = llvm::FunctionType::get(b.getInt64Ty(), b.getPtrTy(), false);
  for (const Signature &signature : signatures) {
    for (StringRef suffix :
         {StringLiteral(""), kWorkspaceSizeSuffix, kResultShapesSuffix}) {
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
