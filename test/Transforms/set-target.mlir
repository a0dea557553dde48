// RUN: qfft-opt %s --qfft-set-target | FileCheck %s --check-prefix=KEPT
// KEPT: #qfft.target<cpu = "haswell", triple = "x86_64-linux-gnu", threads = 2>

// RUN: qfft-opt %s --qfft-set-target=cpu=znver4 | FileCheck %s --check-prefix=MERGED
// MERGED: #qfft.target<cpu = "znver4", triple = "x86_64-linux-gnu", threads = 2>

// RUN: not qfft-opt %s --qfft-set-target=cpu=neoverse-n1 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: unknown CPU 'neoverse-n1' for x86_64

// RUN: not qfft-opt %s --qfft-set-target=triple=riscv64 2>&1 | FileCheck %s --check-prefix=TRIPLE
// TRIPLE: error: unsupported triple 'riscv64

// RUN: not qfft-opt %s --qfft-set-target=threads=1025 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS: error: threads must be in [1, 1024], but is 1025

module attributes {
    qfft.target = #qfft.target<cpu = "haswell", triple = "x86_64-linux-gnu", threads = 2>} {}
