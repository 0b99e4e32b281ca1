#include "cli/completion.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/escape.h"
#include "cli/option_list.h"
#include "cli/parser.h"
#include "cli/strace_compat.h"
#include "event/event.h"
#include "filter/call_words.h"
#include "source/snapshot/processes.h"

#include <signal.h>
#include <stdio.h>

struct offer {
    const char *word;
    size_t kept; /* how much of it comes before the item that is being typed */
    struct buffer *out;
};

static void offer_item(const struct offer *offer, const char *item, size_t size,
                       const char *description)
{
    const char *typed = offer->word + offer->kept;

    if (strlen(typed) > size || strncmp(item, typed, strlen(typed)) != 0)
        return;
    buffer_add(offer->out, offer->word, offer->kept);
    buffer_add(offer->out, item, size);
    if (description) {
        buffer_add_char(offer->out, '\t');
        escape_text(offer->out, description, strcspn(description, "\n"));
    }
    buffer_add_char(offer->out, '\n');
}

/* There is a space between each two. */
static void offer_items(const struct offer *offer, const char *items)
{
    for (size_t size; items && *items; items += size + (items[size] == ' ')) {
        size = strcspn(items, " ");
        offer_item(offer, items, size, NULL);
    }
}

static void offer_exact_calls(struct offer *offer)
{
    offer_items(offer, "all");
    for (const struct class_word *word = class_words; word->name; word++)
        offer_items(offer, word->name);
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        offer_items(offer, call_by_id(id)->name);
}

static void offer_calls(struct offer *offer)
{
    offer_exact_calls(offer);
    for (const struct call_family *family = call_families; family->functions; family++)
        offer_items(offer, family->functions);
}

static void offer_errors(struct offer *offer)
{
    for (int number = 1; number < ERESTARTSYS; number++)
        if (errno_name(number))
            offer_item(offer, errno_name(number), strlen(errno_name(number)),
                       errno_description(number));
}

static void offer_signals(struct offer *offer)
{
    for (int number = 1; number < NSIG; number++)
        offer_items(offer, signal_name(number));
}

static void offer_process(void *offer, pid_t pid, const char *name)
{
    char digits[sizeof "-2147483648"];

    offer_item(offer, digits, (size_t)snprintf(digits, sizeof digits, "%d", pid), name);
}

static void offer_processes(struct offer *offer)
{
    processes_visit(offer_process, offer);
}

static void (*const offers[])(struct offer *offer) = {
    [COMPLETES_CALLS] = offer_calls,         [COMPLETES_EXACT_CALLS] = offer_exact_calls,
    [COMPLETES_ERRORS] = offer_errors,       [COMPLETES_SIGNALS] = offer_signals,
    [COMPLETES_PROCESSES] = offer_processes,
};

/* The value of -e may begin by naming another option, as in signal=INT. */
static const char *qualified(const char *option, const char *value)
{
    struct error ignored;
    const char *named =
        strcmp(option, "--trace") ? NULL : strace_compat_expression(&value, &ignored);

    return named ? named : option;
}

/* `start` is where the value begins in the word. */
static void answer_value(const char *name, const char *word, size_t start, struct buffer *out)
{
    struct offer offer = {word, start, out};
    const struct option *option = option_find(0, qualified(name, word + start));

    if (option->completion == COMPLETES_FILES) {
        buffer_add_format(out, "files %zu\n", start);
        return;
    }
    buffer_add_text(out, "words\n");
    for (size_t i = start; word[i]; i++)
        if (strchr(",!=", word[i]))
            offer.kept = i + 1;
    if (option->completion == COMPLETES_CHOICES)
        offer_items(&offer, option->choices);
    else
        offers[option->completion](&offer);
}

/* After -v comes a set or the command. False if the word is a program, or begins no set. */
static bool answer_verbose_set(const char *word, struct buffer *out)
{
    size_t before = out->size;

    if (*word && live_can_run(word))
        return false;
    answer_value("--verbose", word, 0, out);
    if (out->size > before + strlen("words\n"))
        return true;
    out->size = before;
    return false;
}

static void answer_option(const char *word, struct buffer *out)
{
    struct offer offer = {word, 0, out};
    const struct option *option;

    buffer_add_text(out, "words\n");
    offer_item(&offer, "-t", 2, option_find(0, "--calls")->help);
    offer_item(&offer, "-v", 2, option_find(0, "--verbose")->help);
    for (size_t i = 0; (option = option_at(i)); i++) {
        const char letter[] = {'-', option->letter, '\0'};

        if (option->letter)
            offer_item(&offer, letter, 2, option->help);
        if (option->name)
            offer_item(&offer, option->name, strlen(option->name), option->help);
    }
}

/* The long name of the option in this word that takes a value, or null. `start` is set to where
 * that begins in the word, or to 0 if it is the next word. */
static const char *find_taker(const char *word, size_t *start)
{
    SCOPED_BUFFER name = {0};

    buffer_add(&name, word, strcspn(word, "="));
    if (word[1] == '-') {
        const struct option *option = option_find(0, buffer_text(&name));

        *start = word[name.size] ? name.size + 1 : 0;
        return option && (*start || option->form == OPTION_VALUE || option->form == OPTION_FILES ||
                          option->form == OPTION_OPTIONAL_WORD)
                   ? option->name
                   : NULL;
    }
    for (size_t i = 1; word[i] && strcmp(word + i, "tt") != 0 && strcmp(word + i, "ttt") != 0;
         i++) {
        const struct option *option = option_find(word[i], NULL);

        *start = word[i + 1] ? i + 1 : 0;
        if (word[i] == 't' || word[i] == 'e')
            return word[i] == 't' ? "--calls" : "--trace";
        if (option && option->form == OPTION_VALUE)
            return option->name;
    }
    return NULL;
}

void completion_answer(char *const *words, struct buffer *out)
{
    const char *taker = NULL;
    size_t start = 0;
    size_t index = 0;
    bool replays = false;

    for (; words[index] && words[index + 1]; index++) {
        const char *word = words[index];
        bool is_set = index && strcmp(words[index - 1], "-v") == 0 && !live_can_run(word);

        if (!taker && !is_set && !replays && (word[0] != '-' || strcmp(word, "--") == 0)) {
            buffer_add_format(out, "command %zu\n", index + (word[0] == '-'));
            return;
        }
        taker = taker || word[0] != '-' ? NULL : find_taker(word, &start);
        replays |= taker && option_find(0, taker)->form == OPTION_FILES;
        taker = start ? NULL : taker;
    }
    const char *word = words[index] ? words[index] : "";

    if (!taker && index && strcmp(words[index - 1], "-v") == 0 && answer_verbose_set(word, out))
        return;
    if (taker)
        answer_value(taker, word, 0, out);
    else if (word[0] != '-' && replays)
        buffer_add_text(out, "files 0\n");
    else if (word[0] != '-')
        buffer_add_format(out, "command %zu\n", index);
    else if ((taker = find_taker(word, &start)) && start)
        answer_value(taker, word, start, out);
    else
        answer_option(word, out);
}
