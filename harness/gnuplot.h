/* Draws a figure by running gnuplot. */
#ifndef MARGAY_HARNESS_GNUPLOT_H
#define MARGAY_HARNESS_GNUPLOT_H

#include "harness/figure.h"

/* The format that the path's extension asks for. An unknown one is a fail(). */
const char *gnuplot_format(Trap *trap, const char *path);

/* Writes the picture to `stream`. If gnuplot is missing or objects, that is a fail(). */
void gnuplot_draw(Arena *arena, const Figure *figure, const char *format, const char *title,
                  FILE *stream);

#endif
