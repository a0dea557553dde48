!row = tensor<8xf32>

// A residual connection around a loop.
func.func @loop(%x: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %two = arith.constant dense<2.0> : tensor<f32>
  %three = arith.constant dense<3.0> : tensor<f32>
  %s = qfft.scale %x, %three : (!row, tensor<f32>) -> !row
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %s) -> !row {
    %b = qfft.scale %a, %two : (!row, tensor<f32>) -> !row
    scf.yield %b : !row
  }
  %y = arith.addf %r, %s : !row
  return %y : !row
}

// The mean, as what is lost when the first bin is zeroed.
func.func @slice(%x: !row) -> !row {
  %zero = arith.constant dense<(0.0, 0.0)> : tensor<1xcomplex<f32>>
  %s = qfft.rfft %x : (!row) -> tensor<5xcomplex<f32>>
  %u = tensor.insert_slice %zero into %s[0] [1] [1]
      : tensor<1xcomplex<f32>> into tensor<5xcomplex<f32>>
  %high = qfft.irfft %u : (tensor<5xcomplex<f32>>) -> !row
  %all = qfft.irfft %s : (tensor<5xcomplex<f32>>) -> !row
  %y = arith.subf %all, %high : !row
  return %y : !row
}

// Two kernels read %t, and an op between them has it as its `outs`.
func.func @between_readers(%x: !row) -> !row {
  %m = arith.constant dense<1.0> : tensor<8x8xf32>
  %t = linalg.matvec ins(%m, %x : tensor<8x8xf32>, !row) outs(%x : !row) -> !row
  %a = qfft.fftshift %t : (!row) -> !row
  %u = linalg.matvec ins(%m, %a : tensor<8x8xf32>, !row) outs(%t : !row) -> !row
  %y = arith.subf %u, %t : !row
  return %y : !row
}

// Doubles until the last element passes 100.
func.func @while(%x: !row) -> !row {
  %c7 = arith.constant 7 : index
  %limit = arith.constant 100.0 : f32
  %r = scf.while (%t = %x) : (!row) -> !row {
    %last = tensor.extract %t[%c7] : !row
    %goes_on = arith.cmpf olt, %last, %limit : f32
    scf.condition(%goes_on) %t : !row
  } do {
  ^bb0(%t: !row):
    %y = arith.addf %t, %t : !row
    scf.yield %y : !row
  }
  %y = arith.addf %r, %x : !row
  return %y : !row
}

// The same, written with branches.
func.func @branches(%x: !row) -> !row {
  %c7 = arith.constant 7 : index
  %limit = arith.constant 100.0 : f32
  cf.br ^test(%x : !row)
^test(%t: !row):
  %last = tensor.extract %t[%c7] : !row
  %goes_on = arith.cmpf olt, %last, %limit : f32
  cf.cond_br %goes_on, ^double, ^done
^double:
  %next = arith.addf %t, %t : !row
  cf.br ^test(%next : !row)
^done:
  %y = arith.addf %t, %x : !row
  return %y : !row
}

// Each turn writes one half of %s, and reads the other half of the original.
func.func @forall(%x: !row) -> !row {
  %s = arith.addf %x, %x : !row
  %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%out = %s) -> !row {
    %other = affine.apply affine_map<(i) -> (4 - i)>(%i)
    %half = tensor.extract_slice %s[%other] [4] [1] : !row to tensor<4xf32>
    %negated = arith.negf %half : tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %negated into %out[%i] [4] [1] : tensor<4xf32> into !row
    }
  }
  %y = arith.addf %r, %s : !row
  return %y : !row
}

// The switch gives %s itself, which the last sum must not overwrite.
func.func @switch(%x: !row) -> !row {
  %c1 = arith.constant 1 : index
  %s = arith.addf %x, %x : !row
  %two = tensor.extract %s[%c1] : !row
  %integer = arith.fptosi %two : f32 to i32
  %n = arith.index_cast %integer : i32 to index
  %r = scf.index_switch %n -> !row
  case 0 {
    scf.yield %x : !row
  }
  default {
    scf.yield %s : !row
  }
  %t = arith.addf %s, %s : !row
  %y = arith.addf %t, %r : !row
  return %y : !row
}

// The data chooses between tensors whose sizes are not known to be equal.
func.func @chosen(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %a = tensor.extract %x[%c1] : tensor<?xf32>
  %b = tensor.extract %y[%c1] : tensor<?xf32>
  %is_larger = arith.cmpf ogt, %a, %b : f32
  %r = arith.select %is_larger, %x, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}

// Only the size of the updated tensor is needed.
func.func @only_a_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %shifted = qfft.fftshift %x : (tensor<?xf32>) -> tensor<?xf32>
  %updated = tensor.insert %one into %shifted[%c0] : tensor<?xf32>
  %unread = qfft.fftshift %updated : (tensor<?xf32>) -> tensor<?xf32>
  %y = linalg.fill ins(%one : f32) outs(%unread : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

ml_program.global private mutable @table(dense<7.0> : !row) : !row

func.func @global(%x: !row) -> !row {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %table = ml_program.global_load @table : !row
  %u = tensor.insert %one into %table[%c0] : !row
  %again = ml_program.global_load @table : !row
  %y = arith.subf %again, %u : !row
  return %y : !row
}

func.func @quant(%x: !row) -> !row {
  %q = quant.qcast %x : !row to tensor<8x!quant.uniform<i8:f32, 0.03125>>
  %y = quant.dcast %q : tensor<8x!quant.uniform<i8:f32, 0.03125>> to !row
  return %y : !row
}

func.func @unsigned_quant(%x: !row) -> !row {
  %q = quant.qcast %x : !row to tensor<8x!quant.uniform<ui8:f32, 2.0:253>>
  %y = quant.dcast %q : tensor<8x!quant.uniform<ui8:f32, 2.0:253>> to !row
  return %y : !row
}

!pixels = tensor<1x1x1x4xf32>
!bytes = tensor<1x1x1x4xi8>

func.func @relu(%x: !bytes, %scale: tensor<f32>) -> !bytes {
  %one = arith.constant dense<1.0> : tensor<f32>
  %z = arith.constant dense<0> : tensor<i32>
  %w = arith.constant dense<2> : tensor<1x1x1x1xi8>
  %zero = arith.constant dense<0.0> : !pixels
  %xf = qfft.dequantize %x scale %one zero_point %z : (!bytes, tensor<f32>, tensor<i32>) -> !pixels
  %wf = qfft.dequantize %w scale %one zero_point %z
      : (tensor<1x1x1x1xi8>, tensor<f32>, tensor<i32>) -> tensor<1x1x1x1xf32>
  %c = qfft.conv2d_transpose %xf, %wf : (!pixels, tensor<1x1x1x1xf32>) -> !pixels
  %r = arith.maximumf %c, %zero : !pixels
  %q = qfft.quantize %r scale %scale zero_point %z : (!pixels, tensor<f32>, tensor<i32>) -> !bytes
  return %q : !bytes
}

// What an update does not write stays as it was.
func.func @every_other(%x: !row) -> !row {
  %nine = arith.constant 9.0 : f32
  %half = tensor.empty() : tensor<4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>],
                       iterator_types = ["parallel"]} ins(%half : tensor<4xf32>) outs(%x : !row) {
  ^bb0(%unused: f32, %old: f32):
    linalg.yield %nine : f32
  } -> !row
  return %y : !row
}

func.func @masked(%x: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %nines = arith.constant dense<9.0> : vector<8xf32>
  %mask = vector.create_mask %c3 : vector<8xi1>
  %y = vector.transfer_write %nines, %x[%c0], %mask : vector<8xf32>, !row
  return %y : !row
}

func.func @indexed(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %first = tensor.extract %x[%c0] : tensor<?xf32>
  %y = tensor.insert %first into %x[%c6] : tensor<?xf32>
  return %y : tensor<?xf32>
}
