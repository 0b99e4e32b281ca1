#include "filter/call_subject.h"

#include "base/array.h"
#include "filter/call_files.h"
#include "model/message.h"

struct naming {
    struct file_search search;
    struct buffer *name;
    enum subject_kind kind;
};

static bool takes_address(const struct call_row *row)
{
    return row->id == CALL_connect || row->id == CALL_bind;
}

static bool ask_for_directory(const struct file_search *search, int directory, const char *path,
                              size_t size)
{
    struct file_facts file;

    if (size && path[0] != '/')
        evidence_file(search->evidence, PHASE_ENTRY, directory, &file);
    return false;
}

void call_subject_capture(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence)
{
    if (row && (row->classes & CLASS_FILE || takes_address(row)))
        call_files_search(call, row,
                          &(struct file_search){.path = ask_for_directory, .evidence = evidence});
}

void call_subject_add_path(struct buffer *name, struct evidence *evidence, int directory,
                           const char *path, size_t size)
{
    struct file_facts file;

    if (path[0] != '/' && evidence_file(evidence, PHASE_ENTRY, directory, &file) &&
        file.path_size) {
        buffer_add(name, file.path, file.path_size);
        for (; size > 2 && memcmp(path, "./", 2) == 0; size -= 2)
            path += 2;
        if (size == 1 && path[0] == '.')
            return;
        if (file.path[file.path_size - 1] != '/')
            buffer_add_char(name, '/');
    }
    buffer_add(name, path, size);
}

static bool name_path(const struct file_search *search, int directory, const char *path,
                      size_t size)
{
    struct naming *naming = (void *)search;

    naming->name->size = 0;
    naming->kind = SUBJECT_PATH;
    call_subject_add_path(naming->name, search->evidence, directory, path, size);
    return true;
}

/* The search goes on, since this may be only the directory of a path. */
static bool name_descriptor(const struct file_search *search, int fd)
{
    struct naming *naming = (void *)search;
    struct file_facts file;

    if (naming->kind == SUBJECT_NONE && evidence_file(search->evidence, PHASE_ENTRY, fd, &file) &&
        file.path_size) {
        naming->kind = SUBJECT_DESCRIPTOR;
        buffer_add(naming->name, file.path, file.path_size);
    }
    return false;
}

static bool name_address(const struct event_call *call, struct evidence *evidence,
                         struct buffer *name)
{
    union socket_address address;

    if (!message_read_address(evidence, PHASE_ENTRY, call->args[1],
                              MIN((uint32_t)call->args[2], sizeof address.ipv6), &address))
        return false;
    return message_add_internet_address(&address, name);
}

enum subject_kind call_subject(const struct event_call *call, const struct call_row *row,
                               struct evidence *evidence, struct buffer *name)
{
    struct naming naming = {{name_descriptor, name_path, evidence, NULL}, name, SUBJECT_NONE};

    name->size = 0;
    if (!row || row->classes & CLASS_POLL)
        return SUBJECT_NONE;
    if (takes_address(row) && name_address(call, evidence, name))
        return SUBJECT_ADDRESS;
    call_files_search(call, row, &naming.search);
    return naming.kind;
}
