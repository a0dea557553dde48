// A host that takes the dialect without the lowerings.

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "qfft/IR/Ops.h"

int main() {
  mlir::MLIRContext context;
  context.loadDialect<mlir::qfft::QFFTDialect>();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "%0 = qfft.rfftfreq 400 : () -> tensor<201xf32>", &context);
  if (!module)
    return 1;
  module->walk([](mlir::qfft::RfftFreqOp op) {
    llvm::outs() << "n = " << op.getN() << "\n";
  });
}
