# SIMD efficiency and IPC against warp size, under four reconvergence mechanisms, with and without
# subkernel formation and MIMD threading. `make demo` runs it.
format_version: 1
output: data.csv

# One full SM stands for the GPU, which keeps the run short: six blocks are its 1,536 threads.
machine: gtx480
set: {sms: 1}
size: small
together:
  - - {workload: bitonic, set: {bitonic.blocks: 6}}
    - {workload: collatz, set: {collatz.blocks: 6}}
    - {workload: insertion, set: {insertion.blocks: 6}}
    - {workload: lexer, set: {lexer.blocks: 6}}
  - - {passes: none}
    # At the default size of 70 these short kernels would be left almost whole.
    - {passes: subkernel-formation+mimd-threading, subkernel-size: 32}

reconvergence: [ipdom, barrier, min-pc, tf-stack]
warp-size: [1, 2, 4, 8, 16, 32, 64, 128, 256]
counters: none
