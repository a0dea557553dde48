//===- StreamEntryPoints.cpp - The C ABI of a stream ----------------------===//
//
// A step's results may not overlap its arguments, so the caller's state has two
// sides that take turns.
//
//===----------------------------------------------------------------------===//

#include "CpuFeatures.h"
#include "Wrappers.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Limits.h"
#include "llvm/IR/Module.h"

using namespace llvm;
namespace qfft = mlir::qfft;

namespace {

class StreamEntryPoints {
public:
  StreamEntryPoints(Module &module, const qfft::Signature &signature,
                    const qfft::Target &target)
      : module(module), signature(signature), stream(*signature.stream),
        target(target), b(module.getContext()),
        step(module.getFunction(signature.symbol)),
        sizeType(module.getDataLayout().getIntPtrType(module.getContext())) {
    for (mlir::Type type : signature.type.getInputs().slice(
             stream.argumentAxes.size(), stream.countStates(signature.type))) {
      offsets.push_back(sideBytes);
      auto tensor = cast<mlir::RankedTensorType>(type);
      sideBytes += alignTo(tensor.getNumElements() *
                               qfft::byteSize(tensor.getElementType()),
                           qfft::kWorkspaceAlignment);
    }
  }

  Error add() {
    int64_t stateBytes = kHeadBytes + 2 * sideBytes;
    if (!isIntN(sizeType->getBitWidth(), stateBytes))
      return createStringError("the state of the stream takes " +
                               Twine(stateBytes) + " bytes, which " +
                               target.triple + " cannot address");
    start("_state_size", sizeType, {});
    b.CreateRet(ConstantInt::get(sizeType, stateBytes));
    Function *reset = start("_reset", b.getVoidTy(), b.getPtrTy());
    b.CreateMemSet(reset->getArg(0), b.getInt8(0), kHeadBytes, Align(1));
    b.CreateRetVoid();
    addMaxOutput();
    addWorkspaceSize();
    addCall("_push", /*ends=*/false);
    addCall("_flush", /*ends=*/true);
    return taken.empty() ? Error::success()
                         : createStringError("the symbol '" + taken +
                                             "' is needed for a stream");
  }

private:
  /// The position, and which side has the present states.
  static constexpr int64_t kHeadBytes = qfft::kWorkspaceAlignment;

  Function *start(StringRef suffix, Type *result, ArrayRef<Type *> arguments) {
    std::string name =
        (StringRef(signature.symbol).drop_back(qfft::kStepSuffix.size()) +
         suffix)
            .str();
    if (module.getNamedValue(name))
      taken = name;
    Function *function =
        Function::Create(FunctionType::get(result, arguments, false),
                         GlobalValue::ExternalLinkage, name, module);
    qfft::compileForAnyCpu(*function, target);
    b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
    return function;
  }

  int64_t countSignals() const { return signature.countDynamicSizes(); }

  void addMaxOutput() {
    Value *length =
        start("_max_output", b.getInt64Ty(), b.getInt64Ty())->getArg(0);
    // A push refuses any other length, whose product might overflow.
    length =
        b.CreateSelect(b.CreateICmpULE(length, b.getInt64(qfft::kMaxElements)),
                       length, b.getInt64(0));
    Value *share = b.CreateSDiv(b.CreateMul(length, b.getInt64(stream.rate)),
                                b.getInt64(stream.period));
    b.CreateRet(b.CreateAdd(share, b.getInt64(stream.slack)));
  }

  /// The most that any call needs, over all positions up to the horizon.
  void addWorkspaceSize() {
    Function *query =
        module.getFunction(signature.symbol + qfft::kWorkspaceSizeSuffix.str());
    // The program's own integers lie between the lengths and the position.
    ArrayRef<Type *> integers = query->getFunctionType()
                                    ->params()
                                    .drop_front(countSignals())
                                    .drop_back(2);
    SmallVector<Type *> types = {b.getInt64Ty()};
    append_range(types, integers);
    Function *function = start(qfft::kWorkspaceSizeSuffix, sizeType, types);
    BasicBlock *first = b.GetInsertBlock();
    auto *loop = BasicBlock::Create(b.getContext(), "", function);
    auto *done = BasicBlock::Create(b.getContext(), "", function);
    b.CreateBr(loop);
    b.SetInsertPoint(loop);
    PHINode *position = b.CreatePHI(b.getInt64Ty(), 2);
    PHINode *most = b.CreatePHI(sizeType, 2);
    auto ask = [&](Value *length, bool ends) {
      SmallVector<Value *> arguments(countSignals(), length);
      append_range(arguments, make_pointer_range(drop_begin(function->args())));
      arguments.append({position, b.getInt1(ends)});
      CallInst *call = b.CreateCall(query, arguments);
      call->setIsNoInline();
      return call;
    };
    // A signal that is too short to end has the size -1.
    Value *flushing =
        b.CreateBinaryIntrinsic(Intrinsic::smax, ask(b.getInt64(0), true),
                                ConstantInt::get(sizeType, 0));
    Value *next = b.CreateBinaryIntrinsic(
        Intrinsic::umax,
        b.CreateBinaryIntrinsic(Intrinsic::umax, most, flushing),
        ask(function->getArg(0), false));
    Value *later = b.CreateAdd(position, b.getInt64(1));
    for (auto [phi, value] : {std::pair(position, later), {most, next}}) {
      phi->addIncoming(ConstantInt::get(phi->getType(), 0), first);
      phi->addIncoming(value, loop);
    }
    b.CreateCondBr(b.CreateICmpSLE(later, b.getInt64(stream.horizon)), loop,
                   done);
    b.SetInsertPoint(done);
    b.CreateRet(next);
  }

  void addCall(StringRef suffix, bool ends) {
    Type *pointer = b.getPtrTy(), *word = b.getInt64Ty();
    size_t results = stream.resultAxes.size();
    SmallVector<Type *> types = {pointer};
    for (auto [i, axis] : enumerate(stream.argumentAxes))
      if (axis < 0 || !ends)
        types.push_back(step->getArg(i)->getType());
    types.append(!ends, word);
    types.append(results + 2, pointer);
    Function *function = start(suffix, b.getInt32Ty(), types);
    Argument *next = function->arg_begin();
    Value *state = next++;

    SmallVector<Value *> arguments;
    for (int64_t axis : stream.argumentAxes)
      arguments.push_back(
          axis < 0 || !ends
              ? next++
              : static_cast<Value *>(Constant::getNullValue(pointer)));
    Value *length = ends ? static_cast<Value *>(b.getInt64(0)) : next++;
    Value *position = b.CreateLoad(word, state);
    Value *sideAddress = b.CreateConstGEP1_64(word, state, 1);
    Value *side = b.CreateLoad(word, sideAddress);
    Value *otherSide = b.CreateSub(b.getInt64(sideBytes), side);
    auto addStates = [&](Value *at) {
      for (int64_t offset : offsets)
        arguments.push_back(b.CreatePtrAdd(
            state, b.CreateAdd(at, b.getInt64(kHeadBytes + offset))));
    };
    addStates(side);
    arguments.append({position, b.getInt1(ends)});
    for (size_t i = 0; i < results; ++i)
      arguments.push_back(next++);
    addStates(otherSide);
    Value *counts = next++;
    for (size_t i = 0; i < results; ++i)
      arguments.push_back(b.CreateConstGEP1_64(word, counts, i));
    arguments.append(countSignals(), length);
    arguments.push_back(next);

    CallInst *status = b.CreateCall(step, arguments);
    status->setIsNoInline();
    Value *isOk = b.CreateIsNull(status);
    Value *later = ends ? b.getInt64(0) : b.CreateAdd(position, length);
    b.CreateStore(b.CreateSelect(isOk, later, position), state);
    b.CreateStore(b.CreateSelect(isOk, otherSide, side), sideAddress);
    b.CreateRet(status);
  }

  Module &module;
  const qfft::Signature &signature;
  const qfft::StreamDescription &stream;
  const qfft::Target &target;
  IRBuilder<> b;
  Function *step;
  IntegerType *sizeType;
  /// Of each state within a side.
  SmallVector<int64_t> offsets;
  int64_t sideBytes = 0;
  std::string taken;
};

} // namespace

Error qfft::addStreamEntryPoints(Module &module, const Signature &step,
                                 const Target &target) {
  return StreamEntryPoints(module, step, target).add();
}
