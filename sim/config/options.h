/* The one table of settings, behind the library, the command line and experiment files. */
#ifndef MARGAY_SIM_CONFIG_OPTIONS_H
#define MARGAY_SIM_CONFIG_OPTIONS_H

#include "sim/config/config.h"
#include "sim/config/scalar.h"

/* A Config in the making. */
typedef struct Resolution {
    Arena *arena;
    Config *config;
    ARRAY(Assignment) overrides; /* From `set`. No two have the same key. */
} Resolution;

typedef struct Option Option;

struct Option {
    const char *name, *syntax, *preset, *summary; /* As in MargayEntry. */
    /* Stores the value in the Config, and returns it as the report shows it. `text` is NULL for
     * the default. It may use what the options above it have stored. */
    MargayValue (*read)(Resolution *resolution, const Option *option, const char *text);
    const char *alias;
    bool collects;   /* Its values are the overrides. */
    bool reads_file; /* So it is read only once it is final. */
};

extern const Option options[];
extern const size_t option_count;

#endif
