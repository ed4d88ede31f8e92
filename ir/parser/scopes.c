/* What each name means, in nested scopes. An inner binding hides an outer one until it closes. */
#include "base/suggest.h"
#include "ir/builder.h"
#include "ir/limits.h"
#include "ir/parser/parser.h"

#include <ctype.h>

struct Binding {
    Token name;
    uint32_t depth;
    Binding *hidden;
    Operand meaning; /* Of a register, `reg` is NO_REGISTER until its first use. */
    Type type;       /* Of registers. */
    uint32_t count;  /* Of a range; else 0. */
    Map members;     /* Of a range: from the number of each used register to its own Binding. */
};

enum { LONGEST_NUMBER = 10 };

static Map *map_of(Parser *parser, const Binding *binding)
{
    if (!binding->depth)
        return &parser->globals;
    return binding->count ? &parser->ranges : &parser->names;
}

/* The innermost range that holds the name, with the name's number in it. */
static Binding *find_range(const Parser *parser, Token name, uint64_t *number)
{
    Binding *found = NULL;
    uint64_t value = 0, scale = 1;
    for (uint32_t digits = 1; digits < name.length && digits <= LONGEST_NUMBER; digits++) {
        uint32_t prefix = name.length - digits;
        if (!isdigit((unsigned char)name.text[prefix]))
            break;
        value += scale * (uint64_t)(name.text[prefix] - '0');
        scale *= 10;
        if (name.text[prefix] == '0' && digits > 1)
            continue;
        Binding *range = map_find(&parser->ranges, name.text, prefix);
        while (range && value >= range->count)
            range = range->hidden;
        if (range && (!found || range->depth > found->depth)) {
            found = range;
            *number = value;
        }
    }
    return found;
}

static _Noreturn void refuse_repeat(Parser *parser, Token name, const Binding *other)
{
    REFUSE(parser, name.place, "'%.*s' is also declared on line %u", SHOWN(name),
           other->name.place.line);
}

static Binding *find_binding(Parser *parser, Token name)
{
    uint64_t number = 0;
    Binding *single = map_find(&parser->names, name.text, name.length);
    Binding *range = find_range(parser, name, &number);
    if (!range && !single)
        return map_find(&parser->globals, name.text, name.length);
    if (!range || (single && single->depth > range->depth))
        return single;
    if (single && single->depth == range->depth)
        refuse_repeat(parser, single->name, range);
    MapEntry *member = map_entry(parser->scratch, &range->members, &number, sizeof number);
    if (!member->value) {
        Binding *binding = member->value = ARENA_NEW(parser->scratch, Binding, 1);
        *binding = (Binding){.meaning = range->meaning, .type = range->type};
    }
    return member->value;
}

static void bind(Parser *parser, Binding wanted)
{
    Binding *binding = ARENA_NEW(parser->scratch, Binding, 1);
    MapEntry *entry =
        map_entry(parser->scratch, map_of(parser, &wanted), wanted.name.text, wanted.name.length);
    *binding = wanted;
    binding->hidden = entry->value;
    if (binding->hidden && binding->hidden->depth == wanted.depth)
        refuse_repeat(parser, wanted.name, binding->hidden);
    if (token_is(wanted.name, "_") || token_is(wanted.name, "WARP_SZ"))
        REFUSE(parser, wanted.name.place, "the name '%.*s' is reserved", SHOWN(wanted.name));
    entry->value = binding;
    if (wanted.depth)
        *ARRAY_ADD(parser->scratch, &parser->open) = binding;
}

void scope_declare(Parser *parser, Token name, Operand meaning)
{
    bind(parser, (Binding){.name = name, .depth = parser->depth, .meaning = meaning});
}

void scope_declare_in_module(Parser *parser, Token name, Operand meaning)
{
    bind(parser, (Binding){.name = name, .meaning = meaning});
}

Operand scope_find_in_module(Parser *parser, Token name)
{
    const Binding *binding = map_find(&parser->globals, name.text, name.length);
    return binding ? binding->meaning : (Operand){.kind = OPERAND_NONE};
}

void scope_declare_registers(Parser *parser, Token name, Type type, uint32_t count)
{
    bind(parser, (Binding){.name = name,
                           .depth = parser->depth,
                           .meaning = register_operand(NO_REGISTER),
                           .type = type,
                           .count = count});
}

Operand scope_find(Parser *parser, Token name)
{
    Binding *binding = find_binding(parser, name);
    if (!binding)
        return (Operand){.kind = OPERAND_NONE};
    if (binding->meaning.kind == OPERAND_REGISTER && binding->meaning.reg == NO_REGISTER) {
        if (parser->function->registers.count > MAX_REGISTERS)
            REFUSE(parser, name.place, "this function uses more than the limit of %d registers",
                   MAX_REGISTERS);
        binding->meaning.reg = function_add_register(
            parser->arena, parser->function, token_text(parser->scratch, name), binding->type);
    }
    return binding->meaning;
}

/* Of a range, the name worth suggesting has the wrong name's number, or else is the last. */
static const char *nearest_member(Parser *parser, const Binding *range, Token wrong)
{
    uint32_t start = wrong.length;
    while (start > 0 && isdigit((unsigned char)wrong.text[start - 1]))
        start--;
    uint64_t number = 0;
    for (uint32_t at = start; at < wrong.length && number < range->count; at++)
        number = 10 * number + (uint64_t)(wrong.text[at] - '0');
    return arena_format(parser->scratch, "%.*s%u", SHOWN(range->name),
                        number < range->count ? (uint32_t)number : range->count - 1);
}

static _Noreturn void refuse_unknown(Parser *parser, Token name, const char *what, bool label)
{
    Suggestion suggestion = {.wrong = token_text(parser->scratch, name)};
    for (uint32_t i = 0; i < parser->open.count; i++) {
        const Binding *binding = parser->open.items[i];
        if ((binding->meaning.kind == OPERAND_BLOCK) == label)
            suggestion_consider(&suggestion, binding->count
                                                 ? nearest_member(parser, binding, name)
                                                 : token_text(parser->scratch, binding->name));
    }
    for (size_t i = 0; !label && i < parser->globals.capacity; i++)
        if (parser->globals.entries[i].key)
            suggestion_consider(&suggestion, parser->globals.entries[i].key);
    for (Special special = 0; !label && special < SPECIAL_COUNT; special++)
        suggestion_consider(&suggestion, special_spelling(special));
    MargayError problem;
    error_set(&problem, MARGAY_BAD_INPUT, "unknown %s '%.*s'", what, SHOWN(name));
    suggestion_append(&suggestion, &problem);
    REFUSE(parser, name.place, "%s", problem.message);
}

Operand scope_resolve(Parser *parser, Token name, const char *what)
{
    Operand meaning = scope_find(parser, name);
    if (meaning.kind == OPERAND_NONE)
        refuse_unknown(parser, name, what, false);
    return meaning;
}

Scope scope_open(Parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        REFUSE(parser, parser->lexer.token.place, "scopes nest deeper than the limit of %d",
               MAX_NESTING);
    return (Scope){parser->open.count, parser->label_uses.count};
}

/* Uses that this scope's labels do not answer are left for the scope around it. */
static void resolve_labels(Parser *parser, Scope scope)
{
    uint32_t kept = scope.first_label_use;
    for (uint32_t i = kept; i < parser->label_uses.count; i++) {
        LabelUse use = parser->label_uses.items[i];
        const Binding *binding = map_find(&parser->names, use.name.text, use.name.length);
        if (binding && binding->depth == parser->depth && binding->meaning.kind == OPERAND_BLOCK)
            *use.operand = binding->meaning;
        else if (parser->depth == 1)
            refuse_unknown(parser, use.name, "label", true);
        else
            parser->label_uses.items[kept++] = use;
    }
    parser->label_uses.count = kept;
}

void scope_close(Parser *parser, Scope scope)
{
    resolve_labels(parser, scope);
    while (parser->open.count > scope.first_binding) {
        Binding *binding = parser->open.items[--parser->open.count];
        map_entry(parser->scratch, map_of(parser, binding), binding->name.text,
                  binding->name.length)
            ->value = binding->hidden;
    }
    parser->depth--;
}
