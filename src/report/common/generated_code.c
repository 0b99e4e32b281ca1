#include "report/common/generated_code.h"

#include "base/array.h"

static const struct runtime {
    const char *command;
    const char *library;
    const char *advice; /* null for the JVM, whose advice has the pid */
} runtimes[] = {
    {"java", "libjvm.so", NULL},
    {"node", "libnode.so", "start node with --perf-basic-prof --interpreted-frames-native-stack"},
    {"dotnet", "libcoreclr.so", "start it with DOTNET_PerfMapEnabled=1"},
    {"beam.smp", "beam.smp", "start erl with +JPperf true"},
};

static const struct runtime *find_runtime(const struct task *task, const struct stack *stack)
{
    for (const struct runtime *each = runtimes; each < runtimes + ARRAY_LENGTH(runtimes); each++) {
        if (strcmp(task->process->name, each->command) == 0)
            return each;
        for (size_t i = 0; i < stack->depth; i++)
            if (strncmp(frame_object_name(stack->frames[i]), each->library,
                        strlen(each->library)) == 0 ||
                strcmp(frame_object_name(stack->frames[i]), each->command) == 0)
                return each;
    }
    return NULL;
}

/* V8 runs a function that it has not compiled in a builtin, which has a name but not that one. */
static bool is_nameless(const struct stack *stack)
{
    bool has_nameless = false;

    for (size_t i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];

        if (!*frame->object && *frame->symbol)
            return false;
        has_nameless |= !*frame->object || strstr(frame->symbol, "InterpreterEntryTrampoline");
    }
    return has_nameless;
}

void generated_code_add(struct generated_code *code, const struct task *task,
                        const struct stack *stack, uint64_t weight)
{
    code->weight += weight;
    if (!stack || !task || !is_nameless(stack))
        return;
    code->nameless_weight += weight;
    if (code->runtime)
        return;
    code->runtime = find_runtime(task, stack);
    code->pid = task->process->pid;
}

/* Code is named as it runs, so the map of -XX:+DumpPerfMapAtExit would come too late. */
void generated_code_add_note(const struct generated_code *code, const struct model *model,
                             struct sheet *sheet)
{
    enum { NOTABLE_PART = 5 };
    /* A launched command ends with the trace, so its pid is of no use. */
    bool is_launched = !(model->start->head.flags & (START_ATTACHED | START_MACHINE));

    if (code->nameless_weight <= code->weight / NOTABLE_PART)
        return;
    sheet_add_text(sheet, ITEM_NOTE, "%.0f%% is in generated code that has no names. To get them:",
                   100 * (double)code->nameless_weight / (double)code->weight);
    if (!code->runtime && is_launched)
        sheet_add_text(sheet, ITEM_NOTE, "have the program write /tmp/perf-PID.map.");
    else if (!code->runtime)
        sheet_add_text(sheet, ITEM_NOTE, "have the program write /tmp/perf-%d.map.", code->pid);
    else if (!code->runtime->advice && is_launched)
        sheet_add_text(sheet, ITEM_NOTE,
                       "while java runs, 'jcmd PID Compiler.perfmap', then 'sctrace -p PID'.");
    else if (!code->runtime->advice)
        sheet_add_text(sheet, ITEM_NOTE, "run 'jcmd %d Compiler.perfmap', then sctrace again.",
                       code->pid);
    else
        sheet_add_text(sheet, ITEM_NOTE, "%s.", code->runtime->advice);
}
