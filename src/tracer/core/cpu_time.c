#include "tracer/core/cpu_time.h"

#include "tracer/core/emit.h"

#include <unistd.h>

/* Fewer ptrace-stops cost about a tick in all, and measuring their cost takes milliseconds. */
enum { FEWEST_STOPS_TO_PRICE = 3000, MOST_PRICINGS = 4 };

void cpu_time_start(struct traced_process *process)
{
    cpu_clock_read(process->pid, &process->cpu.start);
}

static uint64_t less(uint64_t value, uint64_t amount)
{
    return value - MIN(value, amount);
}

/* The kernel splits user from kernel time by sampling, so a cost that exceeds one part is taken
 * from the other. */
static struct cpu_time subtract(struct cpu_time used, struct cpu_time cost)
{
    return (struct cpu_time){
        .user_ns = less(used.user_ns, cost.user_ns + less(cost.kernel_ns, used.kernel_ns)),
        .kernel_ns = less(used.kernel_ns, cost.kernel_ns + less(cost.user_ns, used.user_ns)),
    };
}

/* Returns by how much the total grew. It never falls, and nor does either part. */
static struct cpu_time advance(struct cpu_time *total, struct cpu_time latest)
{
    uint64_t growth = less(latest.user_ns + latest.kernel_ns, total->user_ns + total->kernel_ns);
    uint64_t user = MIN(less(latest.user_ns, total->user_ns), growth);

    total->user_ns += user;
    total->kernel_ns += growth - user;
    return (struct cpu_time){user, growth - user};
}

static uint64_t take_ticks(uint64_t *carry, uint64_t added, bool to_nearest)
{
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t before = *carry + (to_nearest ? tick / 2 : 0);

    *carry = (*carry + added) % tick;
    return (before + added) / tick - before / tick;
}

/* What does not fill a tick is carried to the next process, so that the sum is rounded once. */
static struct event_cpu to_ticks(struct cpu_time *carry, struct cpu_time added, bool to_nearest)
{
    return (struct event_cpu){.user_ticks = take_ticks(&carry->user_ns, added.user_ns, to_nearest),
                              .kernel_ticks =
                                  take_ticks(&carry->kernel_ns, added.kernel_ns, to_nearest)};
}

static struct cpu_time cost_of_tracing(struct trace *trace, const struct cpu_account *account)
{
    struct cpu_time cost = account->features;

    /* On a crowded machine the measurement may run out of time. */
    if (trace->cpu.stops >= FEWEST_STOPS_TO_PRICE)
        for (; !trace->cpu.stop_cost_ns && trace->cpu.pricings < MOST_PRICINGS;
             trace->cpu.pricings++)
            trace->cpu.stop_cost_ns = cpu_clock_price_stop();
    cost.kernel_ns += account->stops * trace->cpu.stop_cost_ns;
    return cost;
}

void cpu_time_report(struct trace *trace, const struct tracee *tracee)
{
    struct cpu_account *account = &tracee->process->cpu;
    struct cpu_time now;

    if (!trace_reports_on(trace, tracee) || !cpu_clock_read(tracee->process->pid, &now))
        return;
    struct cpu_time used = subtract(now, account->start);
    struct cpu_time own = advance(&account->own, subtract(used, cost_of_tracing(trace, account)));
    struct cpu_time overhead = advance(&account->overhead, subtract(used, account->own));

    if (trace->options->wants & WANT_ALL_CALLS)
        emit_peak_memory(trace, tracee);
    if (trace->options->wants & WANT_PROCESSES)
        emit_cpu_time(trace, tracee, own.user_ns + own.kernel_ns);
    emit_ticks(trace, tracee, EVENT_CPU, to_ticks(&trace->cpu.own_carry, own, false));
    /* The raw ticks are the sum of the two, which must not be rounded down twice. */
    emit_ticks(trace, tracee, EVENT_OVERHEAD, to_ticks(&trace->cpu.overhead_carry, overhead, true));
}
