#include "cli/output_files.h"

#include "base/array.h"

#include <unistd.h>

static bool open_output(struct output_files *files, const struct options *options,
                        struct error *error)
{
    const char *path = options->output_path;

    files->output = destination_standard(options->replay_path ? STDOUT_FILENO : STDERR_FILENO);
    if (!path)
        return true;
    if (destination_is_command(path))
        return destination_open_command(&files->output, path, error);
    if (options->listing.separately) {
        files->task_files = task_files_create(path, options->appends, error);
        if (!files->task_files || !options_have_reports(options))
            return files->task_files;
    }
    return destination_open(&files->output, path, options->appends ? DESTINATION_APPENDS : 0,
                            error);
}

static bool open_if_named(struct destination *file, const char *path, unsigned flags,
                          struct error *error)
{
    return !path || destination_open(file, path, flags, error);
}

static bool check_apart(const struct output_files *files, const struct report_options *inputs,
                        struct error *error)
{
    const struct {
        const char *option;
        const struct destination *file;
    } all[] = {{"--record", &files->recording},
               {"-o", &files->output},
               {"--folded", &files->folded},
               {"--html", &files->page},
               {"--perfetto", &files->perfetto}};

    for (size_t i = 0; i < ARRAY_LENGTH(all); i++) {
        const struct destination *file = all[i].file;
        bool clashes = false;

        if (!file->is_file)
            continue;
        for (size_t j = 0; j < inputs->recording_count; j++)
            clashes |= destination_is_same_file(file, inputs->recordings[j]);
        for (size_t j = 0; j < i; j++)
            clashes |= all[j].file->is_file && destination_is_same_file(file, all[j].file->name);
        if (clashes)
            return error_set(error, "%s would overwrite '%s', which another option names",
                             all[i].option, file->name);
    }
    return true;
}

/* The private ones show what the program read and wrote. */
bool output_files_open(struct output_files *files, const struct options *options,
                       struct error *error)
{
    return open_output(files, options, error) &&
           open_if_named(&files->recording, options->record_path, DESTINATION_PRIVATE, error) &&
           open_if_named(&files->folded, options->folded_path, 0, error) &&
           open_if_named(&files->page, options->views.page_path, DESTINATION_PRIVATE, error) &&
           open_if_named(&files->perfetto, options->views.perfetto_path, DESTINATION_PRIVATE,
                         error) &&
           check_apart(files, &options->reports, error);
}

bool output_files_close(struct output_files *files)
{
    struct destination *const all[] = {&files->output, &files->recording, &files->folded,
                                       &files->page, &files->perfetto};
    bool written = true;

    for (size_t i = 0; i < ARRAY_LENGTH(all); i++)
        written = destination_close(all[i]) && written;
    return (!files->task_files || task_files_close(files->task_files)) && written;
}
