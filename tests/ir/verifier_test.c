/* The verifier catches what a faulty pass could leave behind. */
#include "ir/builder.h"
#include "tests/support/ptx.h"

#include <criterion/criterion.h>
#include <string.h>

static Module *module;
static Function *other, *kernel;
static Instruction *code;

enum { STORE, ADD_LOW, ADD_HIGH, CALL, BRANCH };

static void set_up(void)
{
    module = ptx_parse(PTX_HEADER ".func other(.param .b32 x) { .local .b32 own; }\n"
                                  ".entry kernel() { .reg .b32 r; .param .b32 argument;\n"
                                  "st.param.b32 [argument], r;\n"
                                  "add.cc.u32 r, r, 1;\n"
                                  "addc.u32 r, r, 1;\n"
                                  "call other, (argument);\n"
                                  "bra end; end: ret; }");
    other = module->functions.items[0];
    kernel = module->functions.items[1];
    code = kernel->blocks.items[0]->instructions.items;
}

TestSuite(verifier, .init = set_up);

static void expect_problem(const char *problem)
{
    const char *error = ptx_verify_error(module);
    cr_expect(error && strstr(error, problem), "got: %s", error ? error : "no error");
}

Test(verifier, a_branch_stays_inside_its_function)
{
    code[BRANCH].operands[0].block = other->blocks.items[0];
    expect_problem("test.ptx:10:1: operand 1 of 'bra' is not a block of its function");
}

Test(verifier, a_register_belongs_to_its_function_and_is_not_the_carry_flag)
{
    code[ADD_LOW].operands[1].reg = kernel->registers.count;
    expect_problem("is not a register of its function");
    code[STORE].guard = CARRY_REGISTER;
    expect_problem("the guard is not a register of its function");
}

Test(verifier, a_variable_of_another_function_cannot_be_seen)
{
    code[STORE].operands[0].variable = other->variables.items[0];
    expect_problem("names 'own', which its function cannot see");
}

Test(verifier, a_callee_is_listed_in_the_module)
{
    module->functions.items++;
    module->functions.count--;
    expect_problem("'other', which is not a function of the module");
}

Test(verifier, nothing_has_two_owners)
{
    *ARRAY_ADD(module->arena, &kernel->variables) = other->variables.items[0];
    expect_problem("'own' is listed in two places");
}

Test(verifier, names_in_the_module_differ)
{
    other->name = kernel->name;
    expect_problem("two of the name 'kernel'");
}

Test(verifier, the_last_block_does_not_fall_through)
{
    kernel->blocks.items[1]->instructions.count = 0;
    expect_problem("'kernel' can run past its last block");
}

Test(verifier, only_the_last_instruction_of_a_block_branches)
{
    code[STORE] = code[BRANCH];
    expect_problem("in the middle of a basic block");
}

Test(verifier, a_changed_modifier_needs_its_form_selected_again)
{
    modifiers_add(&code[ADD_HIGH].modifiers, MOD_CC);
    expect_problem("this 'addc' does not match its form");
    instruction_select_form(&code[ADD_HIGH]);
    cr_expect_null(ptx_verify_error(module));
}

Test(verifier, an_immediate_is_zero_extended)
{
    code[ADD_LOW].operands[2].bits = UINT64_MAX;
    expect_problem("has more bits than its type");
}

Test(verifier, a_carry_chain_starts_in_its_own_function)
{
    code[ADD_LOW] = code[STORE];
    expect_problem("test.ptx:8:1: a carry chain is cut");
}

Test(verifier, a_carry_chain_does_not_cross_a_call_that_a_pass_added)
{
    Instruction call = code[CALL];
    code[CALL] = code[ADD_HIGH];
    code[ADD_HIGH] = call;
    cr_expect_null(ptx_verify_error(module));
    code[ADD_HIGH].overhead = true;
    expect_problem("a carry chain is cut");
}

Test(verifier, a_carry_chain_may_cross_blocks_in_any_order)
{
    const char *text = PTX_HEADER ".entry k() { .reg .b32 r; bra c; a: addc.u32 r, r, 0; ret;"
                                  "b: bra a; c: add.cc.u32 r, r, r; d: bra b; }";
    cr_expect_null(ptx_parse_error(text, strlen(text)));
}

Test(verifier, an_argument_is_stored_in_the_function_that_makes_the_call)
{
    code[CALL] = instruction_clone(module->arena, &code[ADD_HIGH]);
    expect_problem("test.ptx:6:1: a call sequence is cut");
}
