//===- Machines.cpp - The tables of instructions and cores ----------------===//
//
// A machine takes the first row of each table whose features it has.
//
//===----------------------------------------------------------------------===//

#include "Machines.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::qfft;
using Dot = Target::Dot;
using Operands = DotInstruction::Operands;

namespace {

struct VectorUnit {
  llvm::StringLiteral features;
  int64_t bytes, registers;
  /// The feature that brings fused multiply-adds.
  llvm::StringLiteral fma;
};

/// LLVM's features do not give the caches, but they do give the generation.
struct CoreFamily {
  llvm::StringLiteral features;
  int64_t l1KiB, l2KiB;
  bool hasSeparateAdders;
};

} // namespace

static constexpr VectorUnit kVectorUnits[] = {
    {"avx512bw avx512vl", 64, 32, "fma"},
    {"avx2", 32, 16, "fma"},
    {"64bit", 16, 16, "fma"},
    {"simd128", 16, 16, "relaxed-simd"}, // WebAssembly, as on x86
    {"", 16, 32, ""},                    // AArch64
};

static constexpr CoreFamily kCoreFamilies[] = {
    {"clzero avx512vp2intersect", 48, 1024, true}, // Zen 5
    {"clzero avx512bw", 32, 1024, true},           // Zen 4
    {"clzero", 32, 512, true},                     // Zen 1 to 3
    {"gfni", 48, 1024, false},                     // Ice Lake and later
    {"avx512bw", 32, 1024, false},                 // Skylake servers
    {"64bit", 32, 256, false},                     // other x86
    {"simd128", 32, 512, false},                   // WebAssembly
    {"", 64, 512, false},                          // AArch64
};

static constexpr DotFormat kFormats[] = {
    {Dot::Plain, 1, 0, 1, false}, {Dot::Pairs, 2, 2, 1, false},
    {Dot::Vnni, 4, 1, 1, true},   {Dot::Sdot, 4, 1, 1, false},
    {Dot::Smmla, 8, 1, 2, false},
};

// clang-format off
static constexpr DotInstruction kInstructions[] = {
  {Dot::Vnni,  Dot::Vnni,  64, "avx512vnni", "x86.avx512.vpdpbusd.512", Operands::SumInputsWeights},
  {Dot::Pairs, Dot::Vnni,  64, "avx512vnni", "x86.avx512.vpdpwssd.512", Operands::SumInputsWeights},
  {Dot::Vnni,  Dot::Vnni,  32, "avxvnni",    "x86.avx512.vpdpbusd.256", Operands::SumInputsWeights},
  {Dot::Pairs, Dot::Vnni,  32, "avxvnni",    "x86.avx512.vpdpwssd.256", Operands::SumInputsWeights},
  {Dot::Pairs, Dot::Pairs, 64, "avx512bw",   "x86.avx512.pmaddw.d.512", Operands::InputsWeights},
  {Dot::Pairs, Dot::Pairs, 32, "avx2",       "x86.avx2.pmadd.wd",       Operands::InputsWeights},
  {Dot::Pairs, Dot::Pairs, 16, "64bit",      "x86.sse2.pmadd.wd",       Operands::InputsWeights},
  {Dot::Pairs, Dot::Pairs, 16, "simd128",    "wasm.dot",                Operands::InputsWeights},
  {Dot::Smmla, Dot::Smmla, 16, "i8mm",       "aarch64.neon.smmla.v4i32.v16i8", Operands::SumInputsWeights},
  {Dot::Sdot,  Dot::Sdot,  16, "dotprod",    "aarch64.neon.sdot.v4i32.v16i8",  Operands::SumWeightsInputs},
};
// clang-format on

template <typename Table, typename Predicate>
static const auto *findRow(const Table &table, Predicate matches) {
  const auto *row = llvm::find_if(table, matches);
  return row == std::end(table) ? nullptr : row;
}

const DotFormat &mlir::qfft::getFormat(Dot dot) {
  return *findRow(kFormats,
                  [&](const DotFormat &row) { return row.dot == dot; });
}

const DotInstruction *mlir::qfft::findInstruction(Dot dot,
                                                  const Target &target) {
  return findRow(kInstructions, [&](const DotInstruction &row) {
    return row.dot == dot && row.best == target.dot &&
           row.vectorBytes == target.vectorBytes &&
           (target.isEmulated || target.has(row.feature));
  });
}

int64_t mlir::qfft::countWasmTileRows(int64_t vectors, const Target &target) {
  constexpr int64_t kTemporaries = 4;
  return (target.registers - kTemporaries - vectors) / (vectors + 1);
}

void mlir::qfft::describeMachine(Target &target) {
  auto hasAll = [&](llvm::StringRef features) {
    return llvm::all_of(llvm::split(features, ' '),
                        [&](llvm::StringRef feature) {
                          return feature.empty() || target.has(feature);
                        });
  };
  auto applies = [&](const auto &row) { return hasAll(row.features); };
  const VectorUnit &unit = *findRow(kVectorUnits, applies);
  target.vectorBytes = unit.bytes;
  target.registers = unit.registers;
  target.hasFma = hasAll(unit.fma);
  const CoreFamily &core = *findRow(kCoreFamilies, applies);
  target.l1Bytes = core.l1KiB << 10;
  target.l2Bytes = core.l2KiB << 10;
  target.hasSeparateAdders = core.hasSeparateAdders;
  const DotInstruction *best =
      findRow(kInstructions, [&](const DotInstruction &row) {
        return row.vectorBytes == unit.bytes && target.has(row.feature);
      });
  target.dot = best ? best->best : Dot::Plain;
}
