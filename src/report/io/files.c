/* --files: each path once, under its last name, with what the run did to it. */
#include "base/array.h"
#include "event/event.h"
#include "filter/call_files.h"
#include "filter/call_subject.h"
#include "model/opening.h"
#include "model/operation.h"
#include "report/common/keyed_table.h"
#include "report/common/report.h"
#include "report/io/path_tree.h"

#include <stdio.h>
#include <sys/mman.h>

enum access {
    READ = 1 << 0,
    WRITTEN = 1 << 1,
    CREATED = 1 << 2,
    DELETED = 1 << 3,
    EXECUTED = 1 << 4,
    MISSING = 1 << 5,
    WAS_THERE = 1 << 6, /* before the run; it is not shown */
};

static const char *const access_names[] = {"read",    "written",  "created",
                                           "deleted", "executed", "missing"};

struct files {
    const struct report_options *options;
    struct path_tree tree;
    struct buffer path;
    struct keyed_table tmpfiles; /* by tag_of; whether it was last opened with O_TMPFILE */
    uint64_t process;            /* the serial of the caller's */
};

/* The first two paths that a call is given. */
struct named_paths {
    struct file_search search;
    struct files *files;
    struct path_node *nodes[2];
    size_t count;
};

static uint32_t files_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS |
           WANT_DIRECTORIES | WANT_CREATIONS;
}

static void *files_create(const struct report_options *options, struct error *error)
{
    struct files *files = memory_zeroed(1, sizeof *files);

    (void)error;
    files->options = options;
    files->tmpfiles.figures_size = sizeof(bool);
    return files;
}

static void files_destroy(void *state)
{
    struct files *files = state;

    path_tree_free(&files->tree);
    keyed_table_free(&files->tmpfiles);
    buffer_free(&files->path);
    free(files);
}

static void mark(struct path_node *node, unsigned access)
{
    if (!node || !access)
        return;
    if (!node->marks && !(access & (CREATED | MISSING)))
        access |= WAS_THERE;
    node->marks = (access & CREATED ? node->marks & ~(unsigned)DELETED : node->marks) | access;
    if (access & (DELETED | MISSING))
        path_tree_pin(node);
}

/* Null for one that has no name now: its old one may be another's. */
static struct path_node *node_of_file(struct files *files, const struct file_facts *file)
{
    return file->flags & FILE_DELETED ? NULL
                                      : path_tree_get(&files->tree, file->path, file->path_size);
}

static void mark_descriptor(struct files *files, struct evidence *evidence, uint64_t fd,
                            unsigned access)
{
    struct file_facts file;

    if (evidence_file(evidence, PHASE_ENTRY, (int)fd, &file))
        mark(node_of_file(files, &file), access);
}

static bool add_named(const struct file_search *search, int directory, const char *path,
                      size_t size)
{
    struct named_paths *named = (void *)search;
    struct buffer *whole = &named->files->path;
    struct file_facts resolved;

    whole->size = 0;
    if (evidence_file(search->evidence, PHASE_ENTRY, OPENING_RESOLVED_FD - (int)named->count,
                      &resolved))
        buffer_add(whole, resolved.path, resolved.path_size);
    else
        call_subject_add_path(whole, search->evidence, directory, path, size);
    named->nodes[named->count++] = path_tree_get(&named->files->tree, whole->data, whole->size);
    return named->count == ARRAY_LENGTH(named->nodes);
}

static uint64_t tag_of(const struct files *files, uint64_t fd)
{
    return files->process << 32 | (uint32_t)fd;
}

static bool is_tmpfile(const struct files *files, uint64_t fd)
{
    struct keyed_row *row = keyed_table_find(&files->tmpfiles, tag_of(files, fd), "", 0);

    return row && *(bool *)keyed_row_figures(row);
}

static void note_open(struct files *files, const struct event_call *call, struct evidence *evidence,
                      uint64_t flags)
{
    struct file_facts file;
    bool creates = call->head.flags & CALL_CREATES;
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    uint64_t fd = (uint64_t)call->result;

    if (is_nameless != is_tmpfile(files, fd))
        *(bool *)keyed_row_figures(keyed_table_get(&files->tmpfiles, tag_of(files, fd), "", 0)) =
            is_nameless;
    if (!(flags & O_PATH) && evidence_file(evidence, PHASE_EXIT, (int)call->result, &file))
        mark(node_of_file(files, &file), (creates           ? CREATED
                                          : flags & O_TRUNC ? WRITTEN
                                                            : 0U) |
                                             ((flags & O_ACCMODE) == O_RDONLY ? READ : 0U));
}

/* What is not there stays under its own name. A name that the run made for the while is forgotten.
 */
static void move_marks(struct path_node *from, struct path_node *to)
{
    if (from->marks & DELETED || !(from->marks & ~(unsigned)MISSING))
        return;
    to->marks = (to->marks & ~(unsigned)DELETED) | (from->marks & ~(unsigned)MISSING);
    from->marks &= from->marks & CREATED ? 0U : MISSING;
}

static void note_rename(struct path_tree *tree, struct path_node *from, struct path_node *to,
                        bool exchanges)
{
    if (!from || !to || from == to)
        return;
    unsigned moved = from->marks & (READ | WRITTEN | EXECUTED);

    path_tree_move_children(tree, from, to, exchanges, move_marks);
    from->marks = exchanges ? (to->marks & (READ | WRITTEN | EXECUTED)) | CREATED
                  : (from->marks & (CREATED | WAS_THERE)) == CREATED ? 0
                                                                     : DELETED | WAS_THERE;
    if (from->marks & DELETED)
        path_tree_pin(from);
    to->marks &= exchanges ? (unsigned)MISSING : ~0U;
    mark(to, moved | CREATED);
}

/* Such a file is linked by its descriptor, or by that descriptor's name in /proc. */
static bool links_tmpfile(const struct event_call *call, const struct named_paths *named)
{
    const struct path_node *source = named->count == 2 ? named->nodes[0] : NULL;
    bool is_in_proc = source && source->parent && strcmp(source->parent->name, "fd") == 0;

    return (is_in_proc || named->count == 1) &&
           is_tmpfile(named->files, is_in_proc ? strtoull(source->name, NULL, 10) : call->args[0]);
}

static void note_success(const struct event_call *call, const struct call_row *row,
                         const struct named_paths *named)
{
    struct path_node *last = named->count ? named->nodes[named->count - 1] : NULL;

    switch (opening_effect(row)) {
    case PATH_EXECUTED:
        if (named->count)
            mark(named->nodes[0], EXECUTED);
        else
            mark_descriptor(named->files, named->search.evidence, call->args[0], EXECUTED);
        break;
    case PATH_MADE:
        mark(last, CREATED);
        break;
    case PATH_LINKED:
        mark(last, links_tmpfile(call, named) ? CREATED | WRITTEN : CREATED);
        break;
    case PATH_REMOVED:
        mark(named->nodes[0], DELETED);
        break;
    case PATH_TRUNCATED:
        mark(named->nodes[0], WRITTEN);
        break;
    case PATH_RENAMED:
        note_rename(&named->files->tree, named->nodes[0], named->nodes[1],
                    row->id == CALL_renameat2 && call->args[4] & RENAME_EXCHANGE);
        break;
    case PATH_UNCHANGED:
        break;
    }
}

/* A program that is there gives ENOENT when the kernel has read the name of a missing interpreter.
 */
static unsigned access_of_enoent(struct evidence *evidence)
{
    struct file_facts file;

    return evidence_file(evidence, PHASE_ENTRY, OPENING_RESOLVED_FD, &file) &&
                   file.kind == FILE_REGULAR
               ? READ
               : MISSING;
}

static void note_paths(struct files *files, const struct event_call *call,
                       const struct call_row *row, struct evidence *evidence)
{
    struct named_paths named = {{.path = add_named, .evidence = evidence}, .files = files};
    bool succeeded = event_call_succeeded(call);
    uint64_t flags;

    if (succeeded && opening_flags(call, row, evidence, &flags))
        note_open(files, call, evidence, flags);
    if (succeeded ? !opening_changes_paths(row) : call->result != -ENOENT)
        return;
    call_files_search(call, row, &named.search);
    if (succeeded)
        note_success(call, row, &named);
    /* Of two paths, the error does not tell which. */
    else if (named.count == 1)
        mark(named.nodes[0], access_of_enoent(evidence));
}

static void note_traffic(struct files *files, const struct event_call *call,
                         const struct traffic *traffic)
{
    for (const struct transfer *end = traffic->ends; end < traffic->ends + traffic->count; end++) {
        struct file_facts file = report_file_of(call, end);

        if (end->bytes || !end->outward)
            mark(node_of_file(files, &file), end->outward ? WRITTEN : READ);
    }
}

static void note_call(struct files *files, const struct event_call *call,
                      const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic = {0};

    if (row->classes & CLASS_IO) {
        traffic_measure(call, row, &evidence, &traffic);
        note_traffic(files, call, &traffic);
    } else if (row->classes & CLASS_FILE || row->id == CALL_bind || row->id == CALL_connect) {
        note_paths(files, call, row, &evidence);
    } else if (!event_call_succeeded(call)) {
        return;
    } else if (row->id == CALL_ftruncate || row->id == CALL_ftruncate64 ||
               row->id == CALL_fallocate) {
        mark_descriptor(files, &evidence, call->args[0], WRITTEN);
    } else if ((row->id == CALL_mmap || row->id == CALL_mmap2) &&
               !(call->args[3] & MAP_ANONYMOUS)) {
        mark_descriptor(files, &evidence, call->args[4],
                        call->args[3] & MAP_SHARED && call->args[2] & PROT_WRITE ? READ | WRITTEN
                                                                                 : READ);
    }
}

static void files_observe(void *state, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_CALL && observation->selected && observation->row &&
        !(event->flags & (CALL_UNFINISHED | CALL_INJECTED))) {
        ((struct files *)state)->process = observation->task->process->serial;
        note_call(state, EVENT_AS(event_call, event), observation->row);
    } else if (event->kind == EVENT_OPERATION && observation->selected) {
        struct evidence evidence = evidence_of_call(EVENT_AS(event_call, event));
        struct traffic traffic;

        operation_measure(EVENT_AS(event_call, event), &evidence, &traffic);
        note_traffic(state, EVENT_AS(event_call, event), &traffic);
    }
}

enum { ACCESS_TEXT, ACCESS_LIST, PATH, COLUMNS };

struct filling {
    struct table *table;
    size_t room;
    size_t left_out;
};

static void add_path(void *context, const struct buffer *path, unsigned marks)
{
    struct filling *filling = context;

    if (filling->table->row_count == filling->room) {
        filling->left_out++;
        return;
    }
    struct cell *cells = table_add_row(filling->table, 0, ROW_DATA);

    cell_set_bytes(&cells[ACCESS_TEXT], "", 0);
    cell_set_bytes(&cells[ACCESS_LIST], "", 0);
    for (size_t i = 0; i < ARRAY_LENGTH(access_names); i++) {
        if (!(marks & 1U << i))
            continue;
        buffer_add_format(cells[ACCESS_TEXT].data, "%s%s", cells[ACCESS_TEXT].data->size ? "," : "",
                          access_names[i]);
        buffer_add(cells[ACCESS_LIST].data, access_names[i], strlen(access_names[i]) + 1);
    }
    cell_set_bytes(&cells[PATH], path->data, path->size);
}

static void files_fill(void *state, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[COLUMNS] = {
        [ACCESS_TEXT] = {NULL, "access", CELL_TEXT, 0},
        [ACCESS_LIST] = {"access", NULL, CELL_WORDS, 0},
        [PATH] = {"path", "path", CELL_PATH, 0},
    };
    struct files *files = state;
    struct filling filling = {.room = files->options->rows ?: SIZE_MAX};

    report_add_title(sheet, model, "Files", false);
    filling.table = sheet_add_table(sheet, "rows", columns, COLUMNS);
    path_tree_visit(&files->tree, add_path, &filling);
    if (!filling.table->row_count)
        sheet_add_text(sheet, ITEM_LINE, "No file was used.");
    report_add_rows_left_out(sheet, filling.left_out);
    if (files->tree.is_full)
        sheet_add_text(sheet, ITEM_NOTE, "there are too many paths: the later ones are left out.");
    report_add_gaps(sheet, model);
}

const struct report files_report = {
    .type = "files",
    .name = "Paths",
    .option = "--files",
    .help = "what was read, written, created, deleted, run or missed",
    .takes = TAKES_FILTERS | TAKES_ROWS | TAKES_PATHS,
    .calls = "%file,%io,mmap,ftruncate,fallocate,bind,connect",
    .unaffected_by = GAPS_IN_FUNCTIONS,
    .wants = files_wants,
    .create = files_create,
    .destroy = files_destroy,
    .observe = files_observe,
    .fill = files_fill,
};
