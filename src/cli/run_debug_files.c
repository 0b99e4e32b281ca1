#include "cli/run.h"

#include "symbols/debuginfod.h"

bool run_prepare_debug_files(const struct options *options, uint32_t wants, struct error *error)
{
    const uint32_t naming = WANT_STACKS | WANT_SAMPLES | WANT_FUNCTIONS | WANT_STALLS | WANT_WAITS;

    if (!options->fetches_debug_files)
        return true;
    if (!(wants & naming) && !options->live.halting_functions.count)
        return error_set(error,
                         "--debuginfod needs something that names code, such as -k or --profile");
    if (!debuginfod_enable(options->live.quiet, error))
        return false;
    if (options->live.command)
        debuginfod_fetch_for_command(options->live.command[0]);
    if (options->pids.count) {
        /* A snapshot always has the descendants. */
        debuginfod_fetch_for_processes(options->pids.items, options->pids.count,
                                       options->live.descendants || wants & WANT_WAITS);
        debuginfod_stop_fetching();
    }
    return true;
}
