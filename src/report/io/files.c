/* --files: each path once, under its last name, with what the run did to it. */
#include "base/array.h"
#include "event/event.h"
#include "filter/call_files.h"
#include "filter/call_subject.h"
#include "model/opening.h"
#include "model/operation.h"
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
    return files;
}

static void files_destroy(void *state)
{
    struct files *files = state;

    path_tree_free(&files->tree);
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

static void note_open(struct files *files, const struct event_call *call, struct evidence *evidence,
                      uint64_t flags)
{
    struct file_facts file;
    bool creates = call->head.flags & CALL_CREATES;

    if (!(flags & O_PATH) && evidence_file(evidence, PHASE_EXIT, (int)call->result, &file))
        mark(node_of_file(files, &file), (creates           ? CREATED
                                          : flags & O_TRUNC ? WRITTEN
                                                            : 0U) |
                                             ((flags & O_ACCMODE) == O_RDONLY ? READ : 0U));
}

/* A name that the run made for the while is forgotten. */
static void note_rename(struct path_node *from, struct path_node *to, bool exchanges)
{
    if (!from || !to || from == to)
        return;
    unsigned moved = from->marks & (READ | WRITTEN | EXECUTED);

    path_tree_swap_children(from, to);
    from->marks = exchanges ? (to->marks & (READ | WRITTEN | EXECUTED)) | CREATED
                  : (from->marks & (CREATED | WAS_THERE)) == CREATED ? 0
                                                                     : DELETED | WAS_THERE;
    to->marks &= exchanges ? (unsigned)MISSING : ~0U;
    mark(to, moved | CREATED);
}

static void note_success(const struct event_call *call, const struct call_row *row,
                         const struct named_paths *named)
{
    switch (row->id) {
    case CALL_execve:
    case CALL_execveat:
        if (named->count)
            mark(named->nodes[0], EXECUTED);
        else
            mark_descriptor(named->files, named->search.evidence, call->args[0], EXECUTED);
        break;
    case CALL_mkdir:
    case CALL_mkdirat:
    case CALL_mknod:
    case CALL_mknodat:
    case CALL_symlink:
    case CALL_symlinkat:
    case CALL_link:
    case CALL_linkat:
    case CALL_bind:
        mark(named->count ? named->nodes[named->count - 1] : NULL, CREATED);
        break;
    case CALL_unlink:
    case CALL_unlinkat:
    case CALL_rmdir:
        mark(named->nodes[0], DELETED);
        break;
    case CALL_truncate:
    case CALL_truncate64:
        mark(named->nodes[0], WRITTEN);
        break;
    case CALL_rename:
    case CALL_renameat:
    case CALL_renameat2:
        note_rename(named->nodes[0], named->nodes[1],
                    row->id == CALL_renameat2 && call->args[4] & RENAME_EXCHANGE);
        break;
    default:
        break;
    }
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
        mark(named.nodes[0], MISSING);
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
    .wants = files_wants,
    .create = files_create,
    .destroy = files_destroy,
    .observe = files_observe,
    .fill = files_fill,
};
