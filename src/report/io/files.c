/* --files: each path once, under its last name, with what the run did to it. */
#include "base/array.h"
#include "event/event.h"
#include "filter/call_files.h"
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
    WAS_THERE = 1 << 6,  /* before the run; it is not shown */
    RENAMED_TO = 1 << 7, /* nor is this */
};

static const char *const access_names[] = {"read",    "written",  "created",
                                           "deleted", "executed", "missing"};

struct files {
    const struct report_options *options;
    struct path_tree tree;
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
    free(files);
}

static bool is_in_renamed_directory(const struct path_node *node)
{
    while ((node = node->parent) && !(node->marks & RENAMED_TO))
        continue;
    return node;
}

static void mark(struct path_node *node, unsigned access)
{
    if (!node || !access)
        return;
    /* It came with a renamed directory, before we knew of it. */
    if (access & (READ | WRITTEN | EXECUTED) && !(node->marks & ~(unsigned)(MISSING | WAS_THERE)) &&
        is_in_renamed_directory(node))
        access |= CREATED;
    if (!node->marks && !(access & (CREATED | MISSING)))
        access |= WAS_THERE;
    node->marks = (access & CREATED ? node->marks & ~(unsigned)DELETED : node->marks) | access;
    if (access & (DELETED | MISSING | WAS_THERE))
        path_tree_pin(node);
}

/* Setting the attributes of a new file is part of creating it. */
static void mark_altered(struct path_node *node)
{
    if (node && !(node->marks & CREATED))
        mark(node, WRITTEN);
}

/* A file that the run has deleted goes by its last name, until that is another's. */
static struct path_node *node_of_file(struct files *files, const struct file_facts *file)
{
    if (!(file->flags & FILE_DELETED))
        return path_tree_get(&files->tree, NULL, file->path, file->path_size);
    struct path_node *node = path_tree_find(&files->tree, file->path, file->path_size);

    return node && node->marks & DELETED ? node : NULL;
}

static struct path_node *node_of_descriptor(struct files *files, struct evidence *evidence,
                                            uint64_t fd)
{
    struct file_facts file;

    return evidence_file(evidence, PHASE_ENTRY, (int)fd, &file) ? node_of_file(files, &file) : NULL;
}

/* Even one that has been deleted, in which all is missing. */
static struct path_node *directory_of(const struct named_paths *named, int fd)
{
    struct file_facts file;

    return evidence_file(named->search.evidence, PHASE_ENTRY, fd, &file)
               ? path_tree_get(&named->files->tree, NULL, file.path, file.path_size)
               : NULL;
}

static bool add_named(const struct file_search *search, int directory, const char *path,
                      size_t size)
{
    struct named_paths *named = (void *)search;
    struct path_node **node = &named->nodes[named->count];
    int number = OPENING_RESOLVED_FD - (int)named->count++;
    struct file_facts resolved;

    if (evidence_file(search->evidence, PHASE_ENTRY, number, &resolved) ||
        evidence_file(search->evidence, PHASE_EXIT, number, &resolved))
        *node = node_of_file(named->files, &resolved);
    else
        *node = path_tree_get(&named->files->tree,
                              path[0] == '/' ? NULL : directory_of(named, directory), path, size);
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

static bool is_known_to_be_there(const struct path_node *node)
{
    return !(node->marks & DELETED) && node->marks & ~(unsigned)(MISSING | WAS_THERE);
}

/* A name that the run made for the while is forgotten. */
static void rename_node(struct path_node *from, struct path_node *to)
{
    unsigned moved = from->marks & (READ | WRITTEN | EXECUTED);
    bool is_temporary = (from->marks & (CREATED | WAS_THERE)) == CREATED;

    from->marks = 0;
    mark(from, is_temporary ? 0 : DELETED);
    mark(to, moved | CREATED | RENAMED_TO);
}

static void rename_child(struct path_node *from, struct path_node *to)
{
    if (is_known_to_be_there(from))
        rename_node(from, to);
}

/* Its old name is not deleted, since the other directory may have one like it. */
static void exchange_child(struct path_node *from, struct path_node *to)
{
    if (!is_known_to_be_there(from))
        return;
    mark(to, (from->marks & (READ | WRITTEN | EXECUTED)) | CREATED);
    from->marks &= from->marks & CREATED ? WAS_THERE : MISSING | WAS_THERE;
}

static void note_rename(struct path_tree *tree, struct path_node *from, struct path_node *to,
                        bool exchanges)
{
    if (!from || !to || from == to)
        return;
    path_tree_move_children(tree, from, to, exchanges, exchanges ? exchange_child : rename_child);
    if (!exchanges) {
        rename_node(from, to);
        return;
    }
    unsigned moved = from->marks & (READ | WRITTEN | EXECUTED);

    from->marks = (to->marks & (READ | WRITTEN | EXECUTED)) | CREATED | RENAMED_TO;
    to->marks &= MISSING;
    mark(to, moved | CREATED | RENAMED_TO);
}

/* Such a file is linked by its descriptor, or by that descriptor's name in /proc. */
static bool links_tmpfile(const struct event_call *call, const struct named_paths *named)
{
    const struct path_node *source = named->count == 2 ? named->nodes[0] : NULL;
    bool is_in_proc = source && source->parent && strcmp(source->parent->name, "fd") == 0;

    return (is_in_proc || named->count == 1) &&
           is_tmpfile(named->files, is_in_proc ? strtoull(source->name, NULL, 10) : call->args[0]);
}

/* A call that is given no path acts on its descriptor. */
static struct path_node *subject_of(const struct event_call *call, const struct named_paths *named)
{
    return named->count ? named->nodes[0]
                        : node_of_descriptor(named->files, named->search.evidence, call->args[0]);
}

/* Returns how many there are. */
static int mark_programs(struct files *files, struct evidence *evidence, enum phase phase,
                         unsigned if_there, unsigned if_absent)
{
    struct file_facts file;
    int count = 0;

    for (; count < OPENING_MOST_PROGRAMS &&
           evidence_file(evidence, phase, OPENING_PROGRAM_FD - count, &file);
         count++)
        mark(node_of_file(files, &file), file.kind == FILE_REGULAR ? if_there : if_absent);
    return count;
}

static void note_success(const struct event_call *call, const struct call_row *row,
                         const struct named_paths *named)
{
    struct path_node *last = named->count ? named->nodes[named->count - 1] : NULL;

    switch (opening_effect(row)) {
    case PATH_EXECUTED:
        mark(subject_of(call, named), EXECUTED);
        mark_programs(named->files, named->search.evidence, PHASE_ENTRY, EXECUTED, 0);
        mark_programs(named->files, named->search.evidence, PHASE_EXIT, EXECUTED, 0);
        break;
    case PATH_ALTERED:
        mark_altered(subject_of(call, named));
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
    /* A program that is there gives ENOENT if its interpreter is not. */
    else if (mark_programs(files, evidence, PHASE_ENTRY, READ, MISSING))
        mark(named.nodes[0], READ);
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
        mark(node_of_descriptor(files, &evidence, call->args[0]), WRITTEN);
    } else if (row->id == CALL_fchmod || row->id == CALL_fchown || row->id == CALL_fchown32 ||
               row->id == CALL_fsetxattr || row->id == CALL_fremovexattr) {
        mark_altered(node_of_descriptor(files, &evidence, call->args[0]));
    } else if ((row->id == CALL_mmap || row->id == CALL_mmap2) &&
               !(call->args[3] & MAP_ANONYMOUS)) {
        mark(node_of_descriptor(files, &evidence, call->args[4]),
             call->args[3] & MAP_SHARED && call->args[2] & PROT_WRITE ? READ | WRITTEN : READ);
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

    if (marks == WAS_THERE)
        return;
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
    .calls = "%file,%io,mmap,ftruncate,fallocate,bind,connect,"
             "fchmod,fchown,fsetxattr,fremovexattr",
    .unaffected_by = GAPS_IN_FUNCTIONS,
    .wants = files_wants,
    .create = files_create,
    .destroy = files_destroy,
    .observe = files_observe,
    .fill = files_fill,
};
