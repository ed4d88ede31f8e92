/* Where host threads and processes go: the hardware threads that the caller may use, in the order
 * in which to hand them out. One of each physical core comes before any second one. */
#ifndef MARGAY_BASE_CORES_H
#define MARGAY_BASE_CORES_H

#include "base/arena.h"

typedef struct Cores Cores;
typedef struct hwloc_bitmap_s Binding;

/* Reads the topology and the calling thread's binding. Starts no thread. */
Cores *cores_create(Arena *arena);
void cores_destroy(Cores *cores);

/* Both are at least 1. */
uint32_t cores_physical_count(const Cores *cores);
uint32_t cores_slot_count(const Cores *cores);

/* The OS index of a slot's hardware thread. Here and below, slots past the last wrap around. */
uint32_t cores_os_index(const Cores *cores, uint32_t slot);

/* The slot on which the calling thread last ran, or 0 if that is not known. */
uint32_t cores_current_slot(const Cores *cores);

/* Binds the calling thread, and so the threads that it starts later, to `count` slots from `first`.
 * Returns false if the system refuses. Several threads may call it at once. */
bool cores_bind(const Cores *cores, uint32_t first, uint32_t count);

/* Copies the calling thread's binding, or returns NULL if memory is short. Restoring frees it. */
Binding *cores_save_binding(const Cores *cores);
void cores_restore_binding(const Cores *cores, Binding *binding);

#endif
