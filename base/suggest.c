#include "base/suggest.h"

#include "base/trap.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = sizeof(Suggestion){0}.best - 1 };

static bool same_letter(char one, char other)
{
    return tolower((unsigned char)one) == tolower((unsigned char)other);
}

/* Edits between two names, where a swap of neighbours is one edit and case is none. */
static size_t edit_distance(const char *one, size_t rows, const char *other, size_t columns)
{
    size_t table[3][LONGEST + 1] = {{0}};
    for (size_t row = 0; row <= rows; row++) {
        size_t *now = table[row % 3], *last = table[(row + 2) % 3], *older = table[(row + 1) % 3];
        for (size_t at = 0; at <= columns; at++) {
            if (row == 0 || at == 0) {
                now[at] = row + at;
                continue;
            }
            size_t replace = last[at - 1] + !same_letter(one[row - 1], other[at - 1]);
            now[at] = MIN(replace, MIN(last[at], now[at - 1]) + 1);
            if (row > 1 && at > 1 && same_letter(one[row - 1], other[at - 2]) &&
                same_letter(one[row - 2], other[at - 1]))
                now[at] = MIN(now[at], older[at - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

void suggestion_consider(Suggestion *suggestion, const char *known)
{
    size_t wrong_length = strlen(suggestion->wrong), length = strlen(known);
    if (wrong_length > LONGEST || length > LONGEST)
        return;
    size_t distance = edit_distance(suggestion->wrong, wrong_length, known, length);
    bool near = distance <= (MAX(wrong_length, length) + 2) / 3 ||
                (wrong_length >= 3 && strcasestr(known, suggestion->wrong));
    if (near && (!suggestion->best[0] || distance < suggestion->distance)) {
        memcpy(suggestion->best, known, length + 1);
        suggestion->distance = distance;
    }
}

bool suggestion_append(const Suggestion *suggestion, MargayError *error)
{
    if (suggestion->best[0])
        error_append(error, "; did you mean '%s'?", suggestion->best);
    return suggestion->best[0];
}
