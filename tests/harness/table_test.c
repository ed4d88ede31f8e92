/* Writing and reading CSV. */
#include "harness/table.h"
#include "tests/support/ptx.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <string.h>

static Table parse(const char *text)
{
    return table_parse(ptx_arena(), "t.csv", text, strlen(text));
}

static void parse_text(void *text)
{
    parse(text);
}

Test(table, text_is_quoted_and_guarded_against_formulas_and_reads_back)
{
    const char *cells[] = {"=1+1", "-3", "a,\"b\"", "@x", "'=y", "'z", "-x.ptx"};
    char text[256];
    FILE *stream = fmemopen(text, sizeof text, "w");
    fputs("a,b,c,d,e,f,g\n", stream);
    table_write_row(ptx_arena(), stream, (Texts){cells, LENGTH(cells), 0});
    fclose(stream);
    cr_expect_str_eq(strchr(text, '\n') + 1, "'=1+1,-3,\"a,\"\"b\"\"\",'@x,''=y,'z,'-x.ptx\n");
    Table table = parse(text);
    for (size_t i = 0; i < LENGTH(cells); i++)
        cr_expect_str_eq(table.rows.items[0].cells[i], cells[i]);
}

Test(table, files_as_people_save_them_read_like_clean_ones)
{
    static const char *const FORMS[] = {
        "warp_size,ipc\n8,0.5\n",
        "\xef\xbb\xbfwarp_size,ipc\r\n8,0.5",
        "Warp Size;IPC\r8;0,5\r",
        "warp_size\tipc\n8\t5E-1\n",
        "My results,,\n\n\"warp_size\", ipc,\n,,\n 8 ,\"0.5\",\n",
    };
    for (size_t i = 0; i < LENGTH(FORMS); i++) {
        Table table = parse(FORMS[i]);
        double number;
        cr_assert(table.rows.count == 1 && table_column(&table, "warp_size") == 0, "%s", FORMS[i]);
        cr_expect_str_eq(table.rows.items[0].cells[0], "8");
        cr_expect(table_number(&table, table.rows.items[0].cells[1], &number) && number == 0.5);
    }
}

Test(table, a_comma_in_a_number_is_no_decimal_mark_where_commas_separate)
{
    cr_expect_not(table_number(&(Table){.separator = ','}, "1,234", &(double){0}));
}

Test(table, a_damaged_file_is_refused_with_its_line)
{
    static char *const CASES[][2] = {
        {"a,b,c\n1,2,3\n1,2", "t.csv:3: the row has 2 cells"},
        {"a,b\n1,2,3\n", "t.csv:2: the row has 3 cells"},
        {"a,b\n1,\"2\n", "t.csv:2: a quotation mark"},
        {"a,A\n1,2\n", "t.csv:1: two columns"},
        {"a,b\n", "no rows"},
        {"ipc;cycles\n0,5;900\n0,7;16.384\n", "t.csv:3: '16.384' and the earlier '0,5'"},
        {"cycles\tipc\n16,384\t0.5\n", "t.csv:2: '0.5' and the earlier '16,384'"},
    };
    for (size_t i = 0; i < LENGTH(CASES); i++) {
        const char *message = ptx_failure(parse_text, CASES[i][0]);
        expect_within(message ? message : "", CASES[i][1]);
    }
}
