#include "cli/dialects.h"

#include "base/array.h"
#include "cli/option_list.h"
#include "cli/parser.h"

#include <ctype.h>

struct translation {
    char *const *words; /* the next one first */
    struct buffer out;  /* words, each ended by a NUL */
    bool attaches;
    bool is_freebsd;
};

/* Solaris's letters, and FreeBSD's -H. A value is joined to what stands here. */
static const struct truss_letter {
    char letter;
    bool takes_value;
    const char *here;
} truss_letters[] = {
    {'a', false, "--exec-args"},
    {'c', false, "-c"},
    {'d', false, "--timestamps=elapsed,us"},
    {'D', false, "--thread-deltas"},
    {'e', false, "--exec-env"},
    {'E', false, "-T"},
    {'f', false, "-f"},
    {'H', false, "-f"},
    {'i', false, "--quiet=sleeping"},
    {'l', false, "-f"},
    {'m', true, "--signal="},
    {'M', true, "--stop-on="},
    {'o', true, "--output="},
    {'r', true, "--read="},
    {'s', true, "--signal="},
    {'S', true, "--stop-on="},
    {'t', true, "--calls="},
    {'T', true, "--stop-on="},
    {'u', true, "--funcs="},
    {'U', true, "--stop-on="},
    {'v', true, "--verbose="},
    {'w', true, "--write="},
    {'x', true, "--raw="},
};

static void add_word(struct translation *translation, const char *start, const char *end)
{
    buffer_add_format(&translation->out, "%s%s%c", start, end, '\0');
}

/* Several of truss's letters come to -f, and twice that is -ff. */
static void add_switch(struct translation *translation, const char *word)
{
    const struct buffer *out = &translation->out;

    for (size_t at = 0; at < out->size; at += strlen(out->data + at) + 1)
        if (strcmp(out->data + at, word) == 0)
            return;
    add_word(translation, word, "");
}

/* truss has LIB,...:[:]FUNC,..., with a.out for the program, and no FUNC for all. */
static bool add_functions(struct translation *translation, const char *option, const char *value)
{
    size_t length = strcspn(value, ":");
    const char *functions = value + length + strspn(value + length, ":");
    SCOPED_BUFFER list = {0};

    if (strncmp(value, "lib", strlen("lib")) != 0 && strncmp(value, "a.out", length) != 0 &&
        *value != '*')
        return false;
    for (const char *object = value; object <= value + length;
         object += strcspn(object, ",:") + 1) {
        int size = (int)strcspn(object, ",:");

        if (strncmp(object, "a.out", strlen("a.out")) == 0)
            size = 0;
        for (const char *next = *functions ? functions : "*"; next; next = strchr(next, ',')) {
            next += *next == ',';
            buffer_add_format(&list, "%s%.*s:%.*s", list.size ? "," : "", size, object,
                              (int)strcspn(next, ","), next);
        }
    }
    add_word(translation, option, buffer_text(&list));
    return true;
}

static bool add_truss_value(struct translation *translation, const struct truss_letter *known,
                            const char *value)
{
    if (known->letter == 'u')
        add_switch(translation, "-C");
    if (toupper(known->letter) == 'U')
        return add_functions(translation, known->here, value);
    /* Linux reports a fault only as its signal. */
    if (toupper(known->letter) == 'M')
        value = strcmp(value, "!all") == 0 ? "all" : "SEGV,BUS,FPE,ILL,TRAP";
    if (known->letter == 's' && translation->is_freebsd)
        add_word(translation, "--string-limit=", value);
    else
        add_word(translation, known->here, value);
    return true;
}

static bool add_truss_letters(struct translation *translation, const char *letters)
{
    for (; *letters; letters++) {
        const struct truss_letter *known = NULL;

        for (size_t i = 0; i < ARRAY_LENGTH(truss_letters); i++)
            known = truss_letters[i].letter == *letters ? &truss_letters[i] : known;
        if (*letters == 'p') {
            translation->attaches = true;
        } else if (*letters == 'S' && translation->is_freebsd) {
            add_word(translation, "--signal=none", "");
        } else if (!known || (known->takes_value && !letters[1] && !*translation->words)) {
            return false;
        } else if (known->takes_value) {
            return add_truss_value(translation, known,
                                   letters[1] ? letters + 1 : *translation->words++);
        } else {
            add_switch(translation, known->here);
        }
    }
    return true;
}

static const char *take_option(struct translation *translation)
{
    const char *word = *translation->words;

    if (!word || word[0] != '-' || !word[1] || strcmp(word, "--") == 0)
        return NULL;
    return *translation->words++;
}

/* After -p the operands are processes, each as PID, /proc/PID or PID/THREADS. */
static bool read_as_truss(struct translation *translation)
{
    SCOPED_BUFFER pids = {0};

    for (const char *word; (word = take_option(translation));)
        if (!add_truss_letters(translation, word + 1))
            return false;
    for (; translation->attaches && *translation->words; translation->words++) {
        const char *pid = *translation->words;

        pid += strncmp(pid, "/proc/", strlen("/proc/")) == 0 ? strlen("/proc/") : 0;
        buffer_add_format(&pids, "%s%.*s", pids.size ? "," : "", (int)strcspn(pid, "/"), pid);
    }
    if (translation->attaches) {
        add_word(translation, "-p", "");
        add_word(translation, buffer_text(&pids), "");
    }
    return true;
}

static bool read_as_freebsd(struct translation *translation)
{
    translation->is_freebsd = true;
    return read_as_truss(translation);
}

static bool takes_value(const struct option *option)
{
    return option && option->form == OPTION_VALUE;
}

/* Copies all but each t, and returns how many those were. */
static size_t add_strace_letters(struct translation *translation, const char *letters)
{
    SCOPED_BUFFER kept = {0};
    size_t count = 0;

    for (; *letters && *letters != 'e' && !takes_value(option_find(*letters, NULL)); letters++) {
        count += *letters == 't';
        buffer_add(&kept, letters, *letters != 't');
    }
    buffer_add_text(&kept, letters);
    if (kept.size)
        add_word(translation, "-", buffer_text(&kept));
    if (*letters && !letters[1] && *translation->words)
        add_word(translation, *translation->words++, "");
    return count;
}

/* Whether the command is more likely the SET of our -t, as in `-t open -p 1`. */
static bool begins_with_calls(char *const *words)
{
    return words[0] && words[1] && words[1][0] == '-' && !isdigit((unsigned char)words[1][1]) &&
           parse_is_set(words[0]);
}

static bool read_as_strace(struct translation *translation)
{
    static const char *const timestamps[] = {"--timestamps", "-tt", "-ttt"};
    size_t count = 0;

    for (const char *word; (word = take_option(translation));) {
        if (word[1] != '-') {
            count += add_strace_letters(translation, word + 1);
            continue;
        }
        add_word(translation, word, "");
        if (takes_value(option_find(0, word)) && *translation->words)
            add_word(translation, *translation->words++, "");
    }
    if (count)
        add_word(translation, timestamps[MIN(count, ARRAY_LENGTH(timestamps)) - 1], "");
    return count && !begins_with_calls(translation->words);
}

static bool is_accepted(const struct buffer *out)
{
    SCOPED VECTOR(char *) words = {0};
    struct options options;
    struct error ignored;

    for (size_t at = 0; at < out->size; at += strlen(out->data + at) + 1)
        vector_add(&words, out->data + at);
    vector_add(&words, NULL);
    options_init(&options);
    bool good = parse_command_line(words.items, &options, &ignored) &&
                options.action == ACTION_RUN &&
                (!options.live.command || live_can_run(options.live.command[0]));

    options_free(&options);
    return good;
}

static void add_for_shell(struct buffer *line, const char *word)
{
    bool is_plain = *word && !word[strcspn(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")];

    buffer_add_text(line, is_plain ? " " : " '");
    for (; *word; word++)
        buffer_add_format(line, *word == '\'' ? "'\\'%c" : "%c", *word);
    buffer_add_text(line, is_plain ? "" : "'");
}

static bool advise(const char *whose, struct translation *translation, struct error *error)
{
    enum { LONGEST_LINE = 200 };
    struct buffer *out = &translation->out;
    size_t options_size = out->size;
    struct error cause = *error;
    SCOPED_BUFFER line = {0};
    size_t at = 0;

    for (char *const *word = translation->words; *word; word++)
        add_word(translation, *word, "");
    if (!is_accepted(out))
        return false;
    for (; at < out->size &&
           (at <= options_size || line.size + strlen(out->data + at) < LONGEST_LINE);
         at += strlen(out->data + at) + 1)
        add_for_shell(&line, out->data + at);
    error_set(error, "%s; what %s would do is `sctrace%s%s`", cause.text, whose, buffer_text(&line),
              at < out->size ? " ..." : "");
    return true;
}

void dialects_advise(char *const *words, struct error *error)
{
    static const struct {
        const char *name;
        bool (*read)(struct translation *translation);
    } dialects[] = {
        {"strace", read_as_strace}, {"truss", read_as_truss}, {"FreeBSD's truss", read_as_freebsd}};
    bool found = false;

    for (size_t i = 0; !found && i < ARRAY_LENGTH(dialects); i++) {
        struct translation translation = {.words = words};

        found = dialects[i].read(&translation) && advise(dialects[i].name, &translation, error);
        buffer_free(&translation.out);
    }
}
