//===- PackConstants.cpp - Store constant buffers as bytes ----------------===//

#include "Pointers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Support/Limits.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

struct PackConstants final : qfft::impl::PackConstantsPassBase<PackConstants> {
  void runOnOperation() override {
    llvm::StringMap<LLVM::GlobalOp> packed;
    for (auto global : llvm::make_early_inc_range(
             getOperation().getOps<memref::GlobalOp>())) {
      std::optional<Constant> constant =
          Constant::get(global.getConstantInitValue());
      if (!constant || !global.isPrivate())
        continue;
      if (constant->size() > kMaxConstantElements) {
        global.emitError("this constant has more elements than the limit of ")
            << kMaxConstantElements;
        return signalPassFailure();
      }
      ImplicitLocOpBuilder b(global.getLoc(), global);
      std::vector<char> bytes = constant->expand();
      if (isNibble(constant->getType().getElementType()))
        bytes.resize(packNibbles(bytes, bytes.data()));
      packed[global.getName()] = LLVM::GlobalOp::create(
          b, LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
          /*isConstant=*/true, LLVM::Linkage::Private, global.getName(),
          b.getStringAttr(StringRef(bytes.data(), bytes.size())),
          kWorkspaceAlignment);
      global.erase();
    }
    getOperation().walk([&](memref::GetGlobalOp use) {
      LLVM::GlobalOp global = packed.lookup(use.getName());
      if (!global)
        return;
      ImplicitLocOpBuilder b(use.getLoc(), use);
      ArrayRef<int64_t> sizes = use.getType().getShape();
      use.replaceAllUsesWith(makeBuffer(b, use.getType(),
                                        LLVM::AddressOfOp::create(b, global),
                                        Shape(sizes.begin(), sizes.end())));
      use.erase();
    });
  }
};

} // namespace
