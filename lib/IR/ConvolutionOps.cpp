//===- ConvolutionOps.cpp - Rules of the convolution and layout ops -------===//

#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

Shape qfft::getLogicalShape(const Layout &layout, ArrayRef<Index> shape,
                            StringRef axes) {
  Shape sizes;
  for (char axis : axes)
    sizes.push_back(shape[layout.findOuter(axis)] * layout.getBlocking(axis));
  return sizes;
}

Shape qfft::getPhysicalShape(const Layout &layout, ArrayRef<Index> sizes,
                             StringRef axes) {
  Shape shape;
  for (const Layout::Dim &dim : layout.getDims())
    shape.push_back(dim.block ? dim.block
                              : sizes[axes.find(dim.axis)] / dim.step);
  return shape;
}

Shape qfft::getPhysicalPosition(const Layout &layout, ArrayRef<Index> position,
                                StringRef axes) {
  Shape physical;
  for (const Layout::Dim &dim : layout.getDims()) {
    Index steps = position[axes.find(dim.axis)] / dim.step;
    physical.push_back(dim.block ? steps % dim.block : steps);
  }
  return physical;
}

Shape qfft::getLogicalPosition(const Layout &layout, ArrayRef<Index> position,
                               StringRef axes) {
  Shape logical(axes.size());
  for (auto [dim, steps] : llvm::zip_equal(layout.getDims(), position)) {
    Index &along = logical[axes.find(dim.axis)];
    along = along + steps * dim.step;
  }
  return logical;
}

static bool requireLayout(Rules &rules, Value tensor, const Layout &layout,
                          StringRef label, StringRef name) {
  Shape shape = rules.shapeOf(tensor);
  Condition fits = rankOf(tensor) == layout.getRank();
  for (auto [size, dim] : llvm::zip(shape, layout.getDims()))
    if (dim.block)
      fits = fits && size == dim.block;
  return rules.require(fits, label, name, " must have the rank and blocks of ",
                       layout.str(), ", but is ", tensor.getType());
}

static Shape requireBlocksDivide(Rules &rules, const Layout &layout,
                                 ArrayRef<Index> sizes, StringRef axes,
                                 StringRef label) {
  for (auto [axis, size] : llvm::zip_equal(axes, sizes))
    rules.require(size % layout.getBlocking(axis) == 0, label, "the blocks of ",
                  layout.str(), " must divide the axis ", StringRef(&axis, 1),
                  ", but its size is ", size);
  return getPhysicalShape(layout, sizes, axes);
}

static void requirePair(Rules &rules, std::optional<ArrayRef<int64_t>> list,
                        int64_t least, StringRef label, StringRef name) {
  if (!list)
    return;
  rules.require(list->size() == 2, label, name,
                " must have two entries, but has ", list->size());
  for (int64_t entry : *list)
    rules.requireSize(entry, least, label, name);
}

template <typename Adaptor>
static bool requireAttributes(Rules &rules, Adaptor op) {
  requirePair(rules, op.getStrides(), 1, "C2", "strides");
  requirePair(rules, op.getDilation(), 1, "C2", "dilation");
  if (std::optional<ArrayRef<int64_t>> padding = op.getPadding()) {
    rules.require(llvm::is_contained({1U, 2U, 4U}, padding->size()), "C3",
                  "padding must have one, two or four entries, but has ",
                  padding->size());
    for (int64_t entry : *padding)
      rules.requireSize(entry, -kMaxSize, "C3", "padding");
  }
  requirePair(rules, op.getOutputPadding(), 0, "C4", "output_padding");
  requirePair(rules, op.getKernelSize(), 1, "C9", "kernel_size");
  auto requireAxes = [&](LayoutAttr attr, StringRef axes, StringRef name) {
    if (attr)
      rules.require(attr.getLayout().hasAxes(axes), "C5", name,
                    " must have the axes ", axes, ", but is ", attr.getText());
  };
  requireAxes(op.getDataLayoutAttr(), "NCHW", "data_layout");
  requireAxes(op.getKernelLayoutAttr(), "IOHW", "kernel_layout");
  requireAxes(op.getOutLayoutAttr(), "NCHW", "out_layout");
  return rules.requireSize(op.getGroups(), 1, "C7", "groups");
}

/// Sets `channels` to the number of output channels.
template <typename Adaptor>
static Shapes applyConvolutionRules(Rules &rules, Adaptor op, Type biasType,
                                    Index &channels) {
  if (!requireAttributes(rules, op))
    return {};
  ConvolutionGeometry geometry = getConvolutionGeometry(op);
  requireLayout(rules, op.getData(), geometry.data, "C6", "data");
  if (!requireLayout(rules, op.getWeight(), geometry.kernel, "C6", "weight"))
    return {};
  Shape data =
      getLogicalShape(geometry.data, rules.shapeOf(op.getData()), "NCHW");
  Shape weight =
      getLogicalShape(geometry.kernel, rules.shapeOf(op.getWeight()), "IOHW");
  for (const Index &inputs : {data[1], weight[0]})
    rules.require(inputs % geometry.groups == 0, "C7",
                  "groups must divide the ", inputs, " input channels, but is ",
                  geometry.groups);
  rules.require(weight[0] == data[1], "C8", "weight must have the data's ",
                data[1], " input channels, but has ", weight[0]);
  channels = weight[1] * geometry.groups;
  if (std::optional<int64_t> written = op.getChannels())
    rules.require(channels == *written, "C9", "channels must be the weight's ",
                  channels, ", but is ", *written);

  Shape result = {data[0], channels};
  for (auto [i, axis] : llvm::enumerate(geometry.axes)) {
    StringRef name = i == 0 ? "height" : "width";
    const Index &kernel = weight[2 + i];
    if (auto written = op.getKernelSize())
      rules.require(kernel == (*written)[i], "C9", "kernel_size must have the ",
                    "weight's ", name, " of ", kernel, ", but has ",
                    (*written)[i]);
    result.push_back(axis.getOutputSize(data[2 + i], kernel));
    for (const auto &[size, owner] :
         {std::pair{data[2 + i], "data"}, std::pair{kernel, "weight"},
          std::pair{result.back(), "result"}})
      rules.require(size >= 1, "C10", "the ", owner, "'s ", name,
                    " must be at least 1, but is ", size);
  }

  rules.require(op.getOptionalBias().size() <= 1, "C11",
                "takes at most one bias, but has ",
                op.getOptionalBias().size());
  for (Value bias : op.getOptionalBias()) {
    rules.requireElement(bias, biasType, "C1", "bias");
    Shape sizes = rules.shapeOf(bias);
    rules.require(sizes.size() == 1 ? sizes[0] == channels : Condition(false),
                  "C11", "bias must be a vector of ", channels,
                  " values, but is ", bias.getType());
  }
  return {requireBlocksDivide(rules, geometry.out, result, "NCHW", "C6")};
}

Shapes Conv2DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  Type element = elementType(op.getData());
  rules.requireElement(op.getData(), isFloat, "C1", "data",
                       "f16, bf16, f32 or f64");
  rules.requireElement(op.getWeight(), element, "C1", "weight");
  rules.requireResult(element, "C1");
  Index channels;
  return applyConvolutionRules(rules, op, element, channels);
}

Shapes QnnConv2DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(
      op.getData(),
      [](Type type) { return isByte(type) || type.isSignlessInteger(16); },
      "C1", "data", "i8, ui8 or i16");
  rules.requireElement(op.getWeight(), isByte, "C1", "weight", "i8 or ui8");
  rules.requireResult(
      [](Type type) {
        return type.isSignlessInteger(16) || isI32(type) ||
               type.isSignlessInteger(64);
      },
      "C1", "i16, i32 or i64");
  Type i32 = IntegerType::get(op.getData().getContext(), 32);
  Index channels;
  Shapes shapes = applyConvolutionRules(rules, op, i32, channels);

  auto requireParameter = [&](Value parameter, StringRef name, bool isScale,
                              bool perChannel) {
    rules.requireElement(parameter, isScale ? isF32OrF64 : isI32, "C1", name,
                         isScale ? "f32 or f64" : "i32");
    Shape sizes = rules.shapeOf(parameter);
    Condition single = product(sizes) == 1;
    if (!perChannel)
      return rules.require(single, "C12", name,
                           " must have one element, but is ",
                           parameter.getType());
    return rules.require(sizes.size() == 1 ? single || sizes[0] == channels
                                           : single,
                         "C13", name, " must have one element or ", channels,
                         ", but is ", parameter.getType());
  };
  requireParameter(op.getInputZeroPoint(), "input_zero_point", false, false);
  requireParameter(op.getKernelZeroPoint(), "kernel_zero_point", false, true);
  requireParameter(op.getInputScale(), "input_scale", true, false);
  requireParameter(op.getKernelScale(), "kernel_scale", true, true);
  return shapes;
}

Shapes LayoutTransformOp::applyRules(Rules &rules, Adaptor op) {
  Layout source = op.getSrcLayout().getLayout();
  Layout target = op.getDstLayout().getLayout();
  std::string axes = source.getAxes();
  rules.requireResult(elementType(op.getInput()), "C1");
  rules.require(target.hasAxes(axes), "C2", "dst_layout must have the axes ",
                StringRef(axes), ", but is ", target.str());
  if (!requireLayout(rules, op.getInput(), source, "C3", "input"))
    return {};
  Shape sizes = getLogicalShape(source, rules.shapeOf(op.getInput()), axes);
  return {requireBlocksDivide(rules, target, sizes, axes, "C4")};
}
