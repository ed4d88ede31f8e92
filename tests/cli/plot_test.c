/* `margay plot`, end to end through gnuplot. */
#include "tests/cli/fixture.h"

static void enter(void)
{
    scratch_enter();
    write_text_file("data.csv", "workload,warp_size,reconvergence,status,simd_efficiency,ipc\n"
                                "lexer,8,ipdom,ok,0.5,100\n"
                                "lexer,8,min-pc,ok,0.75,150\n"
                                "lexer,32,ipdom,deadlock,0.1,7777\n"
                                "lexer,32,min-pc,ok,0.25,50\n");
}

TestSuite(plot, .init = enter, .fini = scratch_leave);

Test(plot, draws_each_format)
{
    shell_ok(
        "margay plot data.csv && margay plot data.csv -o a.png && margay plot data.csv -o a.PDF");
    expect_within(shell_ok("cat data.svg"), "</svg>");
    cr_expect_str_eq(shell_ok("head -c 4 a.png"), "\x89PNG");
    cr_expect_str_eq(shell_ok("head -c 4 a.PDF"), "%PDF");
}

Test(plot, labels_the_axes_and_series_and_names_a_failed_point)
{
    Outcome outcome = shell("margay plot data.csv && cat data.svg");
    static const char *const WORDS[] = {">Warp size<", ">SIMD efficiency<", ">IPC<",
                                        ">min-pc<",    ">lexer<",           "failed: deadlock"};
    for (size_t i = 0; i < LENGTH(WORDS); i++)
        expect_within(outcome.out, WORDS[i]);
    expect_within(outcome.err, "data.csv:4: deadlock");
}

Test(plot, draws_bars_and_dots_on_request)
{
    expect_within(
        shell_ok(
            "margay plot data.csv --x reconvergence --series warp-size --y ipc && cat data.svg"),
        ">warp_size = 32<");
    expect_within(shell_ok("margay plot data.csv --x simd_efficiency --y ipc && cat data.svg"),
                  "not shown: deadlock");
}

Test(plot, draws_what_a_sweep_wrote)
{
    expect_within(shell_ok("margay sweep nbody --size small --set sms=1,2 -o a.csv && margay plot "
                           "a.csv && cat a.svg"),
                  ">sms<");
}

Test(plot, a_spreadsheet_s_copy_gives_the_same_figure)
{
    shell_ok("{ printf '\\357\\273\\277'; tr ,. ';,' <data.csv | sed 's/$/\\r/'; } >saved.csv &&"
             "margay plot data.csv && margay plot saved.csv && cmp data.svg saved.svg");
}

Test(plot, users_text_stays_text)
{
    write_text_file("odd.csv", "workload,machine,ipc\n"
                               "'a`touch ran`_b^{c},100%s,1\n"
                               "\"x'\ny\"\" @hues \\\",<&>,2\n");
    const char *bars = shell_ok("margay plot odd.csv --title \"it's\" && cat odd.svg");
    expect_within(bars, ">'a`touch ran`_b^{c}<");
    expect_within(bars, "x' y\" @hues \\<");
    expect_within(bars, ">it's<");
    const char *others =
        shell_ok("margay plot odd.csv --x machine --series workload && cat odd.svg");
    expect_within(others, ">100%s<");
    expect_within(others, "&lt;&amp;");
    shell_ok("test ! -e ran");
}

Test(plot, bad_input_leaves_the_old_figure)
{
    write_text_file("data.svg", "old");
    expect_refusal("margay plot", "one CSV");
    expect_refusal("margay plot absent.csv", "No such file");
    expect_refusal("margay plot data.csv --y icp", "did you mean 'ipc'?");
    expect_refusal("margay plot data.csv --y workload", "data.csv:2: workload is 'lexer'");
    expect_refusal("margay plot data.csv -o figure.jpg", ".svg, .png or .pdf");
    expect_refusal("margay plot data.csv -o absent/figure.svg", "cannot write");
    expect_refusal("PATH=/nowhere \"$MARGAY\" plot data.csv", "gnuplot-nox");
}
