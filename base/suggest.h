/* Finds the known name nearest to a misspelt one. */
#ifndef MARGAY_BASE_SUGGEST_H
#define MARGAY_BASE_SUGGEST_H

#include "margay.h"

/* Start one as `(Suggestion){.wrong = name}`, and show it every known name. */
typedef struct Suggestion {
    const char *wrong;
    char best[128];
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *known);

/* Appends "; did you mean 'NAME'?" to the message if some name was near enough, and says so. */
bool suggestion_append(const Suggestion *suggestion, MargayError *error);

#endif
