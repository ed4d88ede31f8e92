/* Declarations of registers, variables and parameters, and the values that variables start with. */
#include "ir/builder.h"
#include "ir/limits.h"
#include "ir/parser/parser.h"

#include <string.h>

/* An array's dimensions, outermost first. A vector is one more. The first is 0 when left open. */
typedef struct Shape {
    uint64_t sizes[MAX_NESTING + 1];
    uint32_t rank;
} Shape;

typedef struct Initialiser {
    Variable *variable;
    Shape shape;
    ARRAY(uint8_t) bytes;
} Initialiser;

Space space_named(Token token)
{
    if (token.kind != TOKEN_DOTTED)
        return SPACE_GENERIC;
    Token word = {.text = token.text + 1, .length = token.length - 1};
    for (Space space = SPACE_GLOBAL; space <= SPACE_PARAM; space++)
        if (token_is(word, space_spelling(space)))
            return space;
    return SPACE_GENERIC;
}

static Type parse_type(Parser *parser)
{
    Token token = lexer_expect_kind(&parser->lexer, TOKEN_DOTTED, "a type");
    Type type = type_named(token.text + 1, token.length - 1);
    if (!type)
        REFUSE(parser, token.place, "unknown or unsupported type '%.*s'", SHOWN(token));
    return type;
}

static uint32_t parse_alignment(Parser *parser)
{
    Place place = parser->lexer.token.place;
    uint64_t alignment = parse_integer(&parser->lexer, "an alignment", 1, MAX_ALIGNMENT);
    if (alignment & (alignment - 1))
        REFUSE(parser, place, "an alignment must be a power of two");
    return (uint32_t)alignment;
}

void parse_registers(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, ".reg");
    Type type = parse_type(parser);
    do {
        Token name = lexer_expect_kind(lexer, TOKEN_NAME, "a register's name");
        if (!lexer_accept(lexer, "<")) {
            scope_declare_registers(parser, name, type, 0);
            continue;
        }
        uint64_t count = parse_integer(lexer, "a number of registers", 0, INT32_MAX);
        lexer_expect(lexer, ">");
        if (count)
            scope_declare_registers(parser, name, type, (uint32_t)count);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

/* All that stands before the name, and is common to the variables of one declaration. */
static Variable parse_element(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Variable element = {.space = space_named(lexer_take(lexer))};
    if (element.space == SPACE_GLOBAL && lexer_accept(lexer, ".attribute")) {
        lexer_expect(lexer, "(");
        lexer_expect(lexer, ".managed");
        lexer_expect(lexer, ")");
        element.is_managed = true;
    }
    if (lexer_accept(lexer, ".align"))
        element.alignment = parse_alignment(parser);
    element.vector = lexer_accept(lexer, ".v4") ? 4 : lexer_accept(lexer, ".v2") ? 2 : 1;
    Place place = lexer->token.place;
    element.type = parse_type(parser);
    if (element.type == TYPE_PRED)
        REFUSE(parser, place, "only a register can be a predicate");
    element.bytes = (uint64_t)element.vector * type_bytes(element.type);
    if (element.alignment < element.bytes)
        element.alignment = (uint32_t)element.bytes;
    return element;
}

static void parse_dimensions(Parser *parser, Variable *variable, Shape *shape)
{
    Lexer *lexer = &parser->lexer;
    for (shape->rank = 0; lexer_accept(lexer, "["); lexer_expect(lexer, "]")) {
        if (shape->rank == MAX_NESTING)
            REFUSE(parser, variable->place, "an array has at most %d dimensions", MAX_NESTING);
        uint64_t size = 0;
        if (shape->rank || !token_is(lexer->token, "]"))
            size = constant_bits(lexer, parse_constant(lexer), TYPE_U64);
        if (size > MAX_VARIABLE_BYTES / variable->bytes)
            REFUSE(parser, variable->place, "'%s' is larger than the limit of %llu GiB",
                   variable->name, MAX_VARIABLE_BYTES >> 30);
        if (!size && shape->rank)
            REFUSE(parser, variable->place, "only the first dimension of '%s' may be empty",
                   variable->name);
        variable->is_array = true;
        variable->bytes *= size ? size : 1;
        shape->sizes[shape->rank++] = size;
    }
    if (variable->vector > 1)
        shape->sizes[shape->rank++] = variable->vector;
}

static Variable *parse_declarator(Parser *parser, const Variable *element, Token name, Shape *shape)
{
    Variable *variable = ARENA_NEW(parser->arena, Variable, 1);
    *variable = *element;
    variable->name = token_text(parser->arena, name);
    variable->place = name.place;
    parse_dimensions(parser, variable, shape);
    return variable;
}

static void parse_relocation(Parser *parser, Variable *variable, uint64_t at)
{
    Lexer *lexer = &parser->lexer;
    Relocation relocation = {.at = at};
    relocation.generic =
        token_is(lexer->next, "(") && lexer_accept(lexer, "generic") && lexer_accept(lexer, "(");
    Token name = lexer_expect_kind(lexer, TOKEN_NAME, "a value");
    Operand target = scope_resolve(parser, name, "variable or function");
    if (relocation.generic)
        lexer_expect(lexer, ")");
    relocation.offset = parse_offset(lexer);
    if (target.kind == OPERAND_VARIABLE)
        relocation.variable = target.variable;
    else if (target.kind == OPERAND_FUNCTION)
        relocation.function = target.function;
    else
        REFUSE(parser, name.place, "'%.*s' has no address", SHOWN(name));
    *ARRAY_ADD(parser->arena, &variable->relocations) = relocation;
}

static void parse_initial_value(Parser *parser, Initialiser *initialiser)
{
    Lexer *lexer = &parser->lexer;
    Variable *variable = initialiser->variable;
    uint64_t bits = 0;
    if (starts_constant(lexer->token))
        bits = constant_bits(lexer, parse_constant(lexer), variable->type);
    else
        parse_relocation(parser, variable, initialiser->bytes.count);
    for (uint32_t i = 0; i < type_bytes(variable->type); i++)
        *ARRAY_ADD(parser->scratch, &initialiser->bytes) = (uint8_t)(bits >> 8 * i);
}

/* Reads the list for one dimension, whose items start at `at`. Returns their number. */
static uint64_t parse_initial_list(Parser *parser, Initialiser *initialiser, uint32_t level,
                                   uint64_t at)
{
    Lexer *lexer = &parser->lexer;
    const Shape *shape = &initialiser->shape;
    /* After a short row the ISA fills in zeros, but ptxas closes the gap. */
    if (at != initialiser->bytes.count)
        REFUSE(parser, lexer->token.place, "the row before this one is short; write out its zeros");
    if (level == shape->rank) {
        parse_initial_value(parser, initialiser);
        return 1;
    }
    uint64_t stride = type_bytes(initialiser->variable->type), count = 0;
    for (uint32_t inner = level + 1; inner < shape->rank; inner++)
        stride *= shape->sizes[inner];
    lexer_expect(lexer, "{");
    do {
        if (count && count == shape->sizes[level])
            REFUSE(parser, lexer->token.place, "too many values for '%s'",
                   initialiser->variable->name);
        parse_initial_list(parser, initialiser, level + 1, at + stride * count++);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, "}");
    return count;
}

/* Until here the size of an array whose first dimension is open is that of one row. */
static void parse_initialiser(Parser *parser, Initialiser *initialiser)
{
    Variable *variable = initialiser->variable;
    uint64_t rows = 0;
    if (lexer_accept(&parser->lexer, "=")) {
        rows = parse_initial_list(parser, initialiser, 0, 0);
        variable->initial_bytes = initialiser->bytes.count;
        variable->initial = memcpy(ARENA_NEW(parser->arena, uint8_t, variable->initial_bytes),
                                   initialiser->bytes.items, variable->initial_bytes);
    }
    if (variable->is_array && !initialiser->shape.sizes[0])
        variable->bytes *= rows;
}

void parse_variables(Parser *parser, Linkage linkage)
{
    Lexer *lexer = &parser->lexer;
    Variable element = parse_element(parser);
    element.linkage = linkage;
    do {
        Token name = lexer_expect_kind(lexer, TOKEN_NAME, "a variable's name");
        Initialiser initialiser = {0};
        Variable *variable = initialiser.variable =
            parse_declarator(parser, &element, name, &initialiser.shape);
        scope_declare(parser, name, variable_operand(variable, 0));
        parse_initialiser(parser, &initialiser);
        if (parser->function)
            *ARRAY_ADD(parser->arena, &parser->function->variables) = variable;
        else
            module_add_variable(parser->module, variable);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

/* `.ptr .global .align 16` promises something of the memory pointed to, and changes no result. */
static void skip_pointer_attributes(Parser *parser)
{
    if (!lexer_accept(&parser->lexer, ".ptr"))
        return;
    if (space_named(parser->lexer.token))
        lexer_take(&parser->lexer);
    if (lexer_accept(&parser->lexer, ".align"))
        parse_alignment(parser);
}

Parameter parse_parameter(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Parameter parameter = {.reg = NO_REGISTER};
    Token name;
    if (lexer_accept(lexer, ".reg")) {
        Type type = parse_type(parser);
        name = lexer_expect_kind(lexer, TOKEN_NAME, "a parameter's name");
        parameter.reg = function_add_register(parser->arena, parser->function,
                                              token_text(parser->scratch, name), type);
    } else if (token_is(lexer->token, ".param")) {
        Variable element = parse_element(parser);
        skip_pointer_attributes(parser);
        name = lexer_expect_kind(lexer, TOKEN_NAME, "a parameter's name");
        Shape shape;
        parameter.variable = parse_declarator(parser, &element, name, &shape);
        if (parameter.variable->is_array && !shape.sizes[0])
            REFUSE(parser, name.place, "a parameter without a size is not supported");
    } else {
        lexer_fail_expected(lexer, "'.param' or '.reg'");
    }
    if (!token_is(name, "_"))
        scope_declare(parser, name,
                      parameter.variable ? variable_operand(parameter.variable, 0)
                                         : register_operand(parameter.reg));
    return parameter;
}
