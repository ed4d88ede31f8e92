/* Makes the values that a report is built from. */
#ifndef MARGAY_SIM_CONFIG_VALUE_H
#define MARGAY_SIM_CONFIG_VALUE_H

#include "base/arena.h"

typedef ARRAY(MargayValue) Values;

static inline MargayValue value_null(void)
{
    return (MargayValue){.kind = MARGAY_NULL};
}

static inline MargayValue value_boolean(bool truth)
{
    return (MargayValue){.kind = MARGAY_BOOLEAN, .integer = truth};
}

static inline MargayValue value_integer(int64_t integer)
{
    return (MargayValue){.kind = MARGAY_INTEGER, .integer = integer};
}

static inline MargayValue value_real(double real)
{
    return (MargayValue){.kind = MARGAY_REAL, .real = real};
}

static inline MargayValue value_text(const char *text)
{
    return (MargayValue){.kind = MARGAY_TEXT, .text = text};
}

/* `kind` is MARGAY_LIST or MARGAY_MAP. */
static inline MargayValue value_of_items(MargayValueKind kind, Values values)
{
    return (MargayValue){.kind = kind, .count = values.count, .items = values.items};
}

/* `key` is NULL in a list. */
static inline void values_add(Arena *arena, Values *values, const char *key, MargayValue value)
{
    value.key = key;
    *ARRAY_ADD(arena, values) = value;
}

#endif
