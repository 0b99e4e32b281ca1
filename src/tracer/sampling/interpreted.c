#include "tracer/sampling/interpreted.h"

#include "base/array.h"
#include "os/process/spawn.h"
#include "unwind/interpreter.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_SCRIPTS = 8, LONGEST_SCRIPT = 16 << 10 };

/* Whether the word may come before the program that a command is about. */
static bool is_prefix(const char *word)
{
    static const char *const launchers[] = {"exec",   "env",     "timeout", "nice", "nohup",
                                            "setsid", "taskset", "sh",      "bash"};

    for (size_t i = 0; i < ARRAY_LENGTH(launchers); i++)
        if (strcmp(basename(word), launchers[i]) == 0)
            return true;
    return !*word || *word == '-' || strchr(word, '=') || isdigit((unsigned char)*word);
}

/* Adds a script's #! line and its exec commands to the lines. */
static void add_script(const char *name, struct buffer *lines)
{
    SCOPED_BUFFER path = {0};
    char script[LONGEST_SCRIPT] = "";
    FILE *file =
        spawn_find(name, &path, &(struct error){""}) == 0 ? fopen(buffer_text(&path), "re") : NULL;

    if (!file)
        return;
    size_t size = fread(script, 1, sizeof script - 1, file);

    fclose(file);
    if (size < 2 || strncmp(script, "#!", 2) != 0)
        return;
    for (char *rest = script + 2, *line; (line = strsep(&rest, "\n"));)
        if (line == script + 2 ||
            strncmp(line + strspn(line, " \t"), "exec ", strlen("exec ")) == 0)
            buffer_add(lines, line, strlen(line) + 1);
}

/* Any word counts, for the sake of launchers that we do not know. */
static bool has_such_a_word(char *line, struct buffer *program)
{
    for (char *word; (word = strsep(&line, " \t\r\n;\"'"));) {
        if (interpreter_may_be(word))
            return true;
        if (!program->size && !is_prefix(word))
            buffer_add_text(program, word);
    }
    return false;
}

static bool is_command(char *const *words)
{
    SCOPED_BUFFER lines = {0};
    SCOPED_BUFFER program = {0};
    unsigned scripts = 0;

    for (size_t i = 0; words[i]; i++)
        buffer_add_format(&lines, "%s ", words[i]);
    buffer_add_char(&lines, '\0');
    add_script(words[0], &lines);
    for (size_t at = 0, size; at < lines.size; at += size + 1) {
        size = strlen(lines.data + at);
        program.size = 0;
        if (has_such_a_word(lines.data + at, &program))
            return true;
        if (program.size && scripts++ < MOST_SCRIPTS)
            add_script(buffer_text(&program), &lines);
    }
    return false;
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
