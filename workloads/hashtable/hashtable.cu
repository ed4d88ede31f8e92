#include "kernel.h"

/* Each thread links its key into a chained hash table, under the lock of its bucket.
 *
 * The lock is taken as on a CPU: spin, work, release. A post-dominator stack parks the winner after
 * the loop until the losers of its warp leave it too, which they never do.
 *
 * Chains are kept sorted, so the table is the same whatever the order of insertion. A link is a
 * key's index plus one, and 0 ends a chain. */
extern "C" __attribute__((global)) void hashtable(volatile u32 *heads, volatile u32 *links,
                                                  int *locks, const u32 *keys, u32 buckets)
{
    u32 self = GLOBAL_ID, key = keys[self], bucket = scramble(key) % buckets;
    while (__nvvm_atom_cas_gen_i(&locks[bucket], 0, 1) != 0)
        ;
    __nvvm_membar_gl();
    volatile u32 *link = &heads[bucket];
    u32 next = *link;
    while (next && (keys[next - 1] < key || (keys[next - 1] == key && next <= self))) {
        link = &links[next - 1];
        next = *link;
    }
    links[self] = next;
    *link = self + 1;
    __nvvm_membar_gl();
    __nvvm_atom_xchg_gen_i(&locks[bucket], 0);
}
