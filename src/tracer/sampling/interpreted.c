#include "tracer/sampling/interpreted.h"

#include "os/process/spawn.h"
#include "unwind/interpreter.h"

#include <stdio.h>

static bool has_such_a_word(char *text)
{
    for (char *word; (word = strsep(&text, " \t\r\n;"));)
        if (interpreter_may_be(word))
            return true;
    return false;
}

static bool is_script(const char *name)
{
    SCOPED_BUFFER path = {0};
    char line[256];

    if (spawn_find(name, &path, &(struct error){""}) != 0)
        return false;
    FILE *file = fopen(buffer_text(&path), "re");
    bool found = file && fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0 &&
                 has_such_a_word(line + 2);

    if (file)
        fclose(file);
    return found;
}

/* Later words count too, for the sake of env, timeout and sh -c. */
static bool is_command(char *const *words)
{
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; words[i]; i++)
        buffer_add_format(&text, "%s ", words[i]);
    return has_such_a_word(buffer_text(&text)) || is_script(words[0]);
}

static bool is_process(pid_t pid)
{
    SCOPED_MAPS maps = {0};

    maps_read(pid, &maps);
    FOR_EACH (mapping, &maps.mappings)
        if (interpreter_may_be(mapping->path))
            return true;
    return false;
}

bool interpreted_is_likely(const struct live_options *options)
{
    for (size_t i = 0; i < options->pid_count; i++)
        if (is_process(options->pids[i]))
            return true;
    return options->command && is_command(options->command);
}
