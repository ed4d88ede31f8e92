# Draws the heading, and one legend under all the panels. It is placed by hand, because gnuplot's
# own key belongs to one panel and is spaced differently in each format.

unset label; unset border; unset tics; unset grid; unset offsets
set margins screen 0, screen 1, screen 0, screen 1
set label heading at screen 0.5, to_y(14) center textcolor rgb ink

line = 0
line_middle(line) = height - legend_height + (line + 0.5) * line_height
do for [group = 1:2] {
    count = group == 1 ? colour_count : style_count
    each = group == 1 ? colour_width : style_width
    do for [i = 1:(count > 1 ? count : 0)] {
        n = across(count, each)
        x = (width - n * each + entry_gap) / 2. + (i - 1) % n * each
        y = line_middle(line + (i - 1) / n)
        tint = group == 1 ? hue(i) : ink
        s = group == 1 ? 1 : i
        set label (group == 1 ? colour[i] : style[i]) at screen to_x(x + sample_width), to_y(y) \
            textcolor rgb ink
        if (kind eq "bars") {
            set object rectangle from screen to_x(x + 12), to_y(y + 4) \
                to screen to_x(x + 28), to_y(y - 4) linewidth 0.7 \
                fillcolor rgb tint fillstyle solid density(s) border linecolor rgb tint
        }
        if (kind eq "lines") {
            set arrow from screen to_x(x), to_y(y) to screen to_x(x + 28), to_y(y) nohead \
                linewidth 1.3 dashtype s linecolor rgb tint
        }
        if (kind ne "bars" && group == 1) {
            set label "" at screen to_x(x + 14), to_y(y) \
                point pointtype shape(i) pointsize mark_size(i) linewidth 0.9 linecolor rgb tint
        }
    }
    line = line + lines_for(count, each)
}
if (failures ne "") {
    set label (kind eq "scatter" ? "not shown: " : "× failed: ") . failures \
        at screen 0.5, to_y(line_middle(line)) center textcolor rgb ink
}
plot [0:1][0:1] NaN
unset multiplot
