/* IR to PTX text. Every device function is declared first, so the order of definitions is free.
 * Names that repeat inside a function, or that hide one of the module's, get a number. */
#include "ir/spelling.h"
#include "ir/text.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 80, VALUES_PER_LINE = 16 };

/* The names inside the function being printed. */
typedef struct Names {
    Map taken, by_address;
    const char **by_register;
    ARRAY(uint32_t) used_registers; /* Other than parameters, in order of first use. */
    ARRAY(const Function *) prototypes;
    uint32_t repeats;
} Names;

typedef struct Printer {
    const Module *module;
    FILE *file;
    Arena *scratch;
    const Function *function;
    Names names;
} Printer;

#define PRINT(printer, ...) fprintf((printer)->file, __VA_ARGS__)

/* ---- Names ---- */

static bool is_taken(const Printer *printer, const char *name)
{
    size_t length = strlen(name);
    return map_find(&printer->names.taken, name, length) ||
           map_find(&printer->module->names, name, length) ||
           special_named(name, length) != SPECIAL_COUNT || strcmp(name, "_") == 0;
}

static char *unique_name(Printer *printer, const char *wanted)
{
    char *name = arena_text(printer->scratch, wanted, strlen(wanted));
    while (is_taken(printer, name))
        name = arena_format(printer->scratch, "%s_%u", wanted, ++printer->names.repeats);
    return map_entry(printer->scratch, &printer->names.taken, name, strlen(name))->value = name;
}

/* The name inside the function, or NULL. */
static const char *given_name(const Printer *printer, const void *address)
{
    return map_find(&printer->names.by_address, &address, sizeof address);
}

static const char *give_name(Printer *printer, const void *address, const char *wanted)
{
    MapEntry *entry =
        map_entry(printer->scratch, &printer->names.by_address, &address, sizeof address);
    if (!entry->value)
        entry->value = unique_name(printer, wanted);
    return entry->value;
}

static const char *variable_name(const Printer *printer, const Variable *variable)
{
    const char *name = given_name(printer, variable);
    return name ? name : variable->name;
}

static const char *register_name(Printer *printer, uint32_t reg)
{
    const char **name = &printer->names.by_register[reg];
    if (!*name)
        *name = unique_name(printer, printer->function->registers.items[reg].name);
    return *name;
}

static void note_register(uint32_t reg, bool written, void *user)
{
    (void)written;
    Printer *printer = user;
    if (reg == CARRY_REGISTER || printer->names.by_register[reg])
        return;
    register_name(printer, reg);
    *ARRAY_ADD(printer->scratch, &printer->names.used_registers) = reg;
}

static void name_body(Printer *printer)
{
    const Function *function = printer->function;
    for (uint32_t i = 0; i < function->variables.count; i++)
        give_name(printer, function->variables.items[i], function->variables.items[i]->name);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        if (function->blocks.items[i]->label)
            give_name(printer, function->blocks.items[i], function->blocks.items[i]->label);
    FOR_EACH_INSTRUCTION (instruction, function) {
        instruction_visit_registers(instruction, note_register, printer);
        if (instruction->opcode == OP_BRA)
            give_name(printer, instruction->operands[0].block, "$L");
        if (instruction->opcode != OP_CALL ||
            instruction->operands[CALL_PROTOTYPE].kind == OPERAND_NONE)
            continue;
        const Function *prototype = call_signature(instruction);
        if (!given_name(printer, prototype))
            *ARRAY_ADD(printer->scratch, &printer->names.prototypes) = prototype;
        give_name(printer, prototype, prototype->name);
    }
}

/* ---- Values ---- */

static void print_constant(Printer *printer, Type type, uint64_t bits)
{
    uint64_t negative = type_truncate(type, -bits);
    if (type == TYPE_F32)
        PRINT(printer, "0f%08" PRIX64, bits);
    else if (type == TYPE_F64)
        PRINT(printer, "0d%016" PRIX64, bits);
    else if (type_is_signed(type) && negative < bits)
        PRINT(printer, "-%" PRIu64, negative);
    else if (bits > INT64_MAX || (type_is_bits(type) && bits > UINT8_MAX))
        PRINT(printer, "0x%" PRIx64, bits);
    else
        PRINT(printer, "%" PRIu64, bits);
}

static void print_offset(Printer *printer, int64_t offset)
{
    if (offset)
        PRINT(printer, "+%" PRId64, offset);
}

static void print_scalar(Printer *printer, const Operand *operand, Type type)
{
    if (operand->negated)
        PRINT(printer, "!");
    if (operand->kind == OPERAND_REGISTER)
        PRINT(printer, "%s", register_name(printer, operand->reg));
    else if (operand->kind == OPERAND_IMMEDIATE)
        print_constant(printer, type, operand->bits);
    else if (operand->kind == OPERAND_SPECIAL)
        PRINT(printer, "%s", special_spelling(operand->special));
    else if (operand->kind == OPERAND_VARIABLE)
        PRINT(printer, "%s", variable_name(printer, operand->variable));
    else if (operand->kind == OPERAND_FUNCTION)
        PRINT(printer, "%s", operand->function->name);
    else if (operand->kind == OPERAND_BLOCK)
        PRINT(printer, "%s", given_name(printer, operand->block));
    else
        PRINT(printer, "_");
    print_offset(printer, operand->offset);
}

/* ---- Instructions ---- */

static void print_operand(Printer *printer, const Operand *operand, const Role *role)
{
    if (role->kind == ROLE_ADDRESS) {
        PRINT(printer, "[");
        print_scalar(printer, operand, TYPE_U64);
        PRINT(printer, "]");
    } else if (operand->kind == OPERAND_LIST) {
        for (uint32_t i = 0; i < operand->count; i++) {
            fputs(role->paired ? (i ? "|" : "") : (i ? ", " : "{"), printer->file);
            print_scalar(printer, &operand->items[i], role_item_type(role, operand->count, i));
        }
        fputs(role->paired ? "" : "}", printer->file);
    } else {
        print_scalar(printer, operand, role->type);
    }
}

static void print_arguments(Printer *printer, const Operand *list, const Function *callee,
                            const Parameters *formals)
{
    PRINT(printer, "(");
    for (uint32_t i = 0; i < list->count; i++) {
        fputs(i ? ", " : "", printer->file);
        print_scalar(printer, &list->items[i], parameter_type(callee, formals->items[i]));
    }
    PRINT(printer, ")");
}

static void print_call(Printer *printer, const Instruction *call)
{
    const Function *callee = call_signature(call);
    PRINT(printer, " ");
    if (callee->results.count) {
        print_arguments(printer, &call->operands[CALL_RESULTS], callee, &callee->results);
        PRINT(printer, ", ");
    }
    print_scalar(printer, &call->operands[CALL_CALLEE], TYPE_U64);
    PRINT(printer, ", ");
    print_arguments(printer, &call->operands[CALL_ARGUMENTS], callee, &callee->parameters);
    if (call->operands[CALL_PROTOTYPE].kind != OPERAND_NONE)
        PRINT(printer, ", %s", given_name(printer, callee));
}

static void print_instruction(Printer *printer, const Instruction *instruction)
{
    for (const char *line = instruction->pragma, *end; line; line = *end ? end + 1 : NULL) {
        end = strchrnul(line, '\n');
        PRINT(printer, "    .pragma \"%.*s\";\n", (int)(end - line), line);
    }
    PRINT(printer, "    ");
    if (instruction->guard != NO_REGISTER)
        PRINT(printer, "@%s%s ", instruction->guard_negated ? "!" : "",
              register_name(printer, instruction->guard));
    PRINT(printer, "%s", instruction_spelling(instruction).text);
    Roles roles = instruction_roles(instruction);
    if (instruction->opcode == OP_CALL)
        print_call(printer, instruction);
    else
        for (uint32_t i = 0; i < roles.count; i++)
            if (instruction->operands[i].kind != OPERAND_NONE) {
                fputs(i ? ", " : " ", printer->file);
                print_operand(printer, &instruction->operands[i], &roles.items[i]);
            }
    PRINT(printer, ";\n");
}

/* ---- Declarations ---- */

static void print_linkage(Printer *printer, Linkage linkage)
{
    if (linkage)
        PRINT(printer, "%s ", linkage_directive(linkage));
}

static void print_declarator(Printer *printer, const Variable *variable, const char *name)
{
    uint32_t element_bytes = variable->vector * type_bytes(variable->type);
    print_linkage(printer, variable->linkage);
    PRINT(printer, ".%s ", space_spelling(variable->space));
    if (variable->alignment > element_bytes)
        PRINT(printer, ".align %u ", variable->alignment);
    if (variable->vector > 1)
        PRINT(printer, ".v%u ", variable->vector);
    PRINT(printer, ".%s %s", type_spelling(variable->type), name);
    if (variable->is_array && variable->bytes)
        PRINT(printer, "[%" PRIu64 "]", variable->bytes / element_bytes);
    else if (variable->is_array)
        PRINT(printer, "[]");
}

/* `next` is the first relocation that has not been printed. They are in order of address. */
static void print_initial_value(Printer *printer, const Variable *variable, uint64_t at,
                                uint32_t *next)
{
    if (*next < variable->relocations.count && variable->relocations.items[*next].at == at) {
        const Relocation *relocation = &variable->relocations.items[(*next)++];
        PRINT(printer, relocation->generic ? "generic(%s)" : "%s",
              relocation->variable ? variable_name(printer, relocation->variable)
                                   : relocation->function->name);
        print_offset(printer, relocation->offset);
        return;
    }
    uint64_t bits = 0;
    for (uint32_t i = 0; i < type_bytes(variable->type) && at + i < variable->initial_bytes; i++)
        bits |= (uint64_t)variable->initial[at + i] << 8 * i;
    print_constant(printer, variable->type, bits);
}

static void print_initialiser(Printer *printer, const Variable *variable)
{
    uint32_t next = 0;
    fputs(variable->is_array ? " = {" : " = ", printer->file);
    for (uint64_t at = 0, element = 0; at < variable->initial_bytes; element++) {
        fputs(!element ? "" : element % VALUES_PER_LINE ? ", " : ",\n    ", printer->file);
        for (uint32_t i = 0; i < variable->vector; i++, at += type_bytes(variable->type)) {
            fputs(i ? ", " : variable->vector > 1 ? "{" : "", printer->file);
            print_initial_value(printer, variable, at, &next);
        }
        fputs(variable->vector > 1 ? "}" : "", printer->file);
    }
    fputs(variable->is_array ? "}" : "", printer->file);
}

static void print_variable(Printer *printer, const Variable *variable, const char *indent)
{
    PRINT(printer, "%s", indent);
    print_declarator(printer, variable, variable_name(printer, variable));
    if (variable->initial_bytes)
        print_initialiser(printer, variable);
    PRINT(printer, ";\n");
}

static void print_registers(Printer *printer, Type type)
{
    int column = 0;
    for (uint32_t i = 0; i < printer->names.used_registers.count; i++) {
        uint32_t reg = printer->names.used_registers.items[i];
        if (printer->function->registers.items[reg].type != type)
            continue;
        if (column && column < LINE_WIDTH) {
            column += PRINT(printer, ", %s", register_name(printer, reg));
            continue;
        }
        fputs(column ? ";\n" : "", printer->file);
        column =
            PRINT(printer, "    .reg .%s %s", type_spelling(type), register_name(printer, reg));
    }
    fputs(column ? ";\n" : "", printer->file);
}

/* Those of a function other than the one being printed belong to a prototype, and have no names. */
static void print_parameters(Printer *printer, const Function *owner, const Parameters *parameters,
                             bool one_a_line)
{
    bool named = owner == printer->function;
    PRINT(printer, "(");
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Variable *variable = parameters->items[i].variable;
        uint32_t reg = parameters->items[i].reg;
        PRINT(printer, "%s%s", i ? "," : "", one_a_line ? "\n    " : i ? " " : "");
        if (variable)
            print_declarator(printer, variable,
                             named ? give_name(printer, variable, variable->name) : "_");
        else
            PRINT(printer, ".reg .%s %s", type_spelling(owner->registers.items[reg].type),
                  named ? register_name(printer, reg) : "_");
    }
    PRINT(printer, ")");
}

static void print_signature(Printer *printer, const Function *function)
{
    bool named = function == printer->function;
    if (function->results.count) {
        print_parameters(printer, function, &function->results, false);
        PRINT(printer, " ");
    }
    PRINT(printer, "%s", named ? function->name : "_ ");
    print_parameters(printer, function, &function->parameters, named);
}

/* ---- Functions and the module ---- */

static void start_function(Printer *printer, const Function *function)
{
    printer->function = function;
    printer->names = (Names){
        .by_register = ARENA_NEW(printer->scratch, const char *, function->registers.count)};
    PRINT(printer, "\n");
    print_linkage(printer, function->linkage);
    fputs(function->is_kernel ? ".entry " : ".func ", printer->file);
    print_signature(printer, function);
}

static void print_tuning(Printer *printer, const Function *function)
{
    const uint32_t *most = function->max_threads, *required = function->required_threads;
    if (most[0])
        PRINT(printer, "\n.maxntid %u, %u, %u", most[0], most[1], most[2]);
    if (required[0])
        PRINT(printer, "\n.reqntid %u, %u, %u", required[0], required[1], required[2]);
    if (function->max_registers)
        PRINT(printer, "\n.maxnreg %u", function->max_registers);
    if (function->min_blocks)
        PRINT(printer, "\n.minnctapersm %u", function->min_blocks);
}

static void print_definition(Printer *printer, const Function *function)
{
    start_function(printer, function);
    print_tuning(printer, function);
    PRINT(printer, "\n{\n");
    name_body(printer);
    for (Type type = TYPE_PRED; type < TYPE_COUNT; type++)
        print_registers(printer, type);
    for (uint32_t i = 0; i < function->variables.count; i++)
        print_variable(printer, function->variables.items[i], "    ");
    for (uint32_t i = 0; i < printer->names.prototypes.count; i++) {
        PRINT(printer, "    %s: .callprototype ",
              given_name(printer, printer->names.prototypes.items[i]));
        print_signature(printer, printer->names.prototypes.items[i]);
        PRINT(printer, ";\n");
    }
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const Block *block = function->blocks.items[i];
        if (given_name(printer, block))
            PRINT(printer, "%s:\n", given_name(printer, block));
        for (uint32_t at = 0; at < block->instructions.count; at++)
            print_instruction(printer, &block->instructions.items[at]);
    }
    PRINT(printer, "}\n");
}

static void print_definitions(Printer *printer, bool kernels)
{
    for (uint32_t i = 0; i < printer->module->functions.count; i++) {
        const Function *function = printer->module->functions.items[i];
        if (function->blocks.count && function->is_kernel == kernels)
            print_definition(printer, function);
    }
}

static void print_module(Arena *scratch, void *user)
{
    Printer *printer = user;
    const Module *module = printer->module;
    printer->scratch = scratch;
    PRINT(printer, ".version %u.%u\n.target sm_%u\n.address_size 64\n", module->version / 10,
          module->version % 10, module->target);
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->is_kernel || !module->functions.items[i]->blocks.count) {
            start_function(printer, module->functions.items[i]);
            PRINT(printer, ";\n");
        }
    for (uint32_t i = 0; i < module->variables.count; i++)
        print_variable(printer, module->variables.items[i], i ? "" : "\n");
    print_definitions(printer, false);
    print_definitions(printer, true);
}

void module_print(const Module *module, FILE *file)
{
    with_scratch(module->arena->trap, print_module, &(Printer){.module = module, .file = file});
}
