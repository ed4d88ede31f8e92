#include "base/yaml.h"

#include <criterion/criterion.h>
#include <string.h>

static Trap trap;
static Arena arena = {.trap = &trap};
static const YamlNode *root;

static void release(void)
{
    arena_release(&arena);
}

TestSuite(yaml, .fini = release);

static void read_text(void *text)
{
    root = yaml_read_text(&arena, "test.yaml", text, strlen(text));
}

/* Returns the message, which is empty if the text was read. */
static const char *read_yaml(const char *text)
{
    static MargayError error;
    return catch_failure(&trap, &error, read_text, (void *)text) ? error.message : "";
}

static const char *repeat(const char *part, size_t times)
{
    size_t length = strlen(part);
    char *text = arena_allocate(&arena, times * length + 1, 1);
    for (size_t i = 0; i < times * length; i++)
        text[i] = part[i % length];
    return text;
}

Test(yaml, keeps_order_text_and_lines)
{
    cr_assert_str_empty(read_yaml("# note\nsizes:\n  - 08\n  - 'a: b'\nempty:\n"));
    const YamlNode *sizes = &root->children.items[0];
    cr_expect_str_eq(sizes->key, "sizes");
    cr_expect_eq(sizes->line, 2);
    cr_assert(sizes->kind == YAML_LIST && sizes->children.count == 2);
    cr_expect_str_eq(sizes->children.items[0].text, "08");
    cr_expect_str_eq(sizes->children.items[1].text, "a: b");
    cr_expect_eq(sizes->children.items[1].line, 4);
    cr_expect_str_empty(yaml_find(root, "empty")->text);
    cr_expect_null(yaml_find(root, "absent"));
}

Test(yaml, reads_json_with_a_byte_order_mark_and_crlf)
{
    cr_assert_str_empty(read_yaml("\xef\xbb\xbf{\r\n\t\"a\": 1,\r\n\t\"b\": [2]\r\n}\r\n"));
    cr_expect_str_eq(yaml_find(root, "a")->text, "1");
    cr_expect_eq(yaml_find(root, "b")->line, 3);
}

Test(yaml, a_file_of_comments_is_an_empty_map)
{
    cr_assert_str_empty(read_yaml("# nothing\n"));
    cr_expect(root->kind == YAML_MAP && root->children.count == 0);
}

Test(yaml, an_alias_repeats_its_anchor_under_its_own_key)
{
    cr_assert_str_empty(read_yaml("one: &shape {ways: 4}\nother: *shape\n"));
    cr_expect_str_eq(yaml_find(yaml_find(root, "other"), "ways")->text, "4");
}

Test(yaml, each_mistake_names_its_line)
{
    static const char *const cases[][2] = {
        {"a: 1\nb: 2\na: 3\n", "test.yaml:3: 'a' is already given on line 1"},
        {"a: 1\nb: c: d\n", "test.yaml:2: not valid YAML"},
        {"a: 1\nb: \xff\n", "test.yaml:2: not valid YAML"},
        {"a:\n\tb: 1\n", "test.yaml:2: not valid YAML: indent with spaces"},
        {"a: 1\n---\nb: 2\n", "test.yaml:2: a second document"},
        {"a: 1\n[b]: 2\n", "test.yaml:2: a key must be a name"},
        {"a: \"x\\0y\"\n", "test.yaml:1: a value holds a zero byte"},
        {"a: &loop [*loop]\n", "test.yaml:1: no complete value above has the anchor '&loop'"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *message = read_yaml(cases[i][0]);
        cr_expect(strstr(message, cases[i][1]) == message, "%s", message);
    }
}

Test(yaml, nesting_stops_at_the_limit_even_through_an_alias)
{
    const char *deepest = arena_format(&arena, "%s%s", repeat("[", YAML_MAX_DEPTH - 1),
                                       repeat("]", YAML_MAX_DEPTH - 1));
    cr_expect_str_empty(read_yaml(arena_format(&arena, "[&deep %s, *deep]", deepest)));
    cr_expect(strstr(read_yaml(arena_format(&arena, "[&deep %s, [*deep]]", deepest)), "nest"));
    cr_expect(strstr(read_yaml(repeat("[", 100000)), "nest"));
}

Test(yaml, aliases_cannot_multiply_past_the_node_limit)
{
    const char *text = "a0: &a0 x\n";
    for (int i = 1; i <= 9; i++)
        text = arena_format(&arena, "%sa%d: &a%d [%s]\n", text, i, i,
                            repeat(arena_format(&arena, "*a%d, ", i - 1), 10));
    cr_expect(strstr(read_yaml(text), "with aliases expanded"));
}

Test(yaml, text_past_the_size_limit_is_refused)
{
    cr_expect_str_empty(read_yaml(repeat("\n", YAML_MAX_BYTES)));
    cr_expect(strstr(read_yaml(repeat("\n", YAML_MAX_BYTES + 1)), "1 MiB"));
}
