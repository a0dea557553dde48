//===- ConvolutionOps.cpp - Rules of the convolution and layout ops -------===//

#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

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

template <typename Adaptor>
static bool requireAttributes(Rules &rules, Adaptor op, size_t rank) {
  bool is3D = rank == 3;
  auto requireList = [&](std::optional<ArrayRef<int64_t>> list, int64_t least,
                         StringRef label, StringRef name) {
    if (!list)
      return;
    rules.require(list->size() == rank, label, name, " must have ",
                  is3D ? "three" : "two", " entries, but has ", list->size());
    for (int64_t entry : *list)
      rules.requireSize(entry, least, label, name);
  };
  requireList(op.getStrides(), 1, "C2", "strides");
  requireList(op.getDilation(), 1, "C2", "dilation");
  if (std::optional<ArrayRef<int64_t>> padding = op.getPadding()) {
    rules.require(
        llvm::is_contained<size_t>({1, rank, 2 * rank}, padding->size()), "C3",
        "padding must have one, ", is3D ? "three or six" : "two or four",
        " entries, but has ", padding->size());
    for (int64_t entry : *padding)
      rules.requireSize(entry, -kMaxSize, "C3", "padding");
  }
  if constexpr (qfft::detail::kIsTransposed<Adaptor>)
    requireList(op.getOutputPadding(), 0, "C4", "output_padding");
  requireList(op.getKernelSize(), 1, "C9", "kernel_size");
  auto requireAxes = [&](LayoutAttr attr, StringRef axes, StringRef name) {
    if (attr)
      rules.require(attr.getLayout().hasAxes(axes), "C5", name,
                    " must have the axes ", axes, ", but is ", attr.getText());
  };
  requireAxes(op.getDataLayoutAttr(), is3D ? "NCDHW" : "NCHW", "data_layout");
  requireAxes(op.getKernelLayoutAttr(), is3D ? "IODHW" : "IOHW",
              "kernel_layout");
  requireAxes(op.getOutLayoutAttr(), is3D ? "NCDHW" : "NCHW", "out_layout");
  return rules.requireSize(op.getGroups(), 1, "C7", "groups");
}

/// Returns the number of output channels.
static Index requireChannels(Rules &rules, const ConvolutionGeometry &geometry,
                             const Index &inputs, ArrayRef<Index> weight) {
  auto requireGroups = [&](const Index &count, StringRef side) {
    rules.require(count % geometry.groups == 0, "C7", "groups must divide the ",
                  count, " ", side, " channels, but is ", geometry.groups);
  };
  requireGroups(inputs, "input");
  if (geometry.isForward()) {
    requireGroups(weight[1], "output");
    rules.require(weight[0] * geometry.groups == inputs, "C8",
                  "weight must have a group's ", inputs / geometry.groups,
                  " input channels, but has ", weight[0]);
    return weight[1];
  }
  requireGroups(weight[0], "input");
  rules.require(weight[0] == inputs, "C8", "weight must have the data's ",
                inputs, " input channels, but has ", weight[0]);
  return weight[1] * geometry.groups;
}

/// Sets `channels` to the number of output channels.
template <typename Adaptor>
static Shapes applyConvolutionRules(Rules &rules, Adaptor op, int64_t rank,
                                    Type biasType, Index &channels) {
  if (!requireAttributes(rules, op, rank))
    return {};
  ConvolutionGeometry geometry = getConvolutionGeometry(op, rank);
  requireLayout(rules, op.getData(), geometry.data, "C6", "data");
  if (!requireLayout(rules, op.getWeight(), geometry.kernel, "C6", "weight"))
    return {};
  Shape data = getLogicalShape(geometry.data, rules.shapeOf(op.getData()),
                               geometry.getDataAxes());
  Shape weight = getLogicalShape(geometry.kernel, rules.shapeOf(op.getWeight()),
                                 geometry.getKernelAxes());
  channels = requireChannels(rules, geometry, data[1], weight);
  if (std::optional<int64_t> written = op.getChannels())
    rules.require(channels == *written, "C9", "channels must be the weight's ",
                  channels, ", but is ", *written);
  if (geometry.depth)
    rules.require(weight[2].getConstant().has_value(), "C10",
                  "the weight's depth must be static");

  Shape result = {data[0], channels};
  for (auto [i, axis] : llvm::enumerate(geometry.getSpatialAxes())) {
    StringRef name = std::array{"depth", "height", "width"}[i + 3 - rank];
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
  return {requireBlocksDivide(rules, geometry.out, result,
                              geometry.getDataAxes(), "C6")};
}

template <typename Adaptor>
static Shapes applyFloatRules(Rules &rules, Adaptor op, int64_t rank) {
  Type element = elementType(op.getData());
  rules.requireElement(op.getData(), isFloat, "C1", "data",
                       "f16, bf16, f32 or f64");
  rules.requireElement(op.getWeight(), element, "C1", "weight");
  rules.requireResult(element, "C1");
  Index channels;
  return applyConvolutionRules(rules, op, rank, element, channels);
}

template <typename Adaptor>
static Shapes applyQnnRules(Rules &rules, Adaptor op, int64_t rank) {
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
  Shapes shapes = applyConvolutionRules(rules, op, rank, i32, channels);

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

Shapes Conv2DOp::applyRules(Rules &rules, Adaptor op) {
  return applyFloatRules(rules, op, 2);
}
Shapes Conv2DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  return applyFloatRules(rules, op, 2);
}
Shapes Conv3DOp::applyRules(Rules &rules, Adaptor op) {
  return applyFloatRules(rules, op, 3);
}
Shapes Conv3DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  return applyFloatRules(rules, op, 3);
}
Shapes QnnConv2DOp::applyRules(Rules &rules, Adaptor op) {
  return applyQnnRules(rules, op, 2);
}
Shapes QnnConv2DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  return applyQnnRules(rules, op, 2);
}
Shapes QnnConv3DOp::applyRules(Rules &rules, Adaptor op) {
  return applyQnnRules(rules, op, 3);
}
Shapes QnnConv3DTransposeOp::applyRules(Rules &rules, Adaptor op) {
  return applyQnnRules(rules, op, 3);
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
