/* Builds a text file into the program. */
#ifndef MARGAY_BASE_EMBED_H
#define MARGAY_BASE_EMBED_H

/* Defines `const char name[]`: the file's bytes and a closing zero. `path` starts at the project's
 * root. The compiler does not see the file, so mk/embedded.mk has to list it as a dependency. */
#define EMBED_TEXT(name, path)                \
    __asm__(".pushsection .rodata\n"          \
            ".globl " #name "\n"              \
            ".hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n"          \
            ".byte 0\n"                       \
            ".popsection");                   \
    extern const char name[] /* NOLINT: a declarator */

#endif
