// Programs that mix qfft ops with upstream's. upstream-ops.py has each one in NumPy.

!row = tensor<?xf32>
!matrix = tensor<4x6xf32>

func.func @named(%x: !matrix) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %shifted = qfft.fftshift %x : (!matrix) -> !matrix
  %sum = linalg.add ins(%x, %shifted : !matrix, !matrix) outs(%x : !matrix) -> !matrix
  %empty = tensor.empty() : tensor<6x4xf32>
  %turned = linalg.transpose ins(%sum : !matrix) outs(%empty : tensor<6x4xf32>) permutation = [1, 0]
  %totals = tensor.splat %zero : tensor<4xf32>
  %y = linalg.reduce { arith.addf } ins(%turned : tensor<6x4xf32>) outs(%totals : tensor<4xf32>)
      dimensions = [0]
  return %y : tensor<4xf32>
}

func.func @matmul(%x: !row, %bank: !matrix) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %frames = qfft.frame %x frame_length 4 hop 3 : (!row) -> tensor<?x4xf32>
  %count = tensor.dim %frames, %c0 : tensor<?x4xf32>
  %empty = tensor.empty(%count) : tensor<?x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x6xf32>) -> tensor<?x6xf32>
  %y = linalg.matmul ins(%frames, %bank : tensor<?x4xf32>, !matrix)
      outs(%zeros : tensor<?x6xf32>) -> tensor<?x6xf32>
  return %y : tensor<?x6xf32>
}

func.func @loop(%x: !matrix, %count: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %count step %c1 iter_args(%state = %x) -> !matrix {
    %bins = qfft.ihfft %state : (!matrix) -> tensor<4x4xcomplex<f32>>
    %reversed = qfft.irfft %bins norm<forward> : (tensor<4x4xcomplex<f32>>) -> !matrix
    %next = arith.addf %reversed, %x : !matrix
    scf.yield %next : !matrix
  }
  return %y : !matrix
}

func.func @branch(%x: !row, %shifts: i1) -> !row {
  %y = scf.if %shifts -> !row {
    %shifted = qfft.fftshift %x : (!row) -> !row
    scf.yield %shifted : !row
  } else {
    scf.yield %x : !row
  }
  return %y : !row
}

func.func @math(%x: !row) -> !row {
  %square = qfft.scale %x, %x : (!row, !row) -> !row
  %log = math.log1p %square : !row
  %tanh = math.tanh %log : !row
  %exp = math.exp %x : !row
  %y = math.atan2 %tanh, %exp : !row
  return %y : !row
}

func.func @pieces(%x: !row) -> tensor<?xcomplex<f32>> {
  %one = arith.constant 1.0 : f32
  %slice = tensor.extract_slice %x[1] [5] [2] : !row to tensor<5xf32>
  %padded = tensor.pad %slice low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<5xf32> to tensor<8xf32>
  %joined = tensor.concat dim(0) %padded, %x : (tensor<8xf32>, !row) -> !row
  %y = qfft.rfft %joined lengths [24] : (!row) -> tensor<?xcomplex<f32>>
  return %y : tensor<?xcomplex<f32>>
}

func.func @constant() -> tensor<2xf32> {
  %y = arith.constant dense<[1.5, -2.0]> : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @delay_line(%a: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %last:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%x = %a, %y = %a)
      -> (tensor<?x6xf32>, tensor<?x6xf32>) {
    %sum = arith.addf %x, %y : tensor<?x6xf32>
    scf.yield %sum, %x : tensor<?x6xf32>, tensor<?x6xf32>
  }
  return %last#0 : tensor<?x6xf32>
}

func.func @nested_loops(%a: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %outer = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> tensor<4x6xf32> {
    %inner = scf.for %j = %c1 to %c3 step %c1 iter_args(%y = %x) -> tensor<4x6xf32> {
      %sum = arith.addf %x, %y : tensor<4x6xf32>
      scf.yield %sum : tensor<4x6xf32>
    }
    scf.yield %inner : tensor<4x6xf32>
  }
  return %outer : tensor<4x6xf32>
}

func.func @grows(%a: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> tensor<?xf32> {
    %twice = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %twice : tensor<?xf32>
  }
  return %last : tensor<?xf32>
}

func.func @folded(%a: tensor<?xf32>, %rows: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %length = tensor.dim %a, %c0 : tensor<?xf32>
  %half = arith.divui %length, %c2 : index
  %columns = arith.divui %half, %rows : index
  %odd = tensor.extract_slice %a[1] [%half] [2] : tensor<?xf32> to tensor<?xf32>
  %grid = tensor.expand_shape %odd [[0, 1]] output_shape [%rows, %columns]
      : tensor<?xf32> into tensor<?x?xf32>
  %sum = arith.addf %grid, %grid : tensor<?x?xf32>
  return %sum : tensor<?x?xf32>
}
