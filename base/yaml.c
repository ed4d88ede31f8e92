/* Builds the tree from libyaml's events, not with its loader, so that the limits apply while the
 * text is read. */
#include "base/yaml.h"

#include "base/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <yaml.h>

/* Keys and anchors are searched linearly, which this keeps quick. */
enum { MAX_NAMES = 4096 };

typedef struct Anchor {
    const char *name;
    YamlNode node;
    uint32_t node_count, height;
} Anchor;

typedef struct Reader {
    Arena *arena;
    const char *file, *text;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    ARRAY(Anchor) anchors;
    uint32_t node_count;
    YamlNode *root;
} Reader;

void yaml_fail(Trap *trap, const YamlNode *node, const char *format, ...)
{
    char reason[sizeof(MargayError){0}.message];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    fail(trap, MARGAY_BAD_INPUT, "%s:%u: %s", node->file, node->line, reason);
}

static bool is_indented_by_tab(const Reader *reader, uint32_t line)
{
    const char *at = reader->text, *end = at + reader->size;
    for (; at < end && (line > 1 || *at == ' '); at++)
        line -= *at == '\n';
    return at < end && *at == '\t';
}

static _Noreturn void fail_to_parse(const Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    Trap *trap = reader->arena->trap;
    YamlNode place = {.file = reader->file, .line = (uint32_t)parser->problem_mark.line + 1};
    if (parser->error == YAML_MEMORY_ERROR)
        fail(trap, MARGAY_NO_MEMORY, "out of memory while reading %s", reader->file);
    /* An encoding error has an offset, but no mark. */
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset; i++)
            place.line += reader->text[i] == '\n';
    if (parser->error == YAML_SCANNER_ERROR && is_indented_by_tab(reader, place.line))
        yaml_fail(trap, &place, "not valid YAML: indent with spaces, not tabs");
    if (parser->context)
        yaml_fail(trap, &place, "not valid YAML: %s %s from line %zu", parser->problem,
                  parser->context, parser->context_mark.line + 1);
    yaml_fail(trap, &place, "not valid YAML: %s", parser->problem);
}

static yaml_event_type_t next_event(Reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        fail_to_parse(reader);
    return reader->event.type;
}

static YamlNode node_here(const Reader *reader)
{
    return (YamlNode){.file = reader->file, .line = (uint32_t)reader->event.start_mark.line + 1};
}

static uint32_t read_node(Reader *reader, YamlNode *node, uint32_t depth);

static void read_scalar(Reader *reader, YamlNode *node)
{
    size_t length = reader->event.data.scalar.length;
    node->text = arena_text(reader->arena, (const char *)reader->event.data.scalar.value, length);
    if (strlen(node->text) != length)
        yaml_fail(reader->arena->trap, node, "a value holds a zero byte");
}

static uint32_t read_alias(Reader *reader, YamlNode *node)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (uint32_t i = reader->anchors.count; i-- > 0;) {
        const Anchor *anchor = &reader->anchors.items[i];
        if (strcmp(anchor->name, name) == 0) {
            uint32_t line = node->line;
            *node = anchor->node;
            node->line = line;
            reader->node_count += anchor->node_count - 1;
            return anchor->height;
        }
    }
    yaml_fail(reader->arena->trap, node, "no complete value above has the anchor '&%s'", name);
}

static YamlNode read_key(Reader *reader, const YamlNode *map, uint32_t depth)
{
    Trap *trap = reader->arena->trap;
    YamlNode key;
    read_node(reader, &key, depth);
    if (key.kind != YAML_SCALAR)
        yaml_fail(trap, &key, "a key must be a name, not a list or a map");
    const YamlNode *earlier = yaml_find(map, key.text);
    if (earlier)
        yaml_fail(trap, &key, "'%s' is already given on line %u", key.text, earlier->line);
    if (map->children.count == MAX_NAMES)
        yaml_fail(trap, &key, "a map has more than %d keys", MAX_NAMES);
    return key;
}

static uint32_t read_children(Reader *reader, YamlNode *node, uint32_t depth)
{
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    node->kind = is_map ? YAML_MAP : YAML_LIST;
    uint32_t height = 1;
    while (next_event(reader) != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        YamlNode key = {0}, child;
        if (is_map) {
            key = read_key(reader, node, depth + 1);
            next_event(reader);
        }
        uint32_t below = read_node(reader, &child, depth + 1);
        height = MAX(height, below + 1);
        child.key = key.text;
        child.line = is_map ? key.line : child.line;
        *ARRAY_ADD(reader->arena, &node->children) = child;
    }
    return height;
}

static const char *anchor_name(Reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = NULL;
    if (event->type == YAML_SCALAR_EVENT)
        name = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        name = event->data.sequence_start.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        name = event->data.mapping_start.anchor;
    return name ? arena_format(reader->arena, "%s", name) : NULL;
}

static void check_limits(const Reader *reader, const YamlNode *node, uint32_t depth)
{
    Trap *trap = reader->arena->trap;
    if (depth > YAML_MAX_DEPTH)
        yaml_fail(trap, node, "lists and maps nest more than %d deep", YAML_MAX_DEPTH);
    if (reader->node_count > YAML_MAX_NODES)
        yaml_fail(trap, node, "more than %d values, with aliases expanded", YAML_MAX_NODES);
    if (reader->anchors.count > MAX_NAMES)
        yaml_fail(trap, node, "more than %d anchors", MAX_NAMES);
}

/* Reads the node that starts at the current event. Returns how many levels it nests. */
static uint32_t read_node(Reader *reader, YamlNode *node, uint32_t depth)
{
    *node = node_here(reader);
    check_limits(reader, node, depth);
    const char *anchor = anchor_name(reader);
    uint32_t count_before = reader->node_count++, height = 0;
    if (reader->event.type == YAML_SCALAR_EVENT)
        read_scalar(reader, node);
    else if (reader->event.type == YAML_ALIAS_EVENT)
        height = read_alias(reader, node);
    else
        height = read_children(reader, node, depth);
    if (anchor)
        *ARRAY_ADD(reader->arena, &reader->anchors) =
            (Anchor){anchor, *node, reader->node_count - count_before, height};
    check_limits(reader, node, depth + height);
    return height;
}

static void read_stream(void *user)
{
    Reader *reader = user;
    next_event(reader);
    if (next_event(reader) == YAML_STREAM_END_EVENT)
        return;
    next_event(reader);
    read_node(reader, reader->root, 0);
    next_event(reader);
    if (next_event(reader) != YAML_STREAM_END_EVENT) {
        YamlNode place = node_here(reader);
        yaml_fail(reader->arena->trap, &place, "a second document starts here; only one is read");
    }
}

const YamlNode *yaml_read_text(Arena *arena, const char *file_name, const char *text, size_t size)
{
    if (size > YAML_MAX_BYTES)
        fail(arena->trap, MARGAY_BAD_INPUT, "%s: larger than the limit of %d MiB for YAML",
             file_name, YAML_MAX_BYTES >> 20);
    Reader reader = {.arena = arena,
                     .file = arena_format(arena, "%s", file_name),
                     .text = text,
                     .size = size,
                     .root = ARENA_NEW(arena, YamlNode, 1)};
    *reader.root = (YamlNode){.kind = YAML_MAP, .file = reader.file, .line = 1};
    if (!yaml_parser_initialize(&reader.parser))
        fail_to_parse(&reader);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    MargayError error;
    MargayStatus status = catch_failure(arena->trap, &error, read_stream, &reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    if (status != MARGAY_OK)
        fail_with(arena->trap, &error);
    return reader.root;
}

const YamlNode *yaml_read_file(Arena *arena, const char *path)
{
    size_t size;
    const char *text = file_read(arena, path, YAML_MAX_BYTES, &size);
    return yaml_read_text(arena, path, text, size);
}

const YamlNode *yaml_find(const YamlNode *map, const char *key)
{
    for (uint32_t i = 0; map->kind == YAML_MAP && i < map->children.count; i++)
        if (strcmp(map->children.items[i].key, key) == 0)
            return &map->children.items[i];
    return NULL;
}
