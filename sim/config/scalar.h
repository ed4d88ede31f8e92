/* Reads one number, switch or choice from text. A mistake is a fail() that starts with `what`. */
#ifndef MARGAY_SIM_CONFIG_SCALAR_H
#define MARGAY_SIM_CONFIG_SCALAR_H

#include "base/arena.h"

int64_t scalar_integer(Trap *trap, const char *what, const char *text, int64_t minimum,
                       int64_t maximum);

/* An integer that may end in K, M or G (or KB, KiB and so on), each 1024 times the last. */
int64_t scalar_size(Trap *trap, const char *what, const char *text, int64_t minimum,
                    int64_t maximum);

bool scalar_boolean(Trap *trap, const char *what, const char *text);

/* The position of `text` among `choices`, which are written "one|other". */
uint32_t scalar_choice(Arena *arena, const char *what, const char *text, const char *choices);

typedef ARRAY(char *) Words;

/* The parts of `text` between separators, without the spaces around them. There is always one. */
Words split_words(Arena *arena, const char *text, char separator);

/* Cuts "KEY=VALUE" at its first equals sign. */
typedef struct Assignment {
    const char *key, *value;
} Assignment;

Assignment split_assignment(Arena *arena, const char *what, const char *text);

#endif
