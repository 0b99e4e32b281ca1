/* A command line, one word to a line: every option's value, sets of calls and -e. Nothing is run.
 */
#include "cli/parser.h"
#include "fuzz.h"

#include <pwd.h>

struct passwd *__wrap_getpwnam(const char *name);
char *__wrap_realpath(const char *path, char *room);

struct passwd *__wrap_getpwnam(const char *name)
{
    return NULL;
}

/* A file system in which /link leads to /real, and nothing else exists. */
char *__wrap_realpath(const char *path, char *room)
{
    return strcmp(path, "/link") == 0 ? strdup("/real") : NULL;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const char *const lines[] = {
        "-t open,%net,!=fstat,12,Stat(2), -v all -p 1,2",
        "-e trace=/^re.*d$,?nothing,read@32,%%stat -e signal=!SIGINT,9,RT_3 -Z --from f",
        "-e inject=read,write:error=EIO:when=3..9+2:delay_enter=1.5ms -e fault=%file -- ls",
        "-e inject=getpid:retval=0x7:signal=USR1:delay_exit=20 --stop-on mkdir,SEGV ls",
        "-P /link/**/[a-c]?* -P =/a/../b/. --trace-fds=!1,2 --errno ENOENT,13 -yy -s inf ls",
        "-c -S calls -U name,calls,errors --rows 5 --by thread --interval 500ms --duration 2m ls",
        "-fttt -T -r -xx -X verbose -a 40 --timestamps=unix,ns --quiet=attach,exit -ff -o f ls",
        "--read 3,4 --write=all --raw=read --abbrev=!all --decode-fds=path,socket -E A=b -E C ls",
        "--status=failed,unfinished --slower-than 1e3us --syscall-limit 10 --color never ls",
        "-kk --stack-trace-frame-limit 8 --folded f --weight time --io --locks --json ls",
        "--from f --budget calls=10 --budget openat.errors=1 --html h --perfetto p",
        "--compare a b --fail-over 10%",
        "--record f --keep-last 10M --engine=fast -u nobody ls",
        "--profile --counters task-clock,page-faults --funcs a* ls",
        "--list-calls %io",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(lines); i++) {
        SCOPED_BUFFER seed = {0};

        for (const char *at = lines[i]; *at; at++)
            buffer_add(&seed, *at == ' ' ? "\n" : at, 1);
        fuzz_add_seed(seed.data, seed.size);
    }
    setenv("PATH", "/bin", 1);
    return 0;
}

/* A recording keeps its selection as text. */
static void check_description(const struct selection *selection)
{
    struct selection *copy = selection_create();
    SCOPED_BUFFER text = {0};

    selection_describe(selection, &text);
    REQUIRE(selection_apply(copy, buffer_text(&text), NAMING_EXACT, &(struct error){0}));
    REQUIRE(!selection_find_missing(selection, copy) && !selection_find_missing(copy, selection));
    selection_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char path[] = "../real/./a/b/c";
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER words = {0};
    struct options options;
    struct error error = {0};

    buffer_add(&text, data, size);
    options_init(&options);
    REQUIRE(parse_command_line(fuzz_split(&text, '\n', &words), &options, &error) || error.text[0]);
    if (options.calls_chosen)
        check_description(options.calls);
    path_set_matches(&options.event_filter.paths, "/link", strlen("/link"), path, strlen(path));
    path_set_matches(&options.event_filter.paths, "", 0, (const char *)data, size);
    options_free(&options);
    return 0;
}
