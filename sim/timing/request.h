/* One transaction, from the coalescer through L1 and perhaps to L2 and back. */
#ifndef MARGAY_SIM_TIMING_REQUEST_H
#define MARGAY_SIM_TIMING_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

typedef enum RequestKind { REQUEST_READ, REQUEST_WRITE, REQUEST_ATOMIC } RequestKind;

typedef struct Request {
    RequestKind kind;
    uint64_t address; /* Of its L1 line. */
    uint32_t sectors; /* The L2-sized sectors of that line that it needs. */
    uint32_t bytes;   /* That its lanes name. */
    uint32_t repeats; /* Lanes of an atomic that name an address again, and so have to queue. */
    bool local, bypasses_l1;
    uint32_t sm;
    uint32_t *unit_backlog; /* Of the load/store unit that holds it until L1 takes it. */
    struct Access *access;  /* Whom to tell when it is done, if anyone. */
    struct Line *fills;     /* The L1 line that it fetches for, if any. */
    uint64_t cycle;         /* When it leaves the SM; later, when its reply arrives. */
    bool served;            /* L2 has dealt with it. */
    struct Request *next;   /* In whichever list holds it. */
} Request;

#endif
