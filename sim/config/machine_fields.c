/* The table of a machine's parameters. The ranges lie well beyond any real GPU, and keep the timing
 * engine from dividing by zero or allocating without bound. */
#include "sim/config/machine_fields.h"

#include "sim/config/scalar.h"

#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20, MOST_CYCLES = 100000 };

/* In the order of Unit. */
#define UNIT_NAMES "sp|int|dp|sfu|load_store"

// NOLINTBEGIN(bugprone-macro-parentheses): members and strings cannot stand in parentheses.
// clang-format off
#define AT(key, member, kind, ...) {key, offsetof(Machine, member), FIELD_##kind, __VA_ARGS__}
#define FIELD(member, ...) AT(#member, member, __VA_ARGS__)

#define CLASS(name, class, what)                                                                   \
    AT("instructions." name ".unit", classes[class].unit, UNIT, 0, 0, "Unit of " what),            \
    AT("instructions." name ".latency", classes[class].latency, NUMBER, 1, MOST_CYCLES,            \
       "Cycles from one to a dependent instruction"),                                              \
    AT("instructions." name ".interval", classes[class].interval, NUMBER, 1, MOST_CYCLES,          \
       "Cycles that one holds its unit")

/* The least sector holds the widest access, so that no aligned access straddles two. */
#define CACHE(level, size_summary)                                                                 \
    AT(#level ".size", level.shape.size, SIZE, 16, 1024 * MIB, size_summary),                      \
    AT(#level ".ways", level.shape.ways, NUMBER, 1, 4096, "Lines in a set"),                       \
    AT(#level ".line", level.shape.line, POWER_OF_TWO, 16, 4096, "Bytes under one tag"),           \
    AT(#level ".sector", level.shape.sector, POWER_OF_TWO, 16, 4096, "Bytes that a miss fills"),   \
    AT(#level ".hashed", level.shape.hashed, SWITCH, 0, 0, "Hash addresses to sets")
// NOLINTEND(bugprone-macro-parentheses)

static const MachineField fields[] = {
    FIELD(sms, NUMBER, 1, 1024, "Streaming multiprocessors"),
    FIELD(clock_mhz, NUMBER, 1, 100000, "Core clock, which turns DRAM bandwidth into cycles"),
    FIELD(sm.schedulers, NUMBER, 1, 64, "Warp schedulers in an SM"),
    FIELD(sm.simd_width, NUMBER, 1, 1024, "Lanes that a scheduler feeds"),
    FIELD(sm.sliced, SWITCH, 0, 0, "Narrow warps split the lanes, and leave none idle"),
    FIELD(sm.threads, SIZE, 1, MOST_SM_THREADS, "Resident threads"),
    FIELD(sm.blocks, NUMBER, 1, MOST_SM_BLOCKS, "Resident blocks"),
    FIELD(sm.registers, SIZE, 4, 64 * MIB, "32-bit registers in an SM"),
    FIELD(sm.registers_per_thread, NUMBER, 4, MOST_THREAD_REGISTERS, "The highest estimate"),
    FIELD(sm.shared_memory, SIZE, 0, 16 * MIB, "Bytes of shared memory in an SM"),
    AT("units.sp", units[UNIT_SP], NUMBER, 0, 64, "Single-precision units in an SM"),
    AT("units.int", units[UNIT_INT], NUMBER, 0, 64, "Integer units in an SM"),
    AT("units.dp", units[UNIT_DP], NUMBER, 0, 64, "Double-precision units in an SM"),
    AT("units.sfu", units[UNIT_SFU], NUMBER, 0, 64, "Special function units in an SM"),
    AT("units.load_store", units[UNIT_LOAD_STORE], NUMBER, 1, 64, "Load/store units in an SM"),
    CLASS("logic", CLASS_LOGIC, "logic, shifts, mov, setp and cvt"),
    CLASS("int_add", CLASS_INT_ADD, "integer addition"),
    CLASS("int_mul", CLASS_INT_MUL, "integer multiplication"),
    CLASS("int_div", CLASS_INT_DIV, "integer division"),
    CLASS("min_max", CLASS_MIN_MAX, "min and max"),
    CLASS("f32_add", CLASS_F32_ADD, "f32 addition and multiplication"),
    CLASS("f32_fma", CLASS_F32_FMA, "f32 fused multiply-add"),
    CLASS("f32_div", CLASS_F32_DIV, "f32 division"),
    CLASS("f64", CLASS_F64, "f64 arithmetic"),
    CLASS("f64_div", CLASS_F64_DIV, "f64 division"),
    CLASS("special", CLASS_SPECIAL, "roots, reciprocals and transcendentals"),
    CLASS("shuffle", CLASS_SHUFFLE, "shuffles"),
    CLASS("control", CLASS_CONTROL, "branches, calls and barriers"),
    FIELD(latency.param, NUMBER, 1, MOST_CYCLES, "Cycles of a parameter load"),
    FIELD(latency.constant, NUMBER, 1, MOST_CYCLES, "Cycles of a constant load"),
    FIELD(latency.shared, NUMBER, 1, MOST_CYCLES, "Cycles of a shared load"),
    FIELD(latency.l1, NUMBER, 1, MOST_CYCLES, "Cycles of a load that hits L1"),
    FIELD(latency.l2, NUMBER, 1, MOST_CYCLES, "Cycles of a load that hits L2"),
    FIELD(latency.dram, NUMBER, 1, MOST_CYCLES, "Cycles of a load from DRAM"),
    FIELD(shared_banks, NUMBER, 1, 64, "Banks of shared memory"),
    CACHE(l1, "Bytes in one SM's L1"),
    FIELD(l1.segment, POWER_OF_TWO, 16, 4096, "Aligned bytes whose lanes share a transaction"),
    FIELD(l1.transactions_per_cycle, NUMBER, 1, 1024, "Transactions that L1 takes in a cycle"),
    FIELD(l1.mshrs, NUMBER, 1, 4 * KIB, "Misses that may be open"),
    FIELD(l1.merges, NUMBER, 1, 1024, "Requests that one MSHR holds"),
    FIELD(l1.miss_queue, NUMBER, 1, 4 * KIB, "Requests that may wait for the crossbar"),
    FIELD(crossbar.port_bytes, NUMBER, 1, 64 * KIB, "Bytes that a port moves in a cycle"),
    FIELD(crossbar.header_bytes, NUMBER, 0, 1024, "Bytes of a packet's header"),
    FIELD(crossbar.latency, NUMBER, 1, MOST_CYCLES, "Cycles across, one way"),
    FIELD(crossbar.outstanding, NUMBER, 1, 16 * KIB, "Requests of an SM that may be unanswered"),
    FIELD(l2.slices, NUMBER, 1, 1024, "Slices of L2"),
    CACHE(l2, "Bytes in one slice"),
    FIELD(dram.channels, NUMBER, 1, 1024, "DRAM channels"),
    FIELD(dram.gigabytes_per_second, NUMBER, 1, 1000000, "Peak bandwidth of all channels"),
    FIELD(dram.efficiency_percent, NUMBER, 1, 100, "Share of the peak that a stream gets"),
};
// clang-format on

const MachineField *machine_field_at(size_t index)
{
    return index < LENGTH(fields) ? &fields[index] : NULL;
}

const MachineField *machine_field_find(const char *key)
{
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (strcmp(fields[i].key, key) == 0)
            return &fields[i];
    return NULL;
}

void machine_fields_suggest(Suggestion *suggestion)
{
    for (size_t i = 0; i < LENGTH(fields); i++)
        suggestion_consider(suggestion, fields[i].key);
}

const char *machine_field_syntax(const MachineField *field)
{
    return field->kind == FIELD_UNIT     ? UNIT_NAMES
           : field->kind == FIELD_SWITCH ? "true|false"
                                         : "N";
}

static uint32_t read_number(Trap *trap, const MachineField *field, const char *what,
                            const char *text)
{
    int64_t number = field->kind == FIELD_SIZE
                         ? scalar_size(trap, what, text, field->minimum, field->maximum)
                         : scalar_integer(trap, what, text, field->minimum, field->maximum);
    if (field->kind == FIELD_POWER_OF_TWO && number & (number - 1))
        fail(trap, MARGAY_BAD_INPUT, "%s must be a power of two, not '%s'", what, text);
    return (uint32_t)number;
}

MargayValue machine_field_read(Arena *arena, const MachineField *field, const char *what,
                               const char *text, Machine *machine)
{
    void *member = (char *)machine + field->offset;
    switch (field->kind) {
    case FIELD_SWITCH:
        *(bool *)member = scalar_boolean(arena->trap, what, text);
        return value_boolean(*(bool *)member);
    case FIELD_UNIT:
        *(Unit *)member = (Unit)scalar_choice(arena, what, text, UNIT_NAMES);
        return value_text(text);
    default:
        *(uint32_t *)member = read_number(arena->trap, field, what, text);
        return value_integer(*(uint32_t *)member);
    }
}
