//===- Jit.cpp - Compiled code in this process ----------------------------===//

#include "qfft/Execution/Jit.h"

#include "PerfMap.h"
#include "Toolchain.h"
#include "Wrappers.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <dlfcn.h>

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::sys::DynamicLibrary;

Expected<Array> Array::create(Type element, ArrayRef<int64_t> shape) {
  Array array;
  array.element = element;
  array.shape.assign(shape.begin(), shape.end());
  array.byteCount = byteSize(element);
  for (int64_t size : shape)
    array.byteCount = llvm::SaturatingMultiply<size_t>(array.byteCount, size);
  if (isNibble(element))
    array.byteCount -= array.byteCount / 2;
  size_t padded =
      llvm::SaturatingAdd<size_t>(array.byteCount, kWorkspaceAlignment);
  array.memory.reset(std::calloc(padded, 1), std::free);
  void *start = array.memory.get();
  if (!start)
    return createStringError(
        formatv("cannot allocate {0} bytes", array.byteCount));
  array.start = static_cast<char *>(
      std::align(kWorkspaceAlignment, array.byteCount, start, padded));
  return array;
}

Error Call::run() const {
  auto status = static_cast<Status>(function(addresses.data()));
  if (status == Status::Ok)
    return Error::success();
  if (status == Status::CheckFailed)
    return createStringError(
        "a cf.assert failed, or a slice lay outside its tensor");
  // `prepare` has ruled out the other errors.
  return createStringError("this CPU lacks instructions that the code needs");
}

double Call::measure(double budget) const {
  using Clock = std::chrono::steady_clock;
  auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  // Rounds must be long beside the clock's resolution.
  constexpr double kLeastRound = 2e-4;
  constexpr int kLeastRounds = 3;
  double best = HUGE_VAL;
  int64_t repeats = 1;
  Clock::time_point start = Clock::now();
  for (int rounds = 0; rounds < kLeastRounds || since(start) < budget;) {
    Clock::time_point roundStart = Clock::now();
    for (int64_t i = 0; i < repeats; ++i)
      function(addresses.data());
    double elapsed = since(roundStart);
    if (elapsed < kLeastRound) {
      repeats *= 2;
      continue;
    }
    best = std::min(best, elapsed / repeats);
    ++rounds;
  }
  return best;
}

Jit::Jit() = default;
Jit::Jit(Jit &&) noexcept = default;
Jit &Jit::operator=(Jit &&) noexcept = default;
Jit::~Jit() = default;

/// With a prefix, a function may be named after one of the C library.
static constexpr StringLiteral kPrefix = "qfft.jit.";

/// Two copies of libomp refuse to share a process, and a public one would take
/// the calls of a framework that has another.
static Expected<DynamicLibrary> loadOpenMP() {
  void *library = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    library = dlopen(getOpenMPLibrary().c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!library)
    return createStringError(Twine("threads need libomp: ") + dlerror());
  return DynamicLibrary(library);
}

static Error checkImports(const llvm::object::ObjectFile &object,
                          DynamicLibrary openMP) {
  DynamicLibrary::LoadLibraryPermanently(nullptr);
  for (const llvm::object::SymbolRef &symbol : object.symbols()) {
    std::string name =
        llvm::expectedToOptional(symbol.getName()).value_or("").str();
    uint32_t flags = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    if ((flags & llvm::object::SymbolRef::SF_Undefined) && !name.empty() &&
        name != "_GLOBAL_OFFSET_TABLE_" &&
        !openMP.getAddressOfSymbol(name.c_str()) &&
        !DynamicLibrary::SearchForAddressOfSymbol(name))
      return createStringError(
          "@" + name +
          " has no body, and no library in this process defines it");
  }
  return Error::success();
}

Expected<Jit> Jit::load(StringRef image) {
  initializeBackends();
  Jit jit;
  if (Error error = llvm::orc::LLJITBuilder().create().moveInto(jit.engine))
    return error;
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(image);
  auto object = llvm::object::ObjectFile::createObjectFile(*buffer);
  if (!object)
    return object.takeError();
  if ((*object)->getArch() != jit.engine->getTargetTriple().getArch())
    return createStringError("this machine cannot run code for " +
                             (*object)->makeTriple().getArchName());
  std::string entry;
  DynamicLibrary openMP;
  for (const llvm::object::SymbolRef &symbol : (*object)->symbols()) {
    StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("");
    if (name.starts_with(kPrefix) && name.ends_with(kPackedSuffix))
      entry = name;
    if (name == "__kmpc_fork_call")
      if (Error error = loadOpenMP().moveInto(openMP))
        return error;
  }
  if (openMP.isValid())
    jit.engine->getMainJITDylib().addGenerator(
        std::make_unique<llvm::orc::DynamicLibrarySearchGenerator>(openMP,
                                                                   '\0'));
  // A host, such as Python, may have loaded libm privately or not at all.
  DynamicLibrary::LoadLibraryPermanently("libm.so.6");
  if (Error error = checkImports(**object, openMP))
    return error;
  if (Error error = jit.engine->addObjectFile(
          llvm::MemoryBuffer::getMemBufferCopy(image)))
    return error;
  // The first look-up links the object.
  auto linked = jit.engine->lookup(entry);
  if (!linked)
    return linked.takeError();
  nameCodeForPerf(**object, entry, linked->getValue(), kPrefix);
  return jit;
}

void *Jit::lookUp(StringRef name) const {
  auto address =
      llvm::expectedToOptional(engine->lookup((kPrefix + name).str()));
  return address ? address->toPtr<void *>() : nullptr;
}

Jit::PackedFunction Jit::lookUpPacked(const Twine &name) const {
  return reinterpret_cast<PackedFunction>(lookUp((name + kPackedSuffix).str()));
}

static FailureOr<std::string> compileImage(ModuleOp module,
                                           const CompileOptions &options,
                                           std::vector<Signature> &signatures) {
  FailureOr<Program> program = Program::compile(module, options, kPrefix);
  if (failed(program))
    return failure();
  signatures = program->getSignatures();
  return program->emit(Program::Format::PackedObject);
}

FailureOr<std::string> Jit::makeImage(ModuleOp module,
                                      const CompileOptions &options) {
  std::vector<Signature> unused;
  return compileImage(module, options, unused);
}

FailureOr<Jit> Jit::compile(ModuleOp module, const CompileOptions &options) {
  std::vector<Signature> signatures;
  FailureOr<std::string> image = compileImage(module, options, signatures);
  if (failed(image))
    return failure();
  Expected<Jit> jit = load(*image);
  if (!jit)
    return emitError(module.getLoc(), toString(jit.takeError()));
  jit->signatures = std::move(signatures);
  return std::move(*jit);
}

static ArrayRef<int64_t> getSizes(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

/// An `index` is an `i64` in memory.
static Type getStoredElement(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? IntegerType::get(type.getContext(), 64) : element;
}

static Type describe(const Array &array) {
  return RankedTensorType::get(array.getShape(), array.getElementType());
}

Error qfft::checkArgument(Type type, const Array &array) {
  if (array.getElementType() == getStoredElement(type) &&
      succeeded(verifyCompatibleShape(getSizes(type), array.getShape())))
    return Error::success();
  return createStringError(
      formatv("expected {0}, but found {1}", type, describe(array)));
}

Expected<Call> Jit::prepare(const Signature &signature,
                            std::vector<Array> arguments) const {
  auto findPacked = [&](StringRef suffix) {
    return lookUpPacked(signature.name + suffix);
  };
  if (arguments.size() != signature.type.getNumInputs())
    return createStringError(
        formatv("@{0} takes {1} inputs, but got {2}", signature.name,
                signature.type.getNumInputs(), arguments.size()));
  Call call;
  call.function = findPacked("");
  if (!call.function)
    return createStringError("the code has no function @" + signature.name);
  call.arguments = std::move(arguments);
  std::vector<void *> integers;
  for (auto [i, type, array] :
       llvm::enumerate(signature.type.getInputs(), call.arguments)) {
    if (Error error = checkArgument(type, array))
      return createStringError(formatv("input {0} of @{1}: {2}", i,
                                       signature.name,
                                       toString(std::move(error))));
    for (auto [written, size] : llvm::zip(getSizes(type), array.getShape()))
      if (ShapedType::isDynamic(written))
        call.dynamicSizes.push_back(size);
    call.addresses.push_back(array.getBytes().data());
    if (type.isIntOrIndex())
      integers.push_back(array.getBytes().data());
  }

  std::vector<void *> query;
  llvm::append_range(query, llvm::make_pointer_range(call.dynamicSizes));
  llvm::append_range(query, integers);
  int64_t workspaceBytes = findPacked(kWorkspaceSizeSuffix)(query.data());
  if (workspaceBytes < 0) {
    SmallVector<Type> types = llvm::map_to_vector(call.arguments, describe);
    return createStringError(
        formatv("inputs of ({0:$[, ]}) break a size constraint of @{1}",
                llvm::iterator_range(types), signature.name));
  }
  size_t sizeCount = 0;
  for (Type type : signature.type.getResults())
    sizeCount += getSizes(type).size();
  std::vector<int64_t> sizes(sizeCount);
  query.push_back(sizes.data());
  findPacked(kResultShapesSuffix)(query.data());

  ArrayRef<int64_t> remaining = sizes;
  for (Type type : signature.type.getResults()) {
    size_t rank = getSizes(type).size();
    if (Error error =
            Array::create(getStoredElement(type), remaining.take_front(rank))
                .moveInto(call.results.emplace_back()))
      return error;
    remaining = remaining.drop_front(rank);
    call.addresses.push_back(call.results.back().getBytes().data());
  }
  if (Error error =
          Array::create(IntegerType::get(signature.type.getContext(), 8),
                        workspaceBytes)
              .moveInto(call.workspace))
    return error;
  llvm::append_range(call.addresses,
                     llvm::make_pointer_range(call.dynamicSizes));
  call.addresses.push_back(call.workspace.getBytes().data());
  return call;
}
