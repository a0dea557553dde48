// All ops of the dialect.

#ifndef QFFT_IR_OPS_TD
#define QFFT_IR_OPS_TD

include "qfft/IR/ConvolutionOps.td"
include "qfft/IR/FourierOps.td"
include "qfft/IR/KernelOps.td"
include "qfft/IR/QuantizationOps.td"
include "qfft/IR/ScaleOps.td"
include "qfft/IR/SignalOps.td"

#endif // QFFT_IR_OPS_TD
