/* The list of workloads, and their preset inputs. */
#include "workloads/workload.h"

#define WORKLOAD(name) extern const Workload name##_workload;
#include "workloads/registry.def"

static const Workload *const workloads[] = {
#define WORKLOAD(name) &name##_workload,
#include "workloads/registry.def"
};

const Workload *workload_at(size_t index)
{
    return index < sizeof workloads / sizeof *workloads ? workloads[index] : NULL;
}

WorkloadInput workload_preset(const Workload *workload, WorkloadSize size, uint64_t seed)
{
    WorkloadInput input = {.seed = seed};
    for (size_t i = 0; i < WORKLOAD_MAX_PARAMETERS; i++)
        input.parameters[i] = workload->parameters[i].preset[size];
    return input;
}
