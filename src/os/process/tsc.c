#include "os/process/tsc.h"

#include "arch/host.h"
#include "base/clock.h"
#include "os/proc/procfs.h"

bool tsc_is_trusted(void)
{
    SCOPED_BUFFER source = {0};

    return procfs_read_path("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                            &source) &&
           strcmp(source.data, "tsc\n") == 0;
}

/* The closest of a few tries, since we may be preempted between the two clocks. */
static struct tsc_reading read_both(void)
{
    enum { TRIES = 3 };
    struct tsc_reading best = {0};
    uint64_t closest = UINT64_MAX;

    for (int i = 0; i < TRIES; i++) {
        uint64_t before = host_read_counter();
        uint64_t time = clock_now();
        uint64_t span = host_read_counter() - before;

        if (span < closest) {
            closest = span;
            best = (struct tsc_reading){before + span / 2, time};
        }
    }
    return best;
}

void tsc_start(struct tsc *tsc)
{
    tsc->first = tsc->latest = read_both();
}

void tsc_calibrate(struct tsc *tsc)
{
    struct tsc_reading now = read_both();
    /* After the machine has slept, the two have run apart: measure the rate afresh from here. */
    bool jumped = tsc->period > 0 && tsc_time(tsc, now.count) - now.time + SECOND > 2 * SECOND;

    if (jumped || now.count <= tsc->first.count)
        tsc->first = now;
    else if (tsc->period <= 0 || now.time - tsc->first.time > MILLISECOND)
        tsc->period = (double)(now.time - tsc->first.time) / (double)(now.count - tsc->first.count);
    tsc->latest = now;
}
