//===- Kernel.cpp - Call compiled code on NumPy and DLPack arrays ---------===//

#include "Native.h"
#include "Workspaces.h"
#include "llvm/ADT/SmallVector.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <atomic>
#include <memory>

namespace nb = nanobind;
using namespace qfft::python;
using llvm::SmallVector;

static nb::object checked(PyObject *object) {
  if (!object)
    throw nb::python_error();
  return nb::steal(object);
}

static PyArrayObject *asArray(nb::handle array) {
  return reinterpret_cast<PyArrayObject *>(array.ptr());
}

static std::string describe(nb::handle array) {
  return nb::cast<std::string>(
      nb::str("{} of shape {}")
          .format(array.attr("dtype"), array.attr("shape")));
}

static int getTypeNumber(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  static constexpr std::tuple<Code, int, int> kTypes[] = {
      {Code::Bool, 8, NPY_BOOL},           {Code::Int, 8, NPY_INT8},
      {Code::Int, 16, NPY_INT16},          {Code::Int, 32, NPY_INT32},
      {Code::Int, 64, NPY_INT64},          {Code::UInt, 8, NPY_UINT8},
      {Code::UInt, 16, NPY_UINT16},        {Code::UInt, 32, NPY_UINT32},
      {Code::UInt, 64, NPY_UINT64},        {Code::Bfloat, 16, NPY_UINT16},
      {Code::Float, 16, NPY_FLOAT16},      {Code::Float, 32, NPY_FLOAT32},
      {Code::Float, 64, NPY_FLOAT64},      {Code::Complex, 64, NPY_COMPLEX64},
      {Code::Complex, 128, NPY_COMPLEX128}};
  for (auto [code, bits, number] : kTypes)
    if (type.code == static_cast<uint8_t>(code) && type.bits == bits &&
        type.lanes == 1)
      return number;
  throw nb::type_error("qfft has no type for this DLPack array's elements");
}

/// torch may hold a conjugate or a negation as a flag, which DLPack would drop.
static nb::object exportDLPack(nb::handle source) {
  nb::object array = nb::borrow(source);
  if (PyCapsule_CheckExact(source.ptr()))
    return array;
  for (const char *resolve : {"resolve_conj", "resolve_neg"})
    if (nb::hasattr(array, resolve))
      array = array.attr(resolve)();
  // Left to nanobind, a refusal to export would be ignored.
  return array.attr("__dlpack__")();
}

/// A NumPy view of another library's array, with bf16 as its bits.
static nb::object viewDLPack(nb::handle source, bool isBf16) {
  using Foreign = nb::ndarray<nb::ro, nb::device::cpu>;
  auto foreign = std::make_unique<Foreign>();
  if (!nb::try_cast(exportDLPack(source), *foreign, /*convert=*/false))
    throw nb::type_error("expected an array in the CPU's memory");
  if (!foreign->data() && foreign->size() > 0)
    throw nb::type_error("found an array that has no memory");
  if (!isBf16 && foreign->dtype().code ==
                     static_cast<uint8_t>(nb::dlpack::dtype_code::Bfloat))
    throw nb::type_error("found bfloat16, which this argument does not hold");
  SmallVector<npy_intp, 8> shape, strides;
  for (size_t axis = 0; axis < foreign->ndim(); ++axis) {
    shape.push_back(foreign->shape(axis));
    strides.push_back(foreign->stride(axis) * foreign->itemsize());
  }
  nb::object view =
      checked(PyArray_New(&PyArray_Type, shape.size(), shape.data(),
                          getTypeNumber(foreign->dtype()), strides.data(),
                          const_cast<void *>(foreign->data()), 0, 0, nullptr));
  nb::capsule owner(foreign.release(), [](void *held) noexcept {
    delete static_cast<Foreign *>(held);
  });
  PyArray_SetBaseObject(asArray(view), owner.release().ptr());
  return view;
}

static void *pack(PyArrayObject *nibbles, std::vector<char> &bytes) {
  size_t count = PyArray_SIZE(nibbles);
  const char *elements = PyArray_BYTES(nibbles);
  bytes.resize((count + 1) / 2);
  for (size_t i = 0; i < count; ++i)
    bytes[i / 2] =
        static_cast<char>(bytes[i / 2] | (elements[i] & 0xf) << (i % 2 * 4));
  return bytes.data();
}

/// Spreads the packed bytes at the start of `nibbles` over all of it.
static void unpack(PyArrayObject *nibbles) {
  char *bytes = PyArray_BYTES(nibbles);
  for (size_t i = PyArray_SIZE(nibbles); i-- > 0;)
    bytes[i] = static_cast<char>((bytes[i / 2] >> (i % 2 * 4)) & 0xf);
}

namespace {

/// An argument or a result.
struct Slot {
  /// Its MLIR type, its dtype, and its shape with -1 for `?`.
  using Description = std::tuple<std::string, nb::object, std::vector<int64_t>>;

  Slot(const Description &description) {
    std::tie(type, dtype, shape) = description;
    if (!PyArray_DescrCheck(dtype.ptr()))
      throw nb::type_error("expected a dtype");
    char kind = getDescr()->kind;
    isSize = type.find('<') == std::string::npos && kind != 'f';
    auto has = [&](const char *text) {
      return type.find(text) != std::string::npos;
    };
    isHalfComplex = has("complex<f16>") || has("complex<bf16>");
    isBf16 = has("bf16") && !isHalfComplex;
    isNibble = has("i4>");
  }

  PyArray_Descr *getDescr() const {
    return reinterpret_cast<PyArray_Descr *>(dtype.ptr());
  }
  /// For NumPy's functions that steal a reference.
  PyArray_Descr *newDescr() const {
    dtype.inc_ref();
    return getDescr();
  }

  /// `value` as a NumPy array, without a copy; null if it is none.
  nb::object view(nb::handle value) const {
    if (isHalfComplex || getDescr()->type_num >= NPY_USERDEF)
      return nb::module_::import_("qfft._narrow").attr("adopt")(value, type);
    if (PyArray_Check(value.ptr())) {
      bool isMlDtypes = isBf16 && PyArray_TYPE(asArray(value)) >= NPY_USERDEF &&
                        PyArray_ITEMSIZE(asArray(value)) == 2;
      return isMlDtypes ? value.attr("view")(dtype) : nb::borrow(value);
    }
    if (PyArray_IsAnyScalar(value.ptr())) {
      if (!shape.empty() || isBf16 || !PyNumber_Check(value.ptr()))
        return {};
      // An integer takes neither a fraction nor what would wrap.
      nb::object number = PyDataType_ISINTEGER(getDescr())
                              ? checked(PyNumber_Index(value.ptr()))
                              : nb::borrow(value);
      return checked(PyArray_FromAny(number.ptr(), newDescr(), 0, 0,
                                     NPY_ARRAY_FORCECAST, nullptr));
    }
    if (PyCapsule_CheckExact(value.ptr()) || nb::hasattr(value, "__dlpack__"))
      return viewDLPack(value, isBf16);
    return {};
  }

  bool hasShapeOf(PyArrayObject *array) const {
    return std::equal(shape.begin(), shape.end(), PyArray_DIMS(array),
                      PyArray_DIMS(array) + PyArray_NDIM(array),
                      [](int64_t written, npy_intp size) {
                        return written < 0 || written == size;
                      });
  }

  nb::object allocate(npy_intp *sizes) const {
    npy_intp bytes = PyDataType_ELSIZE(getDescr()) *
                         PyArray_MultiplyList(sizes, shape.size()) +
                     kAlignment;
    nb::object memory = checked(PyArray_SimpleNew(1, &bytes, NPY_UINT8));
    nb::object array = checked(PyArray_NewFromDescr(
        &PyArray_Type, newDescr(), shape.size(), sizes, nullptr,
        align(PyArray_DATA(asArray(memory))), NPY_ARRAY_CARRAY, nullptr));
    PyArray_SetBaseObject(asArray(array), memory.release().ptr());
    return array;
  }

  std::string type;
  nb::object dtype;
  std::vector<int64_t> shape;
  /// Whether the queries of the C ABI take it too.
  bool isSize;
  bool isBf16, isHalfComplex;
  /// NumPy gives each 4-bit element a byte, and the C ABI half of one.
  bool isNibble;
};

class Kernel {
public:
  Kernel(const nb::bytes &image, const std::string &name,
         const std::vector<Slot::Description> &arguments,
         const std::vector<Slot::Description> &results,
         const std::string &againName)
      : name(name), arguments(arguments.begin(), arguments.end()),
        results(results.begin(), results.end()) {
    std::string problem;
    jit = mlirQFFTJitLoad({image.c_str(), image.size()}, append, &problem);
    if (mlirQFFTJitIsNull(jit))
      throw CompileError(problem);
    function = mlirQFFTJitLookupPacked(jit, toRef(name));
    workspaceSize =
        mlirQFFTJitLookupPacked(jit, toRef(name + "_workspace_size"));
    resultShapes = mlirQFFTJitLookupPacked(jit, toRef(name + "_result_shapes"));
    again = againName.empty() ? nullptr
                              : mlirQFFTJitLookupPacked(jit, toRef(againName));
    for (const Slot &result : this->results)
      resultRanks += result.shape.size();
    if (function && workspaceSize && resultShapes)
      return;
    mlirQFFTJitDestroy(jit);
    throw CompileError("the code has no function @" + name);
  }
  Kernel(const Kernel &) = delete;
  ~Kernel() { mlirQFFTJitDestroy(jit); }

  nb::object call(const nb::args &values) const {
    if (values.size() != arguments.size())
      throw nb::type_error(
          ("@" + name + " takes " + std::to_string(arguments.size()) +
           " arguments, but got " + std::to_string(values.size()))
              .c_str());
    SmallVector<nb::object, 8> inputs, outputs;
    SmallVector<std::vector<char>, 0> packed;
    SmallVector<void *, 16> addresses, query, integers;
    // Copied, since another thread may reshape an array during the call.
    SmallVector<int64_t, 8> dynamicSizes;
    for (const Slot &slot : arguments) {
      inputs.push_back(takeInput(inputs.size(), values[inputs.size()]));
      PyArrayObject *array = asArray(inputs.back());
      addresses.push_back(slot.isNibble ? pack(array, packed.emplace_back())
                                        : PyArray_DATA(array));
      if (slot.isSize)
        integers.push_back(addresses.back());
      for (size_t axis = 0; axis < slot.shape.size(); ++axis)
        if (slot.shape[axis] < 0)
          dynamicSizes.push_back(PyArray_DIM(array, axis));
    }
    for (int64_t &size : dynamicSizes)
      query.push_back(&size);
    query.append(integers);
    int64_t workspaceBytes = workspaceSize(query.data());
    if (workspaceBytes < 0)
      refuseSizes(inputs);

    SmallVector<npy_intp, 16> sizes(resultRanks);
    query.push_back(sizes.data());
    resultShapes(query.data());
    npy_intp *next = sizes.data();
    for (const Slot &slot : results) {
      outputs.push_back(slot.allocate(next));
      addresses.push_back(PyArray_DATA(asArray(outputs.back())));
      next += slot.shape.size();
    }
    addresses.append(query.begin(), query.begin() + dynamicSizes.size());
    Workspace workspace(workspaceBytes, describeTables(dynamicSizes, inputs));
    addresses.push_back(workspace.getMemory());

    constexpr int64_t kCheckFailed = 4;
    int64_t status =
        runUnlocked(workspace.hasTables() ? again : function, addresses.data());
    if (status == kCheckFailed)
      throw std::invalid_argument("a cf.assert failed in @" + name +
                                  ", or a slice lay outside its tensor");
    if (status != 0)
      throw std::runtime_error("this CPU lacks instructions that @" + name +
                               " needs");
    workspace.keepTables();
    for (size_t i = 0; i < results.size(); ++i)
      if (results[i].isNibble)
        unpack(asArray(outputs[i]));
    if (outputs.size() == 1)
      return outputs.front();
    nb::list all;
    for (const nb::object &output : outputs)
      all.append(output);
    return nb::tuple(all);
  }

  std::string repr() const {
    auto list = [](const std::vector<Slot> &slots) {
      std::string text;
      for (const Slot &slot : slots)
        text += (text.empty() ? "" : ", ") + slot.type;
      return "(" + text + ")";
    };
    return "<qfft.Kernel @" + name + list(arguments) + " -> " + list(results) +
           ">";
  }

private:
  static int64_t runUnlocked(MlirQFFTPackedFunction entry,
                             void *const *addresses) {
    nb::gil_scoped_release unlocked;
    return entry(addresses);
  }

  /// All that the tables of a call depend on; empty if it has none.
  Workspace::Key
  describeTables(const SmallVector<int64_t, 8> &dynamicSizes,
                 const SmallVector<nb::object, 8> &inputs) const {
    if (!again)
      return {};
    Workspace::Key key = {identity};
    key.append(dynamicSizes);
    for (size_t i = 0; i < inputs.size(); ++i)
      if (arguments[i].isSize)
        std::memcpy(&key.emplace_back(0), PyArray_DATA(asArray(inputs[i])),
                    PyArray_ITEMSIZE(asArray(inputs[i])));
    return key;
  }

  nb::object takeInput(size_t position, nb::handle value) const {
    const Slot &slot = arguments[position];
    auto complain = [&](const std::string &found) {
      return "argument " + std::to_string(position) + " of @" + name +
             ": expected " + slot.type + ", but found " + found;
    };
    nb::object view = slot.view(value);
    if (!view.is_valid() || view.is_none())
      throw nb::type_error(complain(nb::inst_name(value).c_str()).c_str());
    PyArrayObject *array = asArray(view);
    if (!PyArray_EquivTypenums(PyArray_TYPE(array), slot.getDescr()->type_num))
      throw nb::type_error(complain(describe(view)).c_str());
    if (!slot.hasShapeOf(array))
      throw nb::value_error(complain(describe(view)).c_str());
    // NumPy aligns a complex number only to its parts, as the C ABI allows.
    if (PyArray_ISCARRAY_RO(array))
      return view;
    return checked(
        PyArray_FromArray(array, slot.newDescr(), NPY_ARRAY_IN_ARRAY));
  }

  [[noreturn]] void
  refuseSizes(const SmallVector<nb::object, 8> &inputs) const {
    std::string found;
    for (size_t i = 0; i < inputs.size(); ++i)
      found += (i ? ", " : "") +
               nb::cast<std::string>(nb::str(
                   arguments[i].isSize ? inputs[i]
                                       : nb::object(inputs[i].attr("shape"))));
    throw SizeError("the sizes " + found + " break a constraint of @" + name);
  }

  std::string name;
  std::vector<Slot> arguments, results;
  size_t resultRanks = 0;
  MlirQFFTJit jit;
  MlirQFFTPackedFunction function, again, workspaceSize, resultShapes;
  /// Unlike its address, no later kernel has the same.
  int64_t identity = ++count;
  static inline std::atomic<int64_t> count;
};

} // namespace

void qfft::python::bindKernel(nb::module_ &module) {
  if (PyArray_ImportNumPyAPI() < 0)
    throw nb::python_error();
  using Descriptions = const std::vector<Slot::Description> &;
  nb::class_<Kernel>(module, "Kernel",
                     "A compiled function; `qfft.compile` makes one.")
      .def(nb::init<const nb::bytes &, const std::string &, Descriptions,
                    Descriptions, const std::string &>(),
           nb::arg("image"), nb::arg("name"), nb::arg("arguments"),
           nb::arg("results"), nb::arg("again") = "")
      .def("__call__", &Kernel::call)
      .def("__repr__", &Kernel::repr)
      .attr("__module__") = "qfft";
}
