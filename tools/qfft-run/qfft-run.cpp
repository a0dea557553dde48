//===- qfft-run.cpp - Compile a module and run it on files ----------------===//

#include "Driver.h"
#include "Files.h"
#include "Main.h"
#include "Streaming.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

/// Finds the function to run, and makes the others private so that they are not
/// compiled.
static Expected<func::FuncOp> chooseEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [](auto f) { return f.isPublic(); });
  if (functions.empty())
    return createStringError("the module has no public function");
  SmallVector<StringRef> names =
      llvm::map_to_vector(functions, [](auto f) { return f.getName(); });
  StringRef wanted = !name.empty()       ? name
                     : names.size() == 1 ? names[0]
                                         : "main";
  size_t position = llvm::find(names, wanted) - names.begin();
  if (position == names.size())
    return createStringError(
        (name.empty() ? Twine("choose a function with --entry")
                      : "there is no public function '" + name + "'") +
        "; the module has " + llvm::join(names, ", "));
  for (func::FuncOp function : functions)
    if (function != functions[position])
      function.setPrivate();
  return functions[position];
}

static Expected<Array> readInput(StringRef path, Type type, int &sampleRate) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  StringRef contents = (*file)->getBuffer();
  Type element = getElementTypeOrSelf(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (contents.starts_with("\x93NUMPY") || path.ends_with(".npy") || !tensor ||
      !isNumber(element))
    return parseNpy(contents, element);
  return readAudio(path, contents, element, tensor.getRank(), sampleRate);
}

/// Compiled code only says that sizes are invalid. With the sizes written into
/// the IR, the verifiers say which rule they break, and where.
static void explainSizes(func::FuncOp function, ArrayRef<Array> arguments) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getBody());
  for (auto [argument, array] : llvm::zip(function.getArguments(), arguments)) {
    if (auto type = dyn_cast<RankedTensorType>(argument.getType())) {
      argument.setType(type.clone(array.getShape()));
    } else if (argument.getType().isIndex()) {
      int64_t size = 0;
      std::memcpy(&size, array.getBytes().data(), sizeof(size));
      argument.replaceAllUsesWith(Index(size).materialize(b));
    }
  }
  function.walk([](InferShapedTypeOpInterface op) {
    return WalkResult(isQFFTOp(op) ? inferResultTypes(op) : success());
  });
}

static Error writeResults(ArrayRef<Array> results, ArrayRef<std::string> paths,
                          int sampleRate) {
  std::vector<OutputFile> files;
  for (auto [result, path] : llvm::zip(results, paths)) {
    Expected<std::string> contents = isAudioPath(path)
                                         ? printAudio(result, path, sampleRate)
                                         : printNpy(result);
    if (!contents)
      return createFileError(path, contents.takeError());
    files.push_back({path, std::move(*contents)});
  }
  return writeFiles(files);
}

static std::string formatSeconds(double seconds) {
  for (auto [unit, name] : {std::pair{1.0, "s"}, {1e-3, "ms"}, {1e-6, "us"}})
    if (seconds >= unit)
      return formatv("{0:f2} {1}", seconds / unit, name);
  return formatv("{0:f1} ns", seconds * 1e9);
}

LogicalResult qfft::runMain(int argc, char **argv) {
  Driver driver;
  cl::cat category(driver.category);
  cl::opt<std::string> entry(
      "entry", cl::desc("The function to run (default: the only one, or main)"),
      cl::value_desc("name"), category);
  cl::list<std::string> inputs(
      "input", cl::desc("A .npy or audio file; one for each argument"),
      cl::value_desc("file"), category);
  cl::list<std::string> outputs(
      "output",
      cl::desc("A .npy, .wav, .flac or .aiff file; one for each result"),
      cl::value_desc("file"), category);
  cl::opt<int> outputRate(
      "sample-rate",
      cl::desc("Of audio outputs (default: the last audio input's, or 16000)"),
      category);
  cl::list<std::string> libraries(
      "shared-libs", cl::CommaSeparated,
      cl::desc("Libraries that define the C functions that the program calls"),
      cl::value_desc("file"), category);
  cl::opt<bool> benchmark("benchmark",
                          cl::desc("Print the compile time and the run time"),
                          category);
  cl::opt<unsigned> chunk(
      "chunk", cl::desc("With --stream, the steps of input for each call"),
      cl::value_desc("steps"), category);
  if (failed(driver.start(argc, argv, "Runs a function of a qfft module\n")))
    return failure();

  for (const std::string &library : libraries)
    if (std::string problem; llvm::sys::DynamicLibrary::LoadLibraryPermanently(
            library.c_str(), &problem))
      return report(problem);

  Expected<func::FuncOp> function = chooseEntry(*driver.module, entry);
  if (!function)
    return report(function.takeError());
  FunctionType type = function->getFunctionType();
  if (inputs.size() != type.getNumInputs())
    return report(formatv("@{0} needs {1} --input, but got {2}",
                          function->getName(), type.getNumInputs(),
                          inputs.size()));
  if (outputs.size() != type.getNumResults() && !(benchmark && outputs.empty()))
    return report(formatv("@{0} needs {1} --output, but got {2}",
                          function->getName(), type.getNumResults(),
                          outputs.size()));

  std::vector<std::string> sources = inputs;
  sources.push_back(driver.getInputPath());
  if (Error error = checkOutputs(sources, outputs))
    return report(std::move(error));
  if (outputRate.getNumOccurrences() > 0 && outputRate < 1)
    return report("--sample-rate must be at least 1");

  if (chunk.getNumOccurrences() > 0 && (chunk == 0 || !driver.streams()))
    return report("--chunk needs --stream, and must be at least 1");

  SmallVector<int64_t> axes(inputs.size(), -1);
  if (driver.streams()) {
    std::string name = function->getName().str();
    if (failed(driver.deriveStreams(*driver.module)))
      return failure();
    axes = StreamDescription::get(
               driver.module->lookupSymbol(name + kStepSuffix.str()))
               ->argumentAxes;
  }
  int sampleRate = kDefaultSampleRate;
  std::vector<Array> arguments;
  for (auto [path, argument, axis] :
       llvm::zip_equal(inputs, type.getInputs(), axes)) {
    if (axis >= 0) {
      arguments.emplace_back();
      continue;
    }
    Expected<Array> array = readInput(path, argument, sampleRate);
    if (Error error =
            array ? checkArgument(argument, *array) : array.takeError())
      return report(createFileError(path, std::move(error)));
    arguments.push_back(std::move(*array));
  }

  auto start = std::chrono::steady_clock::now();
  FailureOr<Jit> jit = Jit::compile(*driver.module, driver.options);
  std::chrono::duration<double> compileTime =
      std::chrono::steady_clock::now() - start;
  if (failed(jit))
    return failure();
  auto printTimes = [&](double seconds) {
    llvm::outs() << "compile time: " << formatSeconds(compileTime.count())
                 << "\nrun time: " << formatSeconds(seconds) << "\n";
  };
  if (driver.streams()) {
    Expected<double> seconds = runStream(
        *jit, {inputs, outputs, std::move(arguments), chunk, outputRate});
    if (seconds && benchmark)
      printTimes(*seconds);
    return report(seconds.takeError());
  }
  Expected<Call> call = jit->prepare(jit->getSignatures().front(), arguments);
  if (!call) {
    explainSizes(*function, arguments);
    return report(call.takeError());
  }
  if (failed(report(call->run())))
    return failure();
  if (benchmark)
    printTimes(call->measure(0.25));
  return report(
      writeResults(call->getResults(), outputs,
                   outputRate.getNumOccurrences() ? outputRate : sampleRate));
}
