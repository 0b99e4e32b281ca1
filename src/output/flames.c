#include "output/flames.h"

#include "abi/call.h"
#include "base/json.h"
#include "event/event.h"
#include "event/start.h"
#include "output/page_text.h"
#include "table/stack_text.h"

#include <stdlib.h>

enum { GRAPH_BUDGET = 300 << 10, LONGEST_NAME = 200 };

struct node {
    struct node *parent;
    uint64_t weights[FLAME_SIDES];
    size_t place; /* among those that are written */
    UT_hash_handle hh;
    char key[]; /* the parent's address, then the name and its NUL */
};

struct tree {
    struct node *nodes; /* each after its parent */
    struct buffer key;
    bool compares;
    unsigned side; /* that is being added */
};

static struct flame_side *side_of(struct flames *flames, const struct task *task)
{
    return &flames->sides[flames->compares && serial_run(task->serial)];
}

/* Two builds of one program may have different names, and then no stack would match. */
static void note_program(struct flames *flames, const struct model *model, const struct task *task)
{
    struct flame_side *side = side_of(flames, task);
    const char *names = start_property(model->start, PROPERTY_EXECNAME);

    side->first_process = side->first_process ?: task->process->serial;
    if (side->first_process == task->process->serial)
        memcpy(side->program, task->process->name, sizeof side->program);
    flames->programs = names && strstr(names, ", ") ? names : NULL;
}

static void add_weight(struct flames *flames, enum flame flame, const struct task *task,
                       const struct stack *stack, const char *leaf, uint64_t weight)
{
    struct flame_side *side = side_of(flames, task);
    const char *root = task->process->name;

    if (flames->programs && strcmp(root, side->program) == 0)
        root = flames->programs;
    if (stack)
        stack_weights_add(&side->weights[flame], root, stack, leaf, weight);
    (stack ? side->with_stacks : side->without_stacks)[flame] += weight;
}

void flames_add(struct flames *flames, const struct event *event, const struct model *model,
                const struct task *task)
{
    if (flames->compares && (event->kind == EVENT_TASK || event->kind == EVENT_EXEC)) {
        note_program(flames, model, task);
    } else if (event->kind == EVENT_SAMPLER) {
        flames->counts_events = !(event->flags & SAMPLER_TIMED);
    } else if (event->kind == EVENT_SAMPLE) {
        const struct event_sample *sample = EVENT_AS(event_sample, event);
        char room[CALL_NAME_SIZE];

        add_weight(flames, FLAME_SAMPLES, task, stacks_find(&model->stacks, sample->stack),
                   sample_leaf(sample, room), sample->weight);
    } else if (event->kind == EVENT_CALL && model->start->wants & WANT_STACKS) {
        const struct event_call *call = EVENT_AS(event_call, event);
        const struct stack *stack = stacks_of_call(&model->stacks, call);
        char room[CALL_NAME_SIZE];
        const char *name = call_name(call, room);

        add_weight(flames, FLAME_CALLS, task, stack, name, 1);
        add_weight(flames, FLAME_TIME, task, stack, name, call->duration_ns);
    } else if (event->kind == EVENT_FUNCTION && model->visit.stack) {
        if (function_event_is_entry(event))
            add_weight(flames, FLAME_FUNCTIONS, task, model->visit.stack, NULL, 1);
        else if (model->visit.self_ns)
            add_weight(flames, FLAME_FUNCTION_TIME, task, model->visit.stack, NULL,
                       model->visit.self_ns);
    }
}

static struct node *add_to_node(struct tree *tree, struct node *parent, const char *name,
                                size_t size, uint64_t weight)
{
    struct buffer *key = &tree->key;
    struct node *node;

    key->size = 0;
    buffer_add(key, &(uintptr_t){(uintptr_t)parent}, sizeof(uintptr_t));
    buffer_add(key, name, size);
    HASH_FIND(hh, tree->nodes, key->data, key->size, node);
    if (!node) {
        node = memory_zeroed(1, sizeof *node + key->size + 1);
        node->parent = parent;
        memcpy(node->key, key->data, key->size);
        HASH_ADD(hh, tree->nodes, key, key->size, node);
    }
    node->weights[tree->side] += weight;
    return node;
}

/* An address differs from one build to the next, so in a comparison unnamed code goes by its
 * object, and neighbours in one object are one frame. */
static struct node *add_frame(struct tree *tree, struct node *parent, const char *name, size_t size,
                              uint64_t weight)
{
    const char *address = tree->compares ? memmem(name, size, "+0x", strlen("+0x")) : NULL;
    SCOPED_BUFFER object = {0};

    if (!address)
        return add_to_node(tree, parent, name, size, weight);
    buffer_add_format(&object, "[%.*s]", (int)(address - name), name);
    if (strcmp(buffer_text(&object), parent->key + sizeof(uintptr_t)) == 0)
        return parent;
    return add_to_node(tree, parent, object.data, object.size, weight);
}

static void add_path(void *tree, const char *path, uint64_t weight)
{
    struct node *node = add_to_node(tree, NULL, "all", strlen("all"), weight);

    for (size_t size; *path; path += size + (path[size] == ';')) {
        size = strcspn(path, ";");
        node = add_frame(tree, node, path, size, weight);
    }
}

/* A node weighs no more than its parent, so the parent of one that is written is too. */
static bool add_nodes(struct tree *tree, uint64_t least_weight, struct buffer *out)
{
    size_t size_limit = out->size + GRAPH_BUDGET;
    size_t count = 0;
    SCOPED_BUFFER name = {0};

    json_open_array(out, "nodes");
    for (struct node *node = tree->nodes; node && out->size < size_limit; node = node->hh.next) {
        if (node->parent && MAX(node->weights[0], node->weights[1]) < least_weight)
            continue;
        node->place = count++;
        name.size = 0;
        buffer_add_text(&name, node->key + sizeof(uintptr_t));
        page_text_clip(&name, LONGEST_NAME);
        json_open_array(out, NULL);
        json_signed(out, NULL, node->parent ? (int64_t)node->parent->place : -1);
        json_text(out, NULL, buffer_text(&name));
        for (unsigned side = 0; side <= tree->compares; side++)
            json_unsigned(out, NULL, node->weights[side]);
        json_close_array(out);
    }
    json_close_array(out);
    json_boolean(out, "pruned", count < HASH_COUNT(tree->nodes));
    return out->size < size_limit;
}

static void add_graph(const struct flames *flames, enum flame flame, struct buffer *out)
{
    struct tree tree = {.compares = flames->compares};
    size_t start = out->size;

    for (; tree.side < FLAME_SIDES; tree.side++) {
        const struct flame_side *side = &flames->sides[tree.side];

        stack_weights_visit(&side->weights[flame], add_path, &tree);
        if (side->without_stacks[flame])
            add_path(&tree, "[no stack]", side->without_stacks[flame]);
    }
    for (uint64_t least = 1; !add_nodes(&tree, least, out) && least < UINT64_MAX / 2; least *= 2)
        out->size = start;
    HASH_RELEASE(tree.nodes, free);
    buffer_free(&tree.key);
}

static const char *measure_of(const struct flames *flames, enum flame flame,
                              const struct model *model)
{
    static const char *const measures[FLAME_COUNT] = {[FLAME_CALLS] = "calls",
                                                      [FLAME_TIME] = "time",
                                                      [FLAME_FUNCTIONS] = "functions",
                                                      [FLAME_FUNCTION_TIME] = "function_time"};

    if (flame != FLAME_SAMPLES)
        return measures[flame];
    if (flames->counts_events)
        return "events";
    return model->start->wants & WANT_OFF_CPU ? "wall" : "cpu";
}

static bool shows_program(const struct flame_side *side, enum flame flame)
{
    /* A report such as --locks has stacks taken of a few calls. */
    if (flame == FLAME_CALLS || flame == FLAME_TIME)
        return side->with_stacks[flame] &&
               side->with_stacks[FLAME_CALLS] > side->without_stacks[FLAME_CALLS];
    return side->with_stacks[flame];
}

void flames_add_json(const struct flames *flames, const struct model *model, struct buffer *out)
{
    json_open_array(out, "flames");
    for (enum flame flame = 0; flame < FLAME_COUNT; flame++) {
        if (!shows_program(&flames->sides[0], flame) ||
            (flames->compares &&
             !(model->start->wants & WANT_STACKS && shows_program(&flames->sides[1], flame))))
            continue;
        json_open_object(out, NULL);
        json_text(out, "measure", measure_of(flames, flame, model));
        add_graph(flames, flame, out);
        json_close_object(out);
    }
    json_close_array(out);
}

void flames_free(struct flames *flames)
{
    for (enum flame flame = 0; flame < FLAME_COUNT; flame++)
        for (unsigned side = 0; side < FLAME_SIDES; side++)
            stack_weights_free(&flames->sides[side].weights[flame]);
}
