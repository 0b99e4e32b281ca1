/* Any form of any call, with the fuzzer's arguments and memory, through capture and the listing. */
#include "../unit/sweep.h"
#include "fuzz.h"

/* The tracee's memory repeats this much, so that most changes to an input are within reach. */
enum { PATTERN_SIZE = 512 };

struct input {
    uint32_t form;
    uint32_t choice;
    uint64_t args[CALL_MAX_ARGS];
    int64_t result;
    uint64_t stack;
    uint64_t changed_word; /* the call stores this value at this index of the pattern */
    uint64_t changed_index;
    uint8_t pattern[PATTERN_SIZE];
};

struct known_form {
    struct form form;
    struct event_call call;
};

static struct synthetic *tracee;
static struct buffer forms;

static void add_form(const struct form *form, void *context)
{
    struct sweep *sweep = context;
    struct input seed = {.form = (uint32_t)(forms.size / sizeof(struct known_form)),
                         .choice = (uint32_t)next_random(sweep),
                         .result = (int64_t)(next_random(sweep) % 64)};
    size_t word = abi_word_size(tracee->call.abi);

    if (!form->row && tracee->call.number >= 0)
        return;
    buffer_add(&forms, &(struct known_form){*form, tracee->call}, sizeof(struct known_form));
    /* Commands are many, and the fuzzer finds the same ones in the other ABIs by itself. */
    if (form->is_command && tracee->call.abi != ABI_X86_64)
        return;
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        seed.args[i] = hostile_word(sweep);
    for (size_t at = 0; at < PATTERN_SIZE; at += word)
        memcpy(seed.pattern + at, &(uint64_t){hostile_word(sweep)}, word);
    fuzz_add_seed(&seed, sizeof seed);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    void *state;

    setenv("CMOCKA_TEST_ABORT", "1", 1);
    synthetic_set_up(&state);
    tracee = state;
    forms_visit(tracee, add_form, &(struct sweep){tracee, .seed = 1});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    struct sweep sweep = {tracee, .seed = fuzz_histogram(seed)};
    size_t width = next_random(&sweep) % 2 ? 4 : 8;
    size_t reach = MIN(size, next_random(&sweep) % 2 ? offsetof(struct input, pattern) : size);

    if (reach < width || next_random(&sweep) % 2)
        return LLVMFuzzerMutate(data, size, MIN(room, MAX(size, sizeof(struct input))));
    data += next_random(&sweep) % (reach / width) * width;
    memcpy(data, &(uint64_t){hostile_word(&sweep)}, width);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct known_form *known = (const void *)forms.data;
    struct input input;

    fuzz_take(&data, &size, &input, sizeof input);
    known += input.form % (forms.size / sizeof *known);
    tracee->call = known->call;
    tracee->call.result = input.result;
    tracee->call.stack = input.stack;
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        form_set_argument(&known->form, i, input.args[i]);
    for (uint64_t at = BASE; at < LIMIT; at += PATTERN_SIZE) {
        BEFORE(tracee, at, input.pattern);
        AFTER(tracee, at + input.changed_index % (PATTERN_SIZE / 8) * 8, input.changed_word);
    }
    sweep_check_call(tracee, input.choice);
    return 0;
}
