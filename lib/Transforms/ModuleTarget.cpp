//===- ModuleTarget.cpp - The target and remarks of a module --------------===//

#include "qfft/Transforms/ModuleTarget.h"

#include "mlir/IR/Remarks.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_SETTARGETPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static StringRef orEmpty(StringAttr attr) {
  return attr ? attr.getValue() : StringRef();
}

static TargetAttr findTargetAttr(Operation *op) {
  for (Operation *scope = op; scope; scope = scope->getParentOp())
    if (auto attr = scope->getAttrOfType<TargetAttr>(kTargetAttr))
      return attr;
  op->getContext()->loadDialect<QFFTDialect>();
  return TargetAttr::get(op->getContext(), {}, {}, 1, {});
}

FailureOr<Target> qfft::getTarget(Operation *op) {
  TargetAttr attr = findTargetAttr(op);
  llvm::Expected<Target> target =
      Target::get(orEmpty(attr.getCpu()), orEmpty(attr.getTriple()),
                  orEmpty(attr.getEmulate()));
  if (!target)
    return emitError(op->getLoc(), toString(target.takeError()));
  target->threads = attr.getThreads();
  if (target->threads < 1 || target->threads > kMaxThreads)
    return emitError(op->getLoc()) << "threads must be in [1, " << kMaxThreads
                                   << "], but is " << target->threads;
  if (target->isWasm() && target->threads > 1)
    return emitError(op->getLoc(), "WebAssembly code runs on one thread");
  return *target;
}

static remark::RemarkOpts describe(StringRef topic) {
  return remark::RemarkOpts::name(topic).category("qfft");
}

void qfft::remarkDone(Operation *op, StringRef topic, const Twine &message) {
  remark::passed(op->getLoc(), describe(topic)) << message.str();
}

void qfft::remarkMissed(Operation *op, StringRef topic, const Twine &message) {
  remark::missed(op->getLoc(), describe(topic)) << message.str();
}

namespace {

struct SetTarget final : qfft::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    TargetAttr old = findTargetAttr(getOperation());
    auto choose = [&](const std::string &option, StringAttr fallback) {
      return option.empty() ? fallback : StringAttr::get(&getContext(), option);
    };
    if (!cpu.empty() || !triple.empty() || threads != 0)
      getOperation()->setAttr(
          kTargetAttr,
          TargetAttr::get(&getContext(), choose(cpu, old.getCpu()),
                          choose(triple, old.getTriple()),
                          threads != 0 ? threads : old.getThreads(),
                          old.getEmulate()));
    if (failed(getTarget(getOperation())))
      signalPassFailure();
  }
};

} // namespace
