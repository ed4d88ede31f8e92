/* What the parts of the parser share. It descends recursively, in one pass over the text:
 * functions.c reads the module and its bodies, and calls on variables.c and instructions.c, while
 * scopes.c says what each name means. What needs no text to check is left to the verifier. */
#ifndef MARGAY_IR_PARSER_PARSER_H
#define MARGAY_IR_PARSER_PARSER_H

#include "ir/parser/constants.h"

typedef struct Binding Binding;

typedef struct LabelUse {
    Token name;
    Operand *operand;
} LabelUse;

typedef struct Parser {
    Lexer lexer;
    Arena *arena, *scratch;
    Module *module;
    Function *function; /* Whose parameters or body are being read. */

    uint32_t depth;             /* Of scopes; the module's is 0. */
    Map globals;                /* To the Binding in the module's scope. */
    Map names, ranges;          /* To the innermost Binding. A range `%r<9>` goes by its `%r`. */
    ARRAY(Binding *) open;      /* The bindings of all open scopes, in order. */
    ARRAY(LabelUse) label_uses; /* Those not yet resolved. */
} Parser;

#define REFUSE(parser, place, ...) source_fail(&(parser)->lexer.source, place, __VA_ARGS__)

static inline const char *token_text(Arena *arena, Token token)
{
    return arena_text(arena, token.text, token.length);
}

/* ---- scopes.c ---- */

/* A label may be used before it is declared, so its uses are resolved as scopes close. */
typedef struct Scope {
    uint32_t first_binding, first_label_use;
} Scope;

Scope scope_open(Parser *parser);
void scope_close(Parser *parser, Scope scope);

void scope_declare(Parser *parser, Token name, Operand meaning);
/* `count` is 0 for one register. A register joins the function at its first use. */
void scope_declare_registers(Parser *parser, Token name, Type type, uint32_t count);

/* A function's name is read after its results, when its own scope is already open. */
Operand scope_find_in_module(Parser *parser, Token name);
void scope_declare_in_module(Parser *parser, Token name, Operand meaning);

/* OPERAND_NONE if the name is not declared. */
Operand scope_find(Parser *parser, Token name);
/* `what` is what was wanted, for the message that refuses an unknown name. */
Operand scope_resolve(Parser *parser, Token name, const char *what);

/* ---- variables.c ---- */

/* Each of these starts at the state space. The first two read to the semicolon. */
void parse_registers(Parser *parser);
void parse_variables(Parser *parser, Linkage linkage);
Parameter parse_parameter(Parser *parser);

/* The state space that a directive names, or SPACE_GENERIC. */
Space space_named(Token token);

/* ---- instructions.c ---- */

Instruction parse_instruction(Parser *parser);

#endif
