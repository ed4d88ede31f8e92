/* Failure inside the library. Deep code calls fail(), which unwinds to the catch_failure() of the
 * public entry point. Nothing leaks on the way, because arenas own the memory. */
#ifndef MARGAY_BASE_TRAP_H
#define MARGAY_BASE_TRAP_H

#include "margay.h"

#include <setjmp.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))

/* Belongs to one thread. */
typedef struct Trap {
    jmp_buf *jump;
    MargayError *error;
} Trap;

/* Runs `work(user)`. Returns MARGAY_OK, or the status of the fail() that ended it. May nest. */
MargayStatus catch_failure(Trap *trap, MargayError *error, void (*work)(void *), void *user);

_Noreturn void fail(Trap *trap, MargayStatus status, const char *format, ...) PRINTF_LIKE(3);
/* Fails with an error that is already filled in. */
_Noreturn void fail_with(Trap *trap, const MargayError *error);

/* Both cut a message that is too long. error_set() returns `status`. */
MargayStatus error_set(MargayError *error, MargayStatus status, const char *format, ...)
    PRINTF_LIKE(3);
void error_append(MargayError *error, const char *format, ...) PRINTF_LIKE(2);

#endif
