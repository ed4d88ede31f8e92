/* Reads one YAML (or JSON) document into a tree whose nodes know their place in the file. */
#ifndef MARGAY_BASE_YAML_H
#define MARGAY_BASE_YAML_H

#include "base/arena.h"

/* Nodes are counted with every alias expanded, so a walk of the whole tree is always short. */
enum { YAML_MAX_BYTES = 1 << 20, YAML_MAX_DEPTH = 32, YAML_MAX_NODES = 100000 };

typedef enum YamlKind { YAML_SCALAR, YAML_LIST, YAML_MAP } YamlKind;

typedef struct YamlNode {
    YamlKind kind;
    const char *file;
    uint32_t line;    /* From 1. In a map it is the key's. */
    const char *key;  /* Set in the items of a map, where no two are equal. */
    const char *text; /* Of a scalar, as written: no type is guessed. Empty if it is left out. */
    ARRAY(struct YamlNode) children;
} YamlNode;

/* A file without a document reads as an empty map. A mistake is a fail() that names its place. */
const YamlNode *yaml_read_file(Arena *arena, const char *path);
const YamlNode *yaml_read_text(Arena *arena, const char *file_name, const char *text, size_t size);

/* The item of a map under `key`, or NULL. */
const YamlNode *yaml_find(const YamlNode *map, const char *key);

/* Fails as bad input with "FILE:LINE: " and the message. */
_Noreturn void yaml_fail(Trap *trap, const YamlNode *node, const char *format, ...) PRINTF_LIKE(3);

#endif
