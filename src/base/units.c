#include "base/units.h"

#include "base/array.h"

struct scale {
    double step;
    const char *const *units;
    size_t count;
};

static void add_scaled(struct buffer *out, uint64_t amount, const struct scale *scale)
{
    double value = (double)amount;
    size_t unit = 0;
    size_t decimals = 0;

    /* Each bound is where rounding would add a digit. */
    for (; unit + 1 < scale->count && value >= scale->step - 0.5; unit++)
        value /= scale->step;
    if (unit > 0 && value < 99.95)
        decimals = value < 9.995 ? 2 : 1;
    /* Not printf's %f, which would be most of the cost of a table with thousands of rows. */
    uint64_t one = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    uint64_t rounded = (uint64_t)(value * (double)one + 0.5);

    buffer_add_unsigned(out, rounded / one);
    if (decimals) {
        buffer_add_char(out, '.');
        buffer_add_digits(out, rounded % one, 10, decimals);
    }
    buffer_add_text(out, scale->units[unit]);
}

void units_add_duration(struct buffer *out, uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};

    add_scaled(out, nanoseconds, &(struct scale){1000, units, ARRAY_LENGTH(units)});
}

void units_add_bytes(struct buffer *out, uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    add_scaled(out, bytes, &(struct scale){1024, units, ARRAY_LENGTH(units)});
}

void units_add_percent(struct buffer *out, double percent)
{
    buffer_add_format(out, "%.*f%%", percent < 99.95 ? 1 : 0, percent);
}
