/* What comes before the call, signal or exit on a line of text. */
#include "output/listing_line.h"

#include "base/clock.h"
#include "decode/color.h"
#include "decode/quote.h"

#include <inttypes.h>

enum { PID_WIDTH = 5, SECONDS_WIDTH = 6 };

static size_t padding_for(uint64_t number, size_t width)
{
    size_t padding = width - 1;

    for (; number >= 10 && padding; number /= 10)
        padding--;
    return padding;
}

static void add_pid(const struct listing_line *line, struct buffer *out)
{
    bool bare = line->options->always_pid && line->options->to_file;
    uint32_t tid = (uint32_t)line->task->tid;
    size_t padding = padding_for(tid, PID_WIDTH);

    if (!bare) {
        buffer_add_text(out, "[pid ");
        buffer_add_repeated(out, ' ', padding);
    }
    buffer_add_unsigned(out, tid);
    if (line->options->task_names) {
        buffer_add_char(out, '<');
        quote_add(out, line->task->name, strlen(line->task->name), line->options->style.hex, true);
        buffer_add_char(out, '>');
    } else if (bare) {
        buffer_add_repeated(out, ' ', padding);
    }
    buffer_add_text(out, bare ? " " : "] ");
}

static const char *time_of_day(struct wall_clock *clock, uint64_t second)
{
    if (clock->second != second || !clock->text[0]) {
        struct tm parts = {0};

        localtime_r(&(time_t){(time_t)second}, &parts);
        strftime(clock->text, sizeof clock->text, "%H:%M:%S", &parts);
        clock->second = second;
    }
    return clock->text;
}

void listing_add_fraction(struct buffer *out, uint64_t nanoseconds, enum precision precision)
{
    enum { DIGITS_A_STEP = 3, STEP = 1000 };
    uint64_t fraction = nanoseconds % SECOND;

    if (precision <= PRECISION_SECONDS)
        return;
    for (enum precision finer = precision; finer < PRECISION_NANOSECONDS; finer++)
        fraction /= STEP;
    buffer_add_char(out, '.');
    buffer_add_digits(out, fraction, 10, (size_t)(precision - PRECISION_SECONDS) * DIGITS_A_STEP);
}

static void add_timestamp(const struct listing_line *line, struct buffer *out)
{
    const struct listing_options *options = line->options;
    uint64_t now =
        line->time_ns + (options->clock == CLOCK_OF_TRACE ? 0 : line->model->start->epoch_ns);

    if (options->clock == CLOCK_OF_DAY)
        buffer_add_text(out, time_of_day(line->clock, now / SECOND));
    else
        buffer_add_unsigned(out, now / SECOND);
    listing_add_fraction(out, now, options->timestamps);
    buffer_add_char(out, ' ');
}

static void add_relative_time(const struct listing_line *line, struct buffer *out)
{
    uint64_t span = line->relative_ns;

    if (line->options->timestamps)
        buffer_add_text(out, "(+");
    buffer_add_repeated(out, ' ', padding_for(span / SECOND, SECONDS_WIDTH));
    buffer_add_unsigned(out, span / SECOND);
    listing_add_fraction(out, span, line->options->relative_times);
    buffer_add_text(out, line->options->timestamps ? ") " : " ");
}

static void add_instruction(const struct listing_line *line, struct buffer *out)
{
    uint64_t address = listing_instruction(line);
    bool narrow = line->walk && line->walk->abi == ABI_I386 && address <= UINT32_MAX;

    if (address)
        buffer_add_format(out, "[%0*" PRIx64 "] ", narrow ? 8 : 16, address);
    else
        buffer_add_text(out, "[????????????????] ");
}

void listing_add_prefix(const struct listing_line *line)
{
    const struct listing_options *options = line->options;
    struct buffer *out = line->emitter->out;
    bool pid = !options->separately && (options->always_pid || line->model->tasks_seen > 1);

    if (!pid && !options->timestamps && !options->relative_times && !options->numbers &&
        !options->instructions)
        return;
    color_set(line->emitter, COLOR_QUIET);
    if (pid)
        add_pid(line, out);
    if (options->timestamps)
        add_timestamp(line, out);
    if (options->relative_times)
        add_relative_time(line, out);
    if (options->numbers && line->walk)
        buffer_add_format(out, "[%4" PRId32 "] ", line->walk->call->number);
    else if (options->numbers)
        buffer_add_text(out, "[    ] ");
    if (options->instructions)
        add_instruction(line, out);
    color_set(line->emitter, COLOR_END);
}
