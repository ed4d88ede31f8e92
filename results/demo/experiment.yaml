# SIMD efficiency and IPC against warp size, under four reconvergence mechanisms, with and without
# subkernel formation and MIMD threading. `make demo` runs it.
format_version: 1
output: data.csv

workload: [bitonic, collatz, insertion, lexer]
reconvergence: [ipdom, barrier, min-pc, tf-stack]
passes: [none, subkernel-formation+mimd-threading]
warp-size: [1, 2, 4, 8, 16, 32, 64, 128, 256]

# One full SM stands for the GPU, which keeps the run short: six blocks are its 1,536 threads.
machine: gtx480
size: small
set:
  sms: 1
  bitonic.blocks: 6
  collatz.blocks: 6
  insertion.blocks: 6
  lexer.blocks: 6

counters: none
