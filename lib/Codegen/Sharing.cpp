//===- Sharing.cpp - One function for kernels that are alike --------------===//

#include "Sharing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using Member = KernelSharing::Member;

static llvm::iterator_range<Block::iterator>
getLoops(const EmittedKernel &kernel) {
  return {std::next(kernel.beforeLoops->getIterator()),
          kernel.afterLoops->getIterator()};
}

template <typename Visitor>
static void walkLoops(const EmittedKernel &kernel, Visitor visitor) {
  for (Operation &op : getLoops(kernel))
    op.walk<WalkOrder::PreOrder>(visitor);
}

/// The one value of a constant that may differ between like kernels. Positions
/// and tables of lanes may not.
static TypedAttr getNumber(Operation *op) {
  auto constant = dyn_cast<arith::ConstantOp>(op);
  if (!constant || !getElementTypeOrSelf(constant.getType()).isIntOrFloat())
    return {};
  if (auto splat = dyn_cast<SplatElementsAttr>(constant.getValue()))
    return splat.getSplatValue<TypedAttr>();
  return isa<ShapedType>(constant.getType()) ? TypedAttr()
                                             : constant.getValue();
}

/// Fills in `member`, and gives a text that is equal for like kernels. Empty if
/// the size of the scratch is dynamic, since a caller has to provide that.
static std::vector<const void *> describe(Member &member) {
  std::vector<const void *> form;
  DenseMap<Value, uintptr_t> names;
  bool isStatic = true;
  auto addCount = [&](uintptr_t count) {
    form.push_back(llvm::bit_cast<const void *>(count));
  };
  auto define = [&](ValueRange values) {
    addCount(values.size());
    for (Value value : values) {
      names.try_emplace(value, names.size());
      form.push_back(value.getType().getAsOpaquePointer());
    }
  };
  walkLoops(member.kernel, [&](Operation *op) {
    isStatic &= !isa<memref::AllocOp>(op) || op->getNumOperands() == 0;
    TypedAttr number = getNumber(op);
    if (number)
      member.numbers.push_back(number);
    form.push_back(op->getName().getAsOpaquePointer());
    form.push_back(
        number ? nullptr : op->getPropertiesAsAttribute().getAsOpaquePointer());
    addCount(op->getNumOperands());
    for (Value operand : op->getOperands()) {
      if (!names.contains(operand)) {
        member.operands.insert(operand);
        define(operand);
      }
      addCount(names[operand]);
    }
    define(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        addCount(block.getOperations().size());
        define(block.getArguments());
      }
  });
  return isStatic ? form : std::vector<const void *>();
}

void KernelSharing::add(const EmittedKernel &kernel) {
  Member member{kernel, {}, {}};
  std::vector<const void *> form = describe(member);
  if (form.empty())
    return;
  // A function is seen only within its own module.
  form.push_back(SymbolTable::getNearestSymbolTable(kernel.region));
  auto [entry, isNew] = groupOfForm.try_emplace(std::move(form), groups.size());
  if (isNew)
    groups.emplace_back();
  while (!isNew && !getLoops(kernel).empty())
    kernel.afterLoops->getPrevNode()->erase();
  groups[entry->second].push_back(std::move(member));
}

/// Gives `body` an argument for each number that is not the same in all
/// members. Returns their places among the numbers.
static SmallVector<size_t> passNumbers(Block *body, ArrayRef<Member> members) {
  SmallVector<Operation *> constants;
  body->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (getNumber(op))
      constants.push_back(op);
  });
  SmallVector<size_t> passed;
  DenseMap<Attribute, Value> arguments;
  for (size_t place : llvm::seq(constants.size())) {
    auto values =
        llvm::map_to_vector(members, [&](const Member &member) -> Attribute {
          return member.numbers[place];
        });
    if (llvm::all_equal(values))
      continue;
    Operation *constant = constants[place];
    auto b = ImplicitLocOpBuilder::atBlockBegin(constant->getLoc(), body);
    Value &argument = arguments[b.getArrayAttr(values)];
    if (!argument) {
      argument = body->addArgument(members.front().numbers[place].getType(),
                                   b.getLoc());
      passed.push_back(place);
    }
    Expr old(b, constant->getResult(0));
    Value(old).replaceAllUsesWith(isa<VectorType>(old.getType())
                                      ? broadcast({b, argument}, widthOf(old))
                                      : argument);
    constant->erase();
  }
  return passed;
}

/// Makes the allocations in `body` views of a new last argument.
static MemRefType passScratch(Block *body, Location loc) {
  // Prefetchers run to the end of a page, and would take another thread's
  // lines.
  constexpr int64_t kPageBytes = 4096;
  ImplicitLocOpBuilder b(loc, loc.getContext());
  BlockArgument scratch = body->addArgument(b.getNoneType(), loc);
  int64_t total = 0;
  body->walk([&](memref::AllocOp allocation) {
    MemRefType type = allocation.getType();
    int64_t bytes = llvm::alignTo(
        type.getNumElements() * byteSize(type.getElementType()), kCacheLine);
    Index offset = total;
    if (auto threads = allocation->getParentOfType<scf::ForallOp>()) {
      offset =
          offset + Index(b, threads.getInductionVar(0)) * (bytes + kPageBytes);
      bytes = (bytes + kPageBytes) * threads.getStaticUpperBound().front();
    }
    total += bytes;
    b.setInsertionPoint(allocation);
    allocation.replaceAllUsesWith(memref::ViewOp::create(b, type, scratch,
                                                         offset.materialize(b),
                                                         ValueRange())
                                      .getResult());
    allocation.erase();
  });
  auto type = MemRefType::get(total, b.getI8Type());
  scratch.setType(type);
  if (total == 0)
    body->eraseArgument(scratch.getArgNumber());
  return total == 0 ? nullptr : type;
}

static void share(ArrayRef<Member> members, SymbolTableCollection &tables) {
  const EmittedKernel &first = members.front().kernel;
  ImplicitLocOpBuilder b(first.region->getLoc(), first.region->getContext());
  func::FuncOp function = makeKernelFunction(b.getLoc(), kSharedKernelName, {});
  tables.getSymbolTable(SymbolTable::getNearestSymbolTable(first.region))
      .insert(function);

  Block *body = function.addEntryBlock();
  body->getOperations().splice(body->end(),
                               first.beforeLoops->getBlock()->getOperations(),
                               getLoops(first).begin(), getLoops(first).end());
  b.setInsertionPointToEnd(body);
  func::ReturnOp::create(b);
  for (Value operand : members.front().operands)
    replaceAllUsesInRegionWith(operand,
                               body->addArgument(operand.getType(), b.getLoc()),
                               function.getBody());
  SmallVector<size_t> passed = passNumbers(body, members);
  MemRefType scratch = passScratch(body, b.getLoc());
  function.setType(b.getFunctionType(body->getArgumentTypes(), {}));

  for (const Member &member : members) {
    b.setLoc(member.kernel.region->getLoc());
    b.setInsertionPoint(member.kernel.afterLoops);
    SmallVector<Value> operands(member.operands.getArrayRef());
    for (size_t place : passed)
      operands.push_back(arith::ConstantOp::create(b, member.numbers[place]));
    if (scratch)
      operands.push_back(
          memref::AllocOp::create(b, scratch, b.getI64IntegerAttr(kCacheLine)));
    func::CallOp::create(b, function, operands);
  }
}

void KernelSharing::finish() {
  SymbolTableCollection tables;
  for (const std::vector<Member> &members : llvm::reverse(groups))
    if (members.size() > 1)
      share(members, tables);
}
