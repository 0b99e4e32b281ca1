/* Every structure against the system's headers. What sctrace computes becomes static assertions,
 * which the compiler of each ABI checks. layouts.def has the list. */
#include "abi/calls/aio.h"
#include "abi/calls/ioctl.h"
#include "abi/calls/netlink.h"
#include "abi/calls/process.h"
#include "abi/calls/signal.h"
#include "abi/calls/socket.h"
#include "abi/layout.h"
#include "base/array.h"
#include "base/memory.h"
#include "reachable.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 8192, MOST_LINES = 1024, WORD_SIZE = 128, EVERY_ABI = (1 << ABI_COUNT) - 1 };

static const char *const compilers[ABI_COUNT] = {[ABI_X86_64] = "x86_64-linux-gnu-gcc",
                                                 [ABI_I386] = "i686-linux-gnu-gcc",
                                                 [ABI_AARCH64] = "aarch64-linux-gnu-gcc"};

struct line {
    const char *path;
    const struct type *type; /* if there is no path */
    const char *headers;     /* null if none has the structure */
    const char *counterpart;
    const char *notes;
};

struct catalog {
    struct finding findings[MOST_FINDINGS];
    size_t finding_count;
    struct line lines[MOST_LINES];
    size_t line_count;
};

struct claims {
    const struct line *line;
    enum abi abi;
    struct buffer *source;
    size_t members;
    bool ended;
};

static void keep_finding(void *context, const struct finding *finding)
{
    struct catalog *catalog = context;

    assert_true(catalog->finding_count < MOST_FINDINGS);
    catalog->findings[catalog->finding_count] = *finding;
    catalog->findings[catalog->finding_count++].path = strdup(finding->path);
}

static int open_catalog(void **state)
{
#define LAYOUT(path, headers, counterpart, ...) {path, NULL, headers, #counterpart, "" __VA_ARGS__},
#define LAYOUT_OF(type, headers, counterpart, ...) \
    {NULL, type, headers, #counterpart, "" __VA_ARGS__},
#define NO_HEADER(path) {path, NULL, NULL, NULL, ""},
    const struct line lines[] = {
#include "layouts.def"
    };
    struct catalog *catalog = memory_zeroed(1, sizeof *catalog);

    _Static_assert(sizeof lines <= sizeof catalog->lines, "MOST_LINES is too small");
    memcpy(catalog->lines, lines, sizeof lines);
    catalog->line_count = ARRAY_LENGTH(lines);
    search_rows(keep_finding, catalog);
    *state = catalog;
    return 0;
}

static int close_catalog(void **state)
{
    struct catalog *catalog = *state;

    for (size_t i = 0; i < catalog->finding_count; i++)
        free((char *)catalog->findings[i].path);
    free(catalog);
    return 0;
}

/* Finds the note that begins with these three pieces, and copies the rest of it. */
static bool find_note(const struct line *line, const char *before, const char *name,
                      const char *after, char rest[WORD_SIZE])
{
    char start[WORD_SIZE];
    size_t length = (size_t)snprintf(start, sizeof start, "%s%s%s", before, name, after);

    for (const char *note = line->notes; *note; note += strspn(note, " ")) {
        size_t size = strcspn(note, " ");

        if (strncmp(note, start, length) == 0) {
            snprintf(rest, WORD_SIZE, "%.*s", (int)(size - length), note + length);
            return true;
        }
        note += size;
    }
    return false;
}

static bool has_note(const struct line *line, const char *mark, const char *name)
{
    char rest[WORD_SIZE];

    return find_note(line, mark, name, "", rest) && !*rest;
}

static void claim(struct claims *claims, const char *measure, const char *member,
                  const char *relation, size_t number)
{
    const struct line *line = claims->line;

    buffer_add_format(claims->source, "_Static_assert(%s(%s) %s %zu, \"%s is not %s: %s(%s)\");\n",
                      measure, member, relation, number, line->path ? line->path : "a type",
                      line->counterpart, measure, member);
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest. */
static void claim_members(struct claims *claims, const struct type *type, const char *prefix,
                          size_t start)
{
    struct record record;

    record_open(&record, type, claims->abi, NULL, 0);
    for (size_t i = 0; type->members[i].type && !claims->ended; i++) {
        const struct member *member = &type->members[i];
        size_t offset = start + record.offsets[i];
        char theirs[WORD_SIZE];
        char name[3 * WORD_SIZE];

        if (!find_note(claims->line, "", member->name, "=", theirs))
            snprintf(theirs, sizeof theirs, "%s", member->name);
        if (!record.sizes[i] || !*theirs)
            continue;
        snprintf(name, sizeof name, "%s%s.", prefix, theirs);
        if (member->type->kind == TYPE_STRUCT)
            claim_members(claims, member->type, member->flattened ? prefix : name, offset);
        if (member->flattened)
            continue;
        name[strlen(name) - 1] = '\0';
        claim(claims, "OFFSET", name, "==", offset);
        if (!has_note(claims->line, "~", member->name))
            claim(claims, "SIZE", name, "==", record.sizes[i]);
        claims->members++;
        claims->ended |= has_note(claims->line, "until:", member->name);
    }
}

static void begin_source(struct buffer *source, const char *headers)
{
    for (const char *header = headers; *header; header += strspn(header, " ")) {
        int size = (int)strcspn(header, " ");

        buffer_add_format(source, "#include <%.*s>\n", size, header);
        header += size;
    }
    buffer_add_text(source, "#define AT(member) __builtin_offsetof(theirs, member)\n"
                            "#define OFFSET(member) (AT(member) - START)\n"
                            "#define SIZE(member) sizeof(((theirs *)0)->member)\n"
                            "#define WHOLE() (sizeof(theirs) - START)\n");
}

static void claim_layout(struct buffer *source, const struct line *line, const struct type *type,
                         enum abi abi)
{
    struct claims claims = {.line = line, .abi = abi, .source = source};
    char base[WORD_SIZE];
    bool based = find_note(line, "from:", "", "", base);

    buffer_add_format(source,
                      "void scope_%zu(void) {\ntypedef %s theirs;\nenum { START = %s(%s) };\n",
                      source->size, line->counterpart, based ? "AT" : "", based ? base : "0");
    assert_int_equal(type->kind, TYPE_STRUCT);
    claim_members(&claims, type, "", 0);
    assert_true(claims.members > 0);
    if (!claims.ended)
        claim(&claims, "WHOLE", "",
              has_note(line, "short", "") ? ">=" : "==", layout_of(type, abi).size);
    buffer_add_text(source, "}\n");
}

/* The compiler's complaints go to stderr. */
static bool compiles(enum abi abi, const char *source)
{
    char command[2 * WORD_SIZE];

    snprintf(command, sizeof command,
             "%s -D_GNU_SOURCE -w -fno-diagnostics-show-caret -fsyntax-only -x c -",
             compilers[abi]);
    FILE *compiler = popen(command, "w"); /* NOLINT(cert-env33-c): the command is fixed. */

    assert_non_null(compiler);
    if (*source)
        fputs(source, compiler);
    return pclose(compiler) == 0;
}

static unsigned abis_of_type(const struct catalog *catalog, const struct type *type)
{
    unsigned abis = 0;

    for (size_t i = 0; i < catalog->finding_count; i++)
        abis |= catalog->findings[i].type == type ? catalog->findings[i].abis : 0;
    return abis ? abis : EVERY_ABI;
}

static bool line_names(const struct line *line, const struct finding *finding)
{
    return line->path ? strcmp(line->path, finding->path) == 0 : line->type == finding->type;
}

/* The type that the line means in the ABI, or null. */
static const struct type *type_of_line(const struct catalog *catalog, const struct line *line,
                                       enum abi abi)
{
    if (!line->headers || has_note(line, abi == ABI_I386 ? "64-bit" : "i386", "") ||
        (abi == ABI_AARCH64 && has_note(line, "x86", "")))
        return NULL;
    for (size_t i = 0; line->path && i < catalog->finding_count; i++) {
        const struct finding *finding = &catalog->findings[i];

        if (line_names(line, finding) && abis_of_type(catalog, finding->type) & 1U << abi)
            return finding->type;
    }
    return line->type;
}

static void assert_layouts(const struct catalog *catalog, enum abi abi)
{
    bool done[MOST_LINES] = {0};
    size_t checked = 0;
    size_t wrong = 0;

    if (!compiles(abi, ""))
        skip_because("%s is not installed", compilers[abi]);
    /* Lines with the same headers share a run of the compiler. */
    for (size_t first = 0; first < catalog->line_count; first++) {
        const char *headers = catalog->lines[first].headers;
        SCOPED_BUFFER source = {0};

        if (done[first] || !headers || !type_of_line(catalog, &catalog->lines[first], abi))
            continue;
        begin_source(&source, headers);
        for (size_t i = first; i < catalog->line_count; i++) {
            const struct line *line = &catalog->lines[i];
            const struct type *type = line->headers && strcmp(line->headers, headers) == 0
                                          ? type_of_line(catalog, line, abi)
                                          : NULL;

            if (type)
                claim_layout(&source, line, type, abi);
            done[i] |= type != NULL;
            checked += type != NULL;
        }
        wrong += !compiles(abi, buffer_text(&source));
    }
    print_message("# %zu layouts for %s\n", checked, compilers[abi]);
    assert_true(checked > catalog->line_count / 2);
    assert_int_equal(wrong, 0);
}

static void layouts_are_those_of_the_x86_64_headers(void **state)
{
    assert_layouts(*state, ABI_X86_64);
}

static void layouts_are_those_of_the_i386_headers(void **state)
{
    assert_layouts(*state, ABI_I386);
}

static void layouts_are_those_of_the_aarch64_headers(void **state)
{
    assert_layouts(*state, ABI_AARCH64);
}

static void a_wrong_layout_is_noticed(void **state)
{
    const struct line line = {"ucred, on purpose,", NULL, "sys/socket.h", "struct ucred",
                              "uid=gid gid=uid"};
    SCOPED_BUFFER source = {0};

    begin_source(&source, line.headers);
    claim_layout(&source, &line, &type_ucred, ABI_X86_64);
    assert_false(compiles(ABI_X86_64, buffer_text(&source)));
}

static void every_structure_has_a_line_and_every_line_a_structure(void **state)
{
    const struct catalog *catalog = *state;
    const struct type *listed[MOST_FINDINGS];
    size_t count = 0;
    size_t faults = 0;

    for (const struct line *line = catalog->lines; line < catalog->lines + catalog->line_count;
         line++) {
        size_t before = count;

        for (size_t i = 0; i < catalog->finding_count && count < MOST_FINDINGS; i++) {
            if (line_names(line, &catalog->findings[i]))
                listed[count++] = catalog->findings[i].type;
        }
        if (count == before && !line->type && ++faults)
            print_error("no row leads to %s\n", line->path ? line->path : line->counterpart);
    }
    for (size_t i = 0; i < catalog->finding_count; i++) {
        const struct finding *finding = &catalog->findings[i];
        bool known = finding->embedded;

        for (size_t j = 0; j < count && !known; j++)
            known = listed[j] == finding->type;
        if (known)
            continue;
        print_error("layouts.def lacks %s\n", finding->path);
        faults++;
        if (count < MOST_FINDINGS)
            listed[count++] = finding->type;
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_structure_has_a_line_and_every_line_a_structure),
        cmocka_unit_test(layouts_are_those_of_the_x86_64_headers),
        cmocka_unit_test(layouts_are_those_of_the_i386_headers),
        cmocka_unit_test(layouts_are_those_of_the_aarch64_headers),
        cmocka_unit_test(a_wrong_layout_is_noticed),
    };

    return cmocka_run_group_tests(tests, open_catalog, close_catalog);
}
