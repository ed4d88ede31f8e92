# NVIDIA GeForce GTX 480 (Fermi), after GPGPU-Sim 4.2's SM2_GTX480 configuration.
# It models PTX, not machine code. Times are in core cycles; sizes take K and M.
format_version: 1

sms: 15
clock_mhz: 700

sm:
  schedulers: 2             # each issues once a cycle
  simd_width: 32            # lanes that a scheduler feeds
  sliced: true              # narrow warps split the lanes; false leaves the spare ones idle
  threads: 1536
  blocks: 8
  registers: 32K
  registers_per_thread: 64  # the most that an estimate may come to
  shared_memory: 48K

# Functional units in one SM. Scheduler s uses unit s mod count.
units: {sp: 2, int: 0, dp: 0, sfu: 1, load_store: 1}

# latency: cycles between dependent instructions. interval: cycles that the unit is held.
instructions:
  logic:   {unit: sp,  latency: 7,   interval: 1}    # also shift, mov, setp and cvt
  int_add: {unit: sp,  latency: 10,  interval: 1}
  int_mul: {unit: sp,  latency: 10,  interval: 2}
  int_div: {unit: sfu, latency: 151, interval: 8}
  min_max: {unit: sp,  latency: 19,  interval: 2}
  f32_add: {unit: sp,  latency: 10,  interval: 1}    # also mul
  f32_fma: {unit: sp,  latency: 11,  interval: 1}
  f32_div: {unit: sfu, latency: 45,  interval: 4}
  f64:     {unit: sfu, latency: 14,  interval: 8}
  f64_div: {unit: sfu, latency: 336, interval: 130}
  special: {unit: sfu, latency: 14,  interval: 8}    # sqrt, rcp, rsqrt, sin, cos, ex2, lg2
  shuffle: {unit: sp,  latency: 32,  interval: 4}
  control: {unit: sp,  latency: 3,   interval: 1}    # the latency is that of a taken branch

# Cycles between dependent loads on an idle machine, by where the data is found.
latency: {param: 4, constant: 4, shared: 32, l1: 40, l2: 182, dram: 302}

shared_banks: 32

l1:
  size: 16K
  ways: 4
  line: 128
  sector: 128
  hashed: true
  segment: 128              # lanes within one aligned segment share a transaction
  transactions_per_cycle: 1
  mshrs: 64
  merges: 8                 # requests that one MSHR holds
  miss_queue: 8

crossbar:                   # one each way
  port_bytes: 40            # a cycle, for each SM and each L2 slice
  header_bytes: 8
  latency: 32               # also the window in which SMs run without meeting
  outstanding: 128          # requests of one SM that may be unanswered

l2:
  slices: 12
  size: 64K                 # of one slice
  ways: 8
  line: 128
  sector: 32
  hashed: false

dram:
  channels: 6
  gigabytes_per_second: 177 # peak, over all channels
  efficiency_percent: 62    # the share of the peak that a stream gets as payload
