#include "tracer/functions/globs.h"

#include "base/memory.h"

enum glob_state { GLOB_HAS_OBJECT = 1 << 0, GLOB_HAS_FUNCTION = 1 << 1 };

static bool match_set(const struct function_set *set, uint8_t *states, const char *path,
                      const char *name, const char *raw_name)
{
    bool found = false;

    for (size_t i = 0; i < set->count; i++) {
        const struct function_glob *glob = &set->globs[i];

        if ((function_glob_has_name(glob, name) || strcmp(glob->name, raw_name) == 0) &&
            function_glob_has_object(glob, path)) {
            states[i] |= GLOB_HAS_FUNCTION;
            found = true;
        }
    }
    return found;
}

static void note_object(const struct function_set *set, uint8_t *states, const char *path)
{
    for (size_t i = 0; i < set->count; i++)
        if (function_glob_has_object(&set->globs[i], path))
            states[i] |= GLOB_HAS_OBJECT;
}

struct globs globs_begin(const struct live_options *options)
{
    size_t count = options->functions.count + options->halting_functions.count;

    return (struct globs){options, memory_zeroed(count + 1, 1), count == 0};
}

static uint8_t *halting_states(const struct globs *globs)
{
    return globs->states + globs->options->functions.count;
}

void globs_note_object(struct globs *globs, const char *path)
{
    note_object(&globs->options->functions, globs->states, path);
    note_object(&globs->options->halting_functions, halting_states(globs), path);
}

bool globs_count(struct globs *globs, const char *path, const char *name, const char *raw_name)
{
    return match_set(&globs->options->functions, globs->states, path, name, raw_name);
}

bool globs_halt(struct globs *globs, const char *path, const char *name, const char *raw_name)
{
    return match_set(&globs->options->halting_functions, halting_states(globs), path, name,
                     raw_name);
}

static bool judge_set(const struct function_set *set, const uint8_t *states, const char *program,
                      struct error *error)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct function_glob *glob = &set->globs[i];

        if (states[i] & GLOB_HAS_FUNCTION)
            continue;
        if (!glob->object)
            return error_set(
                error,
                "no function matches '%s' in %s or its libraries; for one that is "
                "loaded or run later, give 'OBJECT:%s' or '*:%s'; for the kernel's, 'kernel:%s'",
                glob->text, program, glob->name, glob->name, glob->name);
        if (states[i] & GLOB_HAS_OBJECT && strcmp(glob->object, "*") != 0)
            return error_set(error,
                             "no function matches '%s': %s is loaded, and has no such symbol",
                             glob->text, glob->object);
    }
    return true;
}

static void announce_waiting(const struct function_set *set, const uint8_t *states)
{
    for (size_t i = 0; i < set->count; i++)
        if (!(states[i] & GLOB_HAS_FUNCTION))
            notice("nothing matches '%s' yet; looking in what is loaded or run later",
                   set->globs[i].text);
}

bool globs_judge(struct globs *globs, size_t chosen, const char *program, struct error *error)
{
    const struct live_options *options = globs->options;
    const uint8_t *states = globs->states;

    globs->is_judged = true;
    if (chosen > FUNCTION_LIMIT)
        return error_set(error,
                         "%zu functions match in %s and its libraries, and the limit is %d; "
                         "narrow the glob, as in 'libc:str*'",
                         chosen, program, FUNCTION_LIMIT);
    if (!judge_set(&options->functions, states, program, error) ||
        !judge_set(&options->halting_functions, halting_states(globs), program, error))
        return false;
    if (!options->quiet) {
        announce_waiting(&options->functions, states);
        announce_waiting(&options->halting_functions, halting_states(globs));
    }
    return true;
}
