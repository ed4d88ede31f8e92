/* PTX text to IR and back. Errors are fail()s through the arena's trap, as `file:line:column`. */
#ifndef MARGAY_IR_TEXT_H
#define MARGAY_IR_TEXT_H

#include "ir/module.h"

#include <stdio.h>

/* The result has been verified. */
Module *module_parse(Arena *arena, const char *file_name, const char *text, size_t size);

void module_verify(const Module *module);

/* The output parses back to the same text. */
void module_print(const Module *module, FILE *file);

#endif
