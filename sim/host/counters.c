/* PAPI lists events that a virtual machine then refuses, so only trying one tells if it counts. */
#include "sim/host/counters.h"

#include "base/suggest.h"

#include <papi.h>
#include <pthread.h>
#include <string.h>

#define PRESET_PREFIX "PAPI_"

enum { CPU_COMPONENT = 0 };

static unsigned long thread_identity(void)
{
    return (unsigned long)pthread_self();
}

static void initialize_papi(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT)
        PAPI_thread_init(thread_identity);
}

/* PAPI's own state is the process's, and it may not be set up by two threads at once. */
static bool papi_is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_papi);
    return PAPI_is_initialized() != PAPI_NOT_INITED;
}

/* ---- Event sets ---- */

static void refuse_the_rest(EventSet *set, int reason)
{
    for (uint32_t i = 0; i < set->event_count; i++)
        if (set->results[i] == PAPI_OK)
            set->results[i] = reason;
}

void event_set_open(EventSet *set, const char *const *events, uint32_t event_count)
{
    *set = (EventSet){.handle = PAPI_NULL, .event_count = event_count};
    if (event_count == 0)
        return;
    int result = papi_is_ready() ? PAPI_create_eventset(&set->handle) : PAPI_ENOINIT;
    set->open = result == PAPI_OK;
    for (uint32_t i = 0; i < event_count; i++)
        set->results[i] = set->open ? PAPI_add_named_event(set->handle, events[i]) : result;
    if (set->open && PAPI_num_events(set->handle) <= 0)
        event_set_close(set);
}

void event_set_start(EventSet *set)
{
    int result = set->open ? PAPI_start(set->handle) : PAPI_OK;
    if (result != PAPI_OK) {
        refuse_the_rest(set, result);
        event_set_close(set);
    }
}

void event_set_stop(EventSet *set, int64_t *counts)
{
    long long values[MOST_COUNTERS] = {0};
    int result = set->open ? PAPI_stop(set->handle, values) : PAPI_OK;
    if (result != PAPI_OK)
        refuse_the_rest(set, result);
    for (uint32_t i = 0, next = 0; i < set->event_count; i++)
        counts[i] = set->results[i] == PAPI_OK ? values[next++] : -1;
}

void event_set_close(EventSet *set)
{
    if (!set->open)
        return;
    PAPI_cleanup_eventset(set->handle);
    PAPI_destroy_eventset(&set->handle);
    set->open = false;
}

const char *event_set_refusal(const EventSet *set, uint32_t event)
{
    if (set->results[event] == PAPI_OK)
        return NULL;
    const char *reason = PAPI_strerror(set->results[event]);
    return reason ? reason : "PAPI is not available";
}

/* ---- The names of events ---- */

typedef void EventVisitor(const PAPI_event_info_t *event, void *user);

/* `code` is PAPI's mask for the presets or for the native events. */
static void visit_family(int code, EventVisitor *visit, void *user)
{
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, CPU_COMPONENT) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        PAPI_event_info_t event;
        if (PAPI_get_event_info(code, &event) == PAPI_OK)
            visit(&event, user);
    }
}

static void visit_events(EventVisitor *visit, void *user)
{
    visit_family(PAPI_PRESET_MASK, visit, user);
    visit_family(PAPI_NATIVE_MASK, visit, user);
}

static void consider_event(const PAPI_event_info_t *event, void *suggestion)
{
    suggestion_consider(suggestion, event->symbol);
}

void counter_check_name(Trap *trap, const char *name)
{
    int code;
    if (!papi_is_ready() || PAPI_event_name_to_code(name, &code) == PAPI_OK)
        return;
    /* Where counting is forbidden altogether PAPI knows no native name, right or wrong. */
    const PAPI_component_info_t *component = PAPI_get_component_info(CPU_COMPONENT);
    bool is_preset = strncmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)) == 0;
    if (*name && !is_preset && (!component || component->disabled))
        return;
    Suggestion suggestion = {.wrong = name};
    visit_events(consider_event, &suggestion);
    MargayError error;
    error_set(&error, MARGAY_BAD_INPUT, "unknown counter '%s'", name);
    if (!suggestion_append(&suggestion, &error))
        error_append(&error, "; see 'margay list counters'");
    fail_with(trap, &error);
}

typedef struct Listing {
    MargayEntryVisitor *visit;
    void *user;
} Listing;

static void list_if_it_counts(const PAPI_event_info_t *event, void *user)
{
    const Listing *listing = user;
    const char *name = event->symbol;
    EventSet set;
    int64_t count;
    event_set_open(&set, &name, 1);
    event_set_start(&set);
    event_set_stop(&set, &count);
    event_set_close(&set);
    if (!event_set_refusal(&set, 0))
        listing->visit(&(MargayEntry){.name = name, .summary = event->long_descr}, listing->user);
}

void counters_list(MargayEntryVisitor *visit, void *user)
{
    if (papi_is_ready())
        visit_events(list_if_it_counts, &(Listing){visit, user});
}
