/* Resolves settings that are written as on a command line: "warp-size=8 set=l1.size=32K". */
#ifndef MARGAY_TESTS_CONFIG_RESOLVE_H
#define MARGAY_TESTS_CONFIG_RESOLVE_H

#include "sim/config/config.h"

/* Owns every result, until release_configs(). */
extern Arena config_arena;
void release_configs(void);

/* Ends the test if the settings are refused. */
const Config *resolve(const char *words);

bool is_accepted(const char *words);

/* Expects bad input, with a message that holds `part`. */
void expect_refusal(const char *words, const char *part);

/* What the report would show for a setting. */
const MargayValue *echoed(const Config *config, const char *key);

#endif
