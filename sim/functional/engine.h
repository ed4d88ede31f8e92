/* The functional engine: exact counts without cycles, with blocks spread over the host's workers.
 */
#ifndef MARGAY_SIM_FUNCTIONAL_ENGINE_H
#define MARGAY_SIM_FUNCTIONAL_ENGINE_H

#include "sim/launch.h"

/* Sets the result's status, counts and host cost, and on failure the error. */
void functional_run(Arena *arena, const Launch *launch, Team *team, LaunchResult *result,
                    MargayError *error);

#endif
