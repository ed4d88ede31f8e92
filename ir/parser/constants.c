/* Literals, and expressions over integers, which are 64 bits wide and wrap around. */
#include "ir/parser/constants.h"

#include "ir/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

typedef union Pun {
    uint64_t bits;
    double f64;
    uint32_t f32_bits;
    float f32;
} Pun;

static bool read_digits(const char *digits, int base, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(digits, &end, base);
    return *digits && !*end && !errno && !strpbrk(digits, "xX");
}

static bool read_integer(char *text, Constant *constant)
{
    char *last = text + strlen(text) - 1;
    bool is_unsigned = *last == 'U';
    if (is_unsigned)
        *last = '\0';
    int base = text[0] != '0' ? 10 : (text[1] | ' ') == 'x' ? 16 : (text[1] | ' ') == 'b' ? 2 : 8;
    bool good = read_digits(text + (base == 16 || base == 2 ? 2 : 0), base, &constant->bits);
    constant->type = is_unsigned || constant->bits > INT64_MAX ? TYPE_U64 : TYPE_S64;
    return good;
}

/* The caller's locale may have another decimal point. */
static bool read_decimal_fraction(const char *text, Constant *constant)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end;
    constant->type = TYPE_F64;
    constant->bits = (Pun){.f64 = strtod_l(text, &end, plain)}.bits;
    freelocale(plain);
    return !*end && !isinf((Pun){.bits = constant->bits}.f64);
}

static bool read_number(char *text, Constant *constant)
{
    int prefix = text[0] == '0' ? text[1] | ' ' : 0;
    if (prefix == 'f' || prefix == 'd') {
        constant->type = prefix == 'f' ? TYPE_F32 : TYPE_F64;
        return strlen(text + 2) == 2 * (size_t)type_bytes(constant->type) &&
               read_digits(text + 2, 16, &constant->bits);
    }
    return prefix != 'x' && strpbrk(text, ".eE") ? read_decimal_fraction(text, constant)
                                                 : read_integer(text, constant);
}

static Constant parse_literal(Lexer *lexer)
{
    Constant constant = {TYPE_S64, PTX_WARP_SIZE, lexer->token.place};
    if (lexer_accept(lexer, "WARP_SZ"))
        return constant;
    Token token = lexer_expect_kind(lexer, TOKEN_NUMBER, "a number");
    char text[LONGEST_NUMBER + 1];
    if (token.length <= LONGEST_NUMBER) {
        memcpy(text, token.text, token.length);
        text[token.length] = '\0';
        if (read_number(text, &constant))
            return constant;
    }
    source_fail(&lexer->source, token.place, "'%.*s' is not a number of at most 64 bits",
                SHOWN(token));
}

static uint64_t integer_of(const Lexer *lexer, Constant constant)
{
    if (type_is_float(constant.type))
        source_fail(&lexer->source, constant.place,
                    "expected an integer, found a floating-point number");
    return constant.bits;
}

static Constant parse_binary(Lexer *lexer, int least_precedence, int depth);

static Constant parse_unary(Lexer *lexer, int depth)
{
    Token sign = lexer->token;
    if (depth > MAX_NESTING)
        source_fail(&lexer->source, sign.place, "this expression nests deeper than the limit of %d",
                    MAX_NESTING);
    if (sign.kind != TOKEN_SIGN || !starts_constant(sign))
        return parse_literal(lexer);
    lexer_take(lexer);
    Constant value =
        *sign.text == '(' ? parse_binary(lexer, 1, depth + 1) : parse_unary(lexer, depth + 1);
    value.place = sign.place;
    if (*sign.text == '(')
        lexer_expect(lexer, ")");
    else if (*sign.text == '~')
        value = (Constant){TYPE_U64, ~integer_of(lexer, value), sign.place};
    else if (*sign.text == '-' && type_is_float(value.type))
        value.bits ^= UINT64_C(1) << (8 * type_bytes(value.type) - 1);
    else if (*sign.text == '-')
        value.bits = -value.bits;
    return value;
}

static int precedence(Token token)
{
    static const char *const LEVELS[] = {"|", "^", "&", "<>", "+-", "*/%"};
    if (token.kind != TOKEN_SIGN || token_is(token, "<") || token_is(token, ">"))
        return 0;
    for (size_t level = 0; level < LENGTH(LEVELS); level++)
        if (strchr(LEVELS[level], *token.text))
            return (int)level + 1;
    return 0;
}

static uint64_t calculate(char sign, uint64_t a, uint64_t b, bool is_signed)
{
    switch (sign) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '<':
        return a << b % 64;
    case '>':
        return is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '%':
        return a % b;
    case '/':
        return !is_signed ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    default:
        return a * b;
    }
}

static Constant parse_binary(Lexer *lexer, int least_precedence, int depth)
{
    Constant left = parse_unary(lexer, depth);
    while (precedence(lexer->token) >= least_precedence) {
        Token sign = lexer_take(lexer);
        Constant right = parse_binary(lexer, precedence(sign) + 1, depth);
        uint64_t a = integer_of(lexer, left), b = integer_of(lexer, right);
        char operation = *sign.text;
        if (!b && (operation == '/' || operation == '%'))
            source_fail(&lexer->source, sign.place, "division by zero");
        if (operation == '%' || (right.type == TYPE_U64 && operation != '<' && operation != '>'))
            left.type = TYPE_U64;
        left.bits = calculate(operation, a, b, left.type == TYPE_S64);
    }
    return left;
}

bool starts_constant(Token token)
{
    return token.kind == TOKEN_NUMBER || token_is(token, "WARP_SZ") ||
           (token.kind == TOKEN_SIGN && strchr("+-~(", *token.text));
}

Constant parse_constant(Lexer *lexer)
{
    return parse_binary(lexer, 1, 0);
}

uint64_t constant_bits(const Lexer *lexer, Constant constant, Type type)
{
    bool is_float = type_is_float(constant.type);
    if (constant.type == TYPE_F64 && type == TYPE_F32)
        return (Pun){.f32 = (float)(Pun){.bits = constant.bits}.f64}.f32_bits;
    if (is_float ? type_bytes(type) == type_bytes(constant.type) &&
                       (type_is_float(type) || type_is_bits(type))
                 : !type_is_float(type))
        return type_truncate(type, constant.bits);
    source_fail(&lexer->source, constant.place, "expected a constant of type .%s, found %s",
                type_spelling(type),
                !is_float                   ? "an integer"
                : constant.type == TYPE_F32 ? "an .f32"
                                            : "an .f64");
}

uint64_t parse_integer(Lexer *lexer, const char *what, uint64_t least, uint64_t most)
{
    Constant constant = parse_literal(lexer);
    if (integer_of(lexer, constant) < least || constant.bits > most)
        source_fail(&lexer->source, constant.place, "%s must be from %" PRIu64 " to %" PRIu64, what,
                    least, most);
    return constant.bits;
}

int64_t parse_offset(Lexer *lexer)
{
    if (!token_is(lexer->token, "+") && !token_is(lexer->token, "-"))
        return 0;
    return (int64_t)integer_of(lexer, parse_constant(lexer));
}
