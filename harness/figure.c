/* Finds the settings that vary, deals them out to the parts of a figure, and picks the measures. */
#include "harness/figure.h"

#include "harness/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* More colours are given only on request: so many are hard to tell apart. */
enum { CLEAR_COLOURS = 8 };

typedef struct Planner {
    Arena *arena;
    const Table *table;
    Options options; /* With the parameters of a machine. */
    ARRAY(Factor) unplaced;
    Figure figure;
} Planner;

static uint32_t require_column(const Planner *planner, const char *name)
{
    uint32_t column = table_column(planner->table, name);
    if (column != NO_COLUMN)
        return column;
    Texts names = planner->table->columns, known = {0};
    for (uint32_t i = 0; i <= names.count; i++)
        *ARRAY_ADD(planner->arena, &known) = i < names.count ? names.items[i] : NULL;
    fail_unknown(planner->arena->trap, "column", name, known.items);
}

static Factor factor_named(const Planner *planner, const char *name)
{
    if (!name)
        return factor_constant(planner->arena, planner->table);
    return factor_of_column(planner->arena, planner->table, require_column(planner, name));
}

static Factor workload_factor(const Planner *planner)
{
    bool is_there = table_column(planner->table, "workload") != NO_COLUMN;
    return factor_named(planner, is_there ? "workload" : NULL);
}

static Factor cross(const Planner *planner, Factor major, Factor minor)
{
    return factor_cross(planner->arena, planner->table, major, minor);
}

/* ---- The settings that vary ---- */

static bool is_setting(const Planner *planner, const char *name)
{
    if (strncasecmp(name, "host_", strlen("host_")) == 0)
        return false;
    return option_find(planner->options, name) || name_equal(name, "launch") || strchr(name, '.');
}

/* A setting that follows from the others, as a machine's thread limit does from the machine, needs
 * no place. Names come before numbers, because they explain more. */
static void find_varying(Planner *planner, Factor placed)
{
    const Table *table = planner->table;
    ARRAY(Factor) settings = {0};
    for (uint32_t column = 0; column < table->columns.count; column++)
        if (is_setting(planner, table->columns.items[column]))
            *ARRAY_ADD(planner->arena, &settings) = factor_of_column(planner->arena, table, column);
    for (int numeric = 0; numeric <= 1; numeric++)
        for (const Factor *factor = settings.items; factor != settings.items + settings.count;
             factor++) {
            if (factor->is_numeric != numeric || factor->levels.count == 1)
                continue;
            Factor finer = cross(planner, placed, *factor);
            if (finer.levels.count > placed.levels.count)
                *ARRAY_ADD(planner->arena, &planner->unplaced) = *factor;
            placed = finer;
        }
}

/* How well a factor suits a part of the figure. Zero is not at all. */
typedef uint32_t Fitness(const Factor *factor);

static bool is_workload(const Factor *factor)
{
    return name_equal(factor->name, "workload");
}

static uint32_t fitness_for_x(const Factor *factor)
{
    if (name_equal(factor->name, "seed"))
        return 1;
    if (!factor->is_numeric)
        return is_workload(factor) ? 3 : 2;
    /* Warp size gives way only to a setting with too many values for the colours. */
    uint32_t count = factor->levels.count;
    return name_equal(factor->name, "warp_size") ? 2 * MAX(count, CLEAR_COLOURS) + 1 : 2 * count;
}

static uint32_t fitness_for_colour(const Factor *factor)
{
    if (is_workload(factor) || factor->levels.count > CLEAR_COLOURS)
        return 0;
    return name_equal(factor->name, "reconvergence") ? UINT32_MAX : factor->levels.count;
}

static uint32_t fitness_for_style(const Factor *factor)
{
    return !is_workload(factor) && factor->levels.count <= FIGURE_MAX_STYLES;
}

static uint32_t fitness_for_last_colour(const Factor *factor)
{
    return factor->levels.count <= CLEAR_COLOURS;
}

static uint32_t fitness_for_scale(const Factor *factor)
{
    return is_workload(factor);
}

/* Takes the first of the fittest unplaced factors, or a constant one. */
static Factor place(Planner *planner, Fitness *fitness)
{
    Factor *factors = planner->unplaced.items, *best = NULL;
    for (uint32_t i = 0; i < planner->unplaced.count; i++)
        if (fitness(&factors[i]) > (best ? fitness(best) : 0))
            best = &factors[i];
    if (!best)
        return factor_named(planner, NULL);
    Factor chosen = *best;
    memmove(best, best + 1, (size_t)(factors + --planner->unplaced.count - best) * sizeof *best);
    return chosen;
}

/* Whether the column holds a result that is a number, which makes a scatter plot of an x axis. */
static bool is_statistic(const Planner *planner, const char *name)
{
    const Table *table = planner->table;
    uint32_t column = require_column(planner, name);
    double number;
    for (uint32_t row = 0; row < table->rows.count && !is_setting(planner, name); row++)
        if (table_number(table, table->rows.items[row].cells[column], &number))
            return true;
    return false;
}

static void choose_x(Planner *planner, const char *name)
{
    Figure *figure = &planner->figure;
    bool is_scatter = name && is_statistic(planner, name);
    figure->x = factor_named(planner, is_scatter ? NULL : name);
    find_varying(planner, cross(planner, figure->x, figure->colour));
    if (!name || is_scatter)
        figure->x = place(planner, fitness_for_x);
    bool is_scale = figure->x.is_numeric && !name_equal(figure->x.name, "seed");
    figure->kind = is_scatter ? FIGURE_SCATTER : is_scale ? FIGURE_LINES : FIGURE_BARS;
}

static void choose_panels(Planner *planner)
{
    Figure *figure = &planner->figure;
    /* If there is one workload, it is every panel's title. */
    Factor workload = workload_factor(planner);
    if (workload.levels.count > 1)
        workload = place(planner, fitness_for_scale);
    figure->panel = workload;
    for (uint32_t i = 0; i < planner->unplaced.count; i++)
        figure->panel = cross(planner, figure->panel, planner->unplaced.items[i]);
    figure->scale_of_panel = ARENA_NEW(planner->arena, uint32_t, figure->panel.levels.count);
    for (uint32_t row = 0; row < planner->table->rows.count; row++)
        figure->scale_of_panel[figure->panel.level_of[row]] = workload.level_of[row];
}

static void choose_parts(Planner *planner, const FigureRequest *request)
{
    Figure *figure = &planner->figure;
    figure->colour = factor_named(planner, request->series);
    choose_x(planner, request->x);
    if (!request->series)
        figure->colour = place(planner, fitness_for_colour);
    if (!*figure->colour.name)
        figure->colour = place(planner, fitness_for_last_colour);
    /* Dots have no line to style. */
    figure->style = figure->kind == FIGURE_SCATTER ? factor_named(planner, NULL)
                                                   : place(planner, fitness_for_style);
    choose_panels(planner);
    figure->curve = cross(planner, figure->panel, cross(planner, figure->colour, figure->style));
}

/* ---- Measures ---- */

static void find_failures(Planner *planner)
{
    const Table *table = planner->table;
    uint32_t column = table_column(table, "status");
    planner->figure.failures = ARENA_NEW(planner->arena, const char *, table->rows.count);
    for (uint32_t row = 0; row < table->rows.count && column != NO_COLUMN; row++) {
        const char *status = table->rows.items[row].cells[column];
        if (!*status)
            fail(planner->arena->trap, MARGAY_BAD_INPUT,
                 "%s:%u: the row has no status; remove rows that are not points, such as totals",
                 table->file, table->rows.items[row].line);
        if (!name_equal(status, "ok"))
            planner->figure.failures[row] = status;
    }
}

static Measure read_measure(const Planner *planner, const char *name)
{
    const Table *table = planner->table;
    uint32_t column = require_column(planner, name);
    Measure measure = {table->columns.items[column],
                       ARENA_NEW(planner->arena, double, table->rows.count)};
    for (uint32_t row = 0; row < table->rows.count; row++) {
        const char *cell = table->rows.items[row].cells[column];
        if (!*cell || planner->figure.failures[row])
            measure.values[row] = NAN;
        else if (!table_number(table, cell, &measure.values[row]))
            fail(planner->arena->trap, MARGAY_BAD_INPUT, "%s:%u: %s is '%s', which is not a number",
                 table->file, table->rows.items[row].line, measure.name, cell);
    }
    return measure;
}

static bool has_values(const Planner *planner, Measure measure)
{
    for (uint32_t row = 0; row < planner->table->rows.count; row++)
        if (!isnan(measure.values[row]))
            return true;
    return false;
}

/* Whether any setting changes the measure for any workload. */
static bool responds(const Planner *planner, Measure measure)
{
    Factor workload = workload_factor(planner);
    const double **firsts = ARENA_NEW(planner->arena, const double *, workload.levels.count);
    for (uint32_t row = 0; row < planner->table->rows.count; row++) {
        const double *value = &measure.values[row], **first = &firsts[workload.level_of[row]];
        if (isnan(*value))
            continue;
        if (*first && **first != *value)
            return true;
        *first = value;
    }
    return false;
}

static void add_usual_measures(Planner *planner, bool must_respond)
{
    static const char *const USUAL[] = {"simd_efficiency", "ipc"};
    for (size_t i = 0; i < LENGTH(USUAL); i++) {
        if (table_column(planner->table, USUAL[i]) == NO_COLUMN)
            continue;
        Measure measure = read_measure(planner, USUAL[i]);
        if (must_respond ? responds(planner, measure) : has_values(planner, measure))
            *ARRAY_ADD(planner->arena, &planner->figure.measures) = measure;
    }
}

static void choose_measures(Planner *planner, Texts names)
{
    Figure *figure = &planner->figure;
    const Table *table = planner->table;
    if (names.count == 0) {
        add_usual_measures(planner, true);
        /* Host threads change no simulated number, so a sweep of them is about time. */
        if (figure->measures.count == 0 && name_equal(figure->x.name, "workers"))
            *ARRAY_ADD(planner->arena, &names) = "host_seconds";
        else if (figure->measures.count == 0)
            add_usual_measures(planner, false);
    }
    for (uint32_t i = 0; i < names.count; i++) {
        Measure measure = read_measure(planner, names.items[i]);
        if (!has_values(planner, measure))
            fail(planner->arena->trap, MARGAY_BAD_INPUT, "%s: no row that is ok has a value for %s",
                 table->file, measure.name);
        *ARRAY_ADD(planner->arena, &figure->measures) = measure;
    }
    if (figure->measures.count == 0)
        fail(planner->arena->trap, MARGAY_BAD_INPUT,
             "%s: no row that is ok has simd_efficiency or ipc; choose a column with --y",
             table->file);
}

/* ---- Marks ---- */

static void check_size(const Planner *planner)
{
    const Figure *figure = &planner->figure;
    if (figure->colour.levels.count > FIGURE_MAX_COLOURS)
        fail(planner->arena->trap, MARGAY_BAD_INPUT,
             "%s has %u values, and at most %d series can be told apart; try it as --x",
             figure->colour.name, figure->colour.levels.count, FIGURE_MAX_COLOURS);
    uint64_t panels = (uint64_t)figure->panel.levels.count * figure->measures.count;
    if (panels > FIGURE_MAX_PANELS)
        fail(planner->arena->trap, MARGAY_BAD_INPUT,
             "%s needs %zu panels, and the limit is %d; plot fewer rows or fewer --y columns",
             planner->table->file, (size_t)panels, FIGURE_MAX_PANELS);
}

/* Two rows at one place, as in files that were joined, must say the same. */
static void check_repeat(const Planner *planner, uint32_t first, uint32_t second)
{
    const Figure *figure = &planner->figure;
    const Table *table = planner->table;
    for (uint32_t i = 0; i < figure->measures.count; i++) {
        const double *values = figure->measures.items[i].values;
        if (values[first] != values[second] && !(isnan(values[first]) && isnan(values[second])))
            fail(planner->arena->trap, MARGAY_BAD_INPUT,
                 "%s:%u: the row has the settings of line %u but another %s; remove one, or name "
                 "the column that tells them apart with --series",
                 table->file, table->rows.items[second].line, table->rows.items[first].line,
                 figure->measures.items[i].name);
    }
}

static void order_rows(Planner *planner)
{
    Figure *figure = &planner->figure;
    uint32_t count = planner->table->rows.count;
    Factor mark = cross(planner, figure->curve, figure->x);
    figure->rows.count = mark.levels.count;
    figure->rows.items = ARENA_NEW(planner->arena, uint32_t, mark.levels.count);
    for (uint32_t row = count; row-- > 0;)
        figure->rows.items[mark.level_of[row]] = row;
    for (uint32_t row = 0; row < count; row++)
        check_repeat(planner, figure->rows.items[mark.level_of[row]], row);
}

Figure figure_plan(Arena *arena, const Table *table, const FigureRequest *request)
{
    Planner planner = {arena, table, options_of_point(arena), .figure.table = table};
    options_add_listed(arena, &planner.options, MARGAY_MACHINES);
    find_failures(&planner);
    choose_parts(&planner, request);
    choose_measures(&planner, request->measures);
    if (planner.figure.kind == FIGURE_SCATTER)
        planner.figure.abscissa = read_measure(&planner, request->x);
    check_size(&planner);
    order_rows(&planner);
    return planner.figure;
}

const char *figure_name_row(Arena *arena, const Figure *figure, uint32_t row)
{
    const char *curve = figure->curve.levels.items[figure->curve.level_of[row]].label;
    const char *x = figure->x.levels.items[figure->x.level_of[row]].label;
    return arena_format(arena, "%s%s%s", curve, *curve && *x ? ", " : "", x);
}
