/* A module once its global and constant variables are in guest memory, and the address map. */
#ifndef MARGAY_SIM_PROGRAM_IMAGE_H
#define MARGAY_SIM_PROGRAM_IMAGE_H

#include "base/map.h"
#include "ir/module.h"
#include "sim/memory.h"

/* A generic address is a global one, unless it lies in the window of another space. Addresses in
 * those spaces have 32 bits. A window's low word leaves room for an instruction's offset. */
static inline uint64_t window_of(Space space)
{
    return space <= SPACE_GLOBAL ? 0 : (uint64_t)space << 56 | 0x40000000;
}

static inline Space space_of(uint64_t generic)
{
    uint64_t tag = generic >> 56;
    bool windowed = tag > SPACE_GLOBAL && tag <= SPACE_PARAM && (generic << 8) >> 40 == 0;
    return windowed ? (Space)tag : SPACE_GLOBAL;
}

/* A kernel's parameters start here in their space. Lower addresses are those of a device function's
 * parameters, which lie in local memory. */
enum { KERNEL_PARAMETERS = 0x20000000 };

typedef struct Image {
    const Module *module;
    Memory *memory;
    uint64_t constant_bank, constant_bytes;
    Map addresses; /* From a variable or function to its address in its own space. */
} Image;

Image *image_load(Arena *arena, const Module *module, Memory *memory);

/* A map from a variable or function to a number. */
void address_record(Arena *arena, Map *map, const void *symbol, uint64_t address);
const uint64_t *address_find(const Map *map, const void *symbol);

/* Places the variable at the end of a region of `*bytes`, and returns its offset there. */
uint64_t variable_place(const Variable *variable, uint64_t *bytes);

/* Fails as bad input, at a place in the module's file. */
_Noreturn void refuse_at(const Module *module, Place place, const char *format, ...) PRINTF_LIKE(3);

#endif
