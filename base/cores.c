/* Orders the allowed hardware threads, and binds to them, with hwloc. */
#include "base/cores.h"

#include <hwloc.h>
#include <omp.h>
#include <sched.h>

struct Cores {
    Arena *arena;
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed;
    ARRAY(uint32_t) slots; /* OS indices. */
    uint32_t physical_count;
};

/* How many allowed hardware threads of the same physical core come before this one. */
static uint32_t rank_in_core(const Cores *cores, hwloc_obj_t thread)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(cores->topology, HWLOC_OBJ_CORE, thread);
    uint32_t rank = 0;
    for (hwloc_obj_t other = thread->prev_cousin;
         core && other && hwloc_bitmap_isset(core->cpuset, other->os_index);
         other = other->prev_cousin)
        rank += hwloc_bitmap_isset(cores->allowed, other->os_index) != 0;
    return rank;
}

/* Returns whether there was any allowed hardware thread of that rank. */
static bool add_slots(Cores *cores, uint32_t rank)
{
    uint32_t count_before = cores->slots.count;
    hwloc_obj_t thread = NULL;
    while ((thread = hwloc_get_next_obj_inside_cpuset_by_type(cores->topology, cores->allowed,
                                                              HWLOC_OBJ_PU, thread)))
        if (rank_in_core(cores, thread) == rank)
            *ARRAY_ADD(cores->arena, &cores->slots) = thread->os_index;
    return cores->slots.count > count_before;
}

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP confines the main thread to its first place before
 * main() starts. What the process may use is then all of the places. */
static void allow_openmp_places(Cores *cores)
{
    int place_count = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
    for (int place = 0; place < place_count; place++) {
        int count = omp_get_place_num_procs(place), inside = 0;
        int *threads = ARENA_NEW(cores->arena, int, (size_t)count);
        omp_get_place_proc_ids(place, threads);
        for (int i = 0; i < count; i++)
            inside += hwloc_bitmap_isset(cores->allowed, (unsigned)threads[i]) != 0;
        /* Any other binding is the caller's own choice. */
        if (place == 0 && (inside != count || hwloc_bitmap_weight(cores->allowed) != count))
            return;
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(cores->allowed, (unsigned)threads[i]);
    }
}

static void discover(void *user)
{
    Cores *cores = user;
    if (hwloc_topology_init(&cores->topology) != 0)
        fail(cores->arena->trap, MARGAY_NO_MEMORY, "out of memory: cannot start hwloc");
    /* Without the flag, discovery hops over every core of the machine, allowed or not. */
    hwloc_topology_set_flags(cores->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_all_types_filter(cores->topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(cores->topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(cores->topology) != 0)
        fail(cores->arena->trap, MARGAY_BAD_INPUT, "hwloc cannot read the host's topology");
    cores->allowed = cores_save_binding(cores);
    if (!cores->allowed)
        fail(cores->arena->trap, MARGAY_NO_MEMORY, "out of memory");
    allow_openmp_places(cores);
    if (!add_slots(cores, 0))
        fail(cores->arena->trap, MARGAY_BAD_INPUT, "hwloc finds no core that may be used");
    cores->physical_count = cores->slots.count;
    for (uint32_t rank = 1; add_slots(cores, rank);)
        rank++;
}

Cores *cores_create(Arena *arena)
{
    Cores *cores = ARENA_NEW(arena, Cores, 1);
    cores->arena = arena;
    MargayError error;
    if (catch_failure(arena->trap, &error, discover, cores) != MARGAY_OK) {
        cores_destroy(cores);
        fail_with(arena->trap, &error);
    }
    return cores;
}

void cores_destroy(Cores *cores)
{
    if (!cores)
        return;
    hwloc_bitmap_free(cores->allowed);
    if (cores->topology)
        hwloc_topology_destroy(cores->topology);
}

uint32_t cores_physical_count(const Cores *cores)
{
    return cores->physical_count;
}

uint32_t cores_slot_count(const Cores *cores)
{
    return cores->slots.count;
}

uint32_t cores_os_index(const Cores *cores, uint32_t slot)
{
    return cores->slots.items[slot % cores->slots.count];
}

uint32_t cores_current_slot(const Cores *cores)
{
    int current = sched_getcpu();
    for (uint32_t slot = 0; slot < cores->slots.count; slot++)
        if ((int)cores->slots.items[slot] == current)
            return slot;
    return 0;
}

bool cores_bind(const Cores *cores, uint32_t first, uint32_t count)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    if (!set)
        return false;
    for (uint32_t i = 0; i < count; i++)
        hwloc_bitmap_set(set, cores_os_index(cores, first + i));
    /* With the topology of some other machine, hwloc reports success and binds nothing. */
    bool bound = hwloc_topology_is_thissystem(cores->topology) &&
                 hwloc_set_cpubind(cores->topology, set, HWLOC_CPUBIND_THREAD) == 0;
    hwloc_bitmap_free(set);
    return bound;
}

Binding *cores_save_binding(const Cores *cores)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    if (binding && hwloc_get_cpubind(cores->topology, binding, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_copy(binding, hwloc_topology_get_allowed_cpuset(cores->topology));
    return binding;
}

void cores_restore_binding(const Cores *cores, Binding *binding)
{
    if (binding)
        hwloc_set_cpubind(cores->topology, binding, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(binding);
}
