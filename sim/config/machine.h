/* The simulated GPU's parameters, as a machine file gives them. Times are in core cycles. */
#ifndef MARGAY_SIM_CONFIG_MACHINE_H
#define MARGAY_SIM_CONFIG_MACHINE_H

#include "ir/table.h"

enum { MOST_SM_THREADS = 65536, MOST_SM_BLOCKS = 4096, MOST_THREAD_REGISTERS = 256 };

typedef enum Unit { UNIT_SP, UNIT_INT, UNIT_DP, UNIT_SFU, UNIT_LOAD_STORE, UNIT_COUNT } Unit;

typedef struct ClassTiming {
    Unit unit;
    uint32_t latency, interval;
} ClassTiming;

typedef struct CacheShape {
    uint32_t size, ways, line, sector;
    bool hashed;
} CacheShape;

typedef struct Machine {
    uint32_t sms, clock_mhz;
    struct {
        uint32_t schedulers, simd_width;
        bool sliced;
        uint32_t threads, blocks, registers, registers_per_thread, shared_memory;
    } sm;
    uint32_t units[UNIT_COUNT];       /* In one SM. */
    ClassTiming classes[CLASS_COUNT]; /* CLASS_MEMORY is fixed: the load/store unit, interval 1. */
    struct {
        uint32_t param, constant, shared, l1, l2, dram; /* Between dependent loads, unloaded. */
    } latency;
    uint32_t shared_banks;
    struct {
        CacheShape shape;
        uint32_t segment; /* Of coalescing. */
        uint32_t transactions_per_cycle, mshrs, merges, miss_queue;
    } l1;
    struct {
        uint32_t port_bytes, header_bytes, latency;
        uint32_t outstanding; /* Requests of one SM that may be unanswered. */
    } crossbar;
    struct {
        CacheShape shape; /* Of one slice. */
        uint32_t slices;
    } l2;
    struct {
        uint32_t channels, gigabytes_per_second, efficiency_percent;
    } dram;
} Machine;

#endif
