//===- Target.cpp - What a CPU offers -------------------------------------===//

#include "qfft/Support/Target.h"

#include "Machines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
namespace qfft = mlir::qfft;

void qfft::initializeBackends() {
  [[maybe_unused]] static const bool once = [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
    return true;
  }();
}

bool qfft::Target::has(StringRef feature) const {
  return is_contained(split(features, ','), ("+" + feature).str());
}

/// A virtual machine may hide features that its CPU's name implies.
static std::string getFeaturesMissingFromHost() {
  SmallVector<std::string> missing;
  for (const auto &feature : sys::getHostCPUFeatures())
    if (!feature.second)
      missing.push_back(("-" + feature.first()).str());
  llvm::sort(missing);
  return join(missing, ",");
}

static std::string getFeaturesOfHost() {
  SmallVector<std::string> present;
  for (const auto &feature : sys::getHostCPUFeatures())
    if (feature.second)
      present.push_back(("+" + feature.first()).str());
  llvm::sort(present);
  return join(present, ",") + "," + getFeaturesMissingFromHost();
}

/// LLVM's names for WebAssembly do not tell what the vectors can do.
static Expected<std::string> getWasmFeatures(StringRef cpu) {
  if (cpu == "simd128")
    return "+simd128";
  if (cpu == "relaxed-simd")
    return "+simd128,+relaxed-simd";
  return createStringError("unknown CPU '" + cpu +
                           "' for wasm32, which has simd128 and relaxed-simd");
}

static Expected<std::string> getFeatures(const llvm::Target &backend,
                                         const Triple &triple, StringRef cpu,
                                         bool isHost) {
  if (triple.isWasm())
    return getWasmFeatures(cpu);
  std::unique_ptr<MCSubtargetInfo> info(
      backend.createMCSubtargetInfo(triple, "", ""));
  if (!info->isCPUStringValid(cpu))
    return createStringError("unknown CPU '" + cpu + "' for " + triple.str() +
                             (errorToBool(getWasmFeatures(cpu).takeError())
                                  ? ""
                                  : "; it needs the triple wasm32"));
  info.reset(backend.createMCSubtargetInfo(triple, cpu,
                                           isHost ? getFeaturesOfHost() : ""));
  SmallVector<std::string> features;
  for (const SubtargetFeatureKV &feature : info->getEnabledProcessorFeatures())
    features.push_back(std::string("+") + feature.Key);
  if (isHost)
    features.push_back(getFeaturesMissingFromHost());
  return join(features, ",");
}

static bool isSupported(const Triple &triple) {
  if (triple.getArch() == Triple::wasm32)
    return triple.isOSBinFormatWasm();
  return triple.isOSBinFormatELF() && !triple.isX32() &&
         is_contained({Triple::x86_64, Triple::aarch64}, triple.getArch());
}

Expected<qfft::Target> qfft::Target::get(StringRef cpu, StringRef tripleName,
                                         StringRef emulate) {
  initializeBackends();
  Triple host(sys::getProcessTriple());
  Triple triple =
      tripleName.empty() ? host : Triple(Triple::normalize(tripleName));
  std::string unused;
  const llvm::Target *backend = TargetRegistry::lookupTarget(triple, unused);
  // The parts that LLVM does not know pass through, into headers and assembly.
  bool isPlain = all_of(tripleName, [](char c) {
    return isAlnum(c) || StringRef("_-.").contains(c);
  });
  if (!backend || !isPlain || !isSupported(triple))
    return createStringError(
        "unsupported triple '" + triple.str() +
        "': qfft compiles for x86_64 and aarch64 Linux, and for wasm32");

  bool isNative = triple.getArch() == host.getArch();
  if (cpu == "host" && !isNative)
    return createStringError("the host's CPU cannot run " + triple.str());
  bool isHost = isNative && (cpu.empty() || cpu == "host");
  if (isHost)
    cpu = sys::getHostCPUName();
  else if (cpu.empty() || cpu == "generic")
    cpu = triple.isX86() ? "x86-64" : triple.isWasm() ? "simd128" : "generic";

  Target target;
  target.triple = triple.str();
  target.cpu = cpu.str();
  if (Error error =
          getFeatures(*backend, triple, cpu, isHost).moveInto(target.features))
    return error;
  if (triple.isX86() && !target.has("64bit"))
    return createStringError("the CPU '" + cpu + "' has no 64-bit mode");
  if (emulate.empty()) {
    describeMachine(target);
    return target;
  }

  Expected<Target> emulated = get(emulate, target.triple);
  if (emulated) {
    emulated->cpu = target.cpu;
    emulated->features = target.features;
    emulated->isEmulated = true;
  }
  return emulated;
}
