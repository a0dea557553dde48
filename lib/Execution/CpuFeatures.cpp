//===- CpuFeatures.cpp - The instructions that code may use ---------------===//

#include "CpuFeatures.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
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

// What a listed feature implies must be listed too. XCR0 says whether the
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

// These need no check: two say that `rep movsb` is fast, and a CPU without
// `prefetchw` ignores it.
static constexpr StringLiteral kX86Hints[] = {"ermsb", "fsrm", "prfchw"};

// No CPU has `sha3` without the `sha2` that it implies.
static constexpr FeatureBit kArmFeatures[] = {
    {"lse", Hwcap, 8},        {"fullfp16", Hwcap, 10}, {"rdm", Hwcap, 12},
    {"complxnum", Hwcap, 14}, {"sha3", Hwcap, 17},     {"dotprod", Hwcap, 20},
    {"sve", Hwcap, 22},       {"fp16fml", Hwcap, 23},  {"sve2", Hwcap2, 1},
    {"fptoint", Hwcap2, 8},   {"i8mm", Hwcap2, 13},    {"bf16", Hwcap2, 14}};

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

static SmallVector<Value *> readArmWords(IRBuilder<> &b) {
  Module &module = *b.GetInsertBlock()->getModule();
  constexpr uint64_t kHwcap = 16, kHwcap2 = 26;
  FunctionCallee getauxval =
      module.getOrInsertFunction("getauxval", b.getInt64Ty(), b.getInt64Ty());
  return {b.CreateCall(getauxval, b.getInt64(kHwcap)),
          b.CreateCall(getauxval, b.getInt64(kHwcap2))};
}

static SmallVector<FeatureBit> getCheckedFeatures(const qfft::Target &target) {
  // An engine refuses a whole module if it lacks any of its instructions.
  if (target.isWasm())
    return {};
  return filter_to_vector(
      target.isX86() ? ArrayRef(kX86Features) : ArrayRef(kArmFeatures),
      [&](const FeatureBit &bit) { return target.has(bit.feature); });
}

size_t qfft::countCheckedFeatures(const Target &target) {
  return getCheckedFeatures(target).size();
}

SmallVector<llvm::Value *> qfft::emitCpuChecks(IRBuilder<> &b,
                                               ArrayRef<Target> targets) {
  SmallVector<llvm::Value *> words =
      targets.front().isX86() ? readX86Words(b) : readArmWords(b);
  return map_to_vector(targets, [&](const Target &target) {
    llvm::Value *hasAll = b.getTrue();
    for (const FeatureBit &feature : getCheckedFeatures(target))
      hasAll =
          b.CreateAnd(hasAll, b.CreateIsNotNull(b.CreateAnd(
                                  words[feature.word], 1ULL << feature.bit)));
    return hasAll;
  });
}

StringRef qfft::getBaselineCpu(const Target &target) {
  return target.isX86() ? "x86-64" : "generic";
}

void qfft::compileForAnyCpu(Function &function, const Target &target) {
  function.addFnAttr("target-cpu", getBaselineCpu(target));
  function.addFnAttr("target-features", "");
  function.removeFnAttr("tune-cpu");
  function.addFnAttr(llvm::Attribute::NoUnwind);
}

void qfft::compileForCpu(Function &function, const Target &target) {
  // As `target-cpu`, the name would bring every feature that LLVM knows for it.
  compileForAnyCpu(function, target);
  if (target.isWasm())
    return function.addFnAttr("target-features", target.features);
  if (target.cpu != getBaselineCpu(target))
    function.addFnAttr("tune-cpu", target.cpu);
  // Without one, LLVM leaves spilled vectors across cache lines and pages.
  if (target.vectorBytes > 16)
    function.addFnAttr("frame-pointer", "all");
  SmallVector<std::string> allowed;
  for (const FeatureBit &bit : getCheckedFeatures(target))
    allowed.push_back(("+" + bit.feature).str());
  for (StringRef hint : kX86Hints)
    if (target.has(hint))
      allowed.push_back(("+" + hint).str());
  function.addFnAttr("target-features", join(allowed, ","));
}
