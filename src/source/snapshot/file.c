/* Waits on a descriptor: for a pipe's other end, a socket's peer, or a lock's holder. */
#include "source/snapshot/thread_set.h"

#include "base/array.h"
#include "model/blocking.h"
#include "os/net/socket.h"
#include "os/proc/files.h"
#include "os/proc/holders.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/un.h>

const struct holder *thread_set_next_holder(struct thread_set *set, const struct holder *last,
                                            struct file_id file)
{
    if (!set->has_holders)
        holders_gather(&set->holders);
    set->has_holders = true;

    const struct holder *all = set->holders.items;

    for (size_t i = last ? (size_t)(last - all) + 1 : 0; i < set->holders.count; i++)
        if (all[i].file.inode == file.inode && all[i].file.device == file.device)
            return &all[i];
    return NULL;
}

static unsigned add_end_holder(struct seen_thread *thread, const struct holder *holder)
{
    thread_set_add_process(thread, holder->pid);
    return holder->pid == thread->pid ? END_OWN_PROCESS : END_OTHER_PROCESS;
}

static bool has_name(const struct seen_thread *thread, int fd)
{
    SCOPED_BUFFER room = {0};
    struct file_facts facts = {0};

    files_add_path(thread->tid, fd, &facts, &room);
    return facts.path_size && facts.path[0] == '/' && !(facts.flags & FILE_DELETED);
}

static unsigned explain_pipe(struct thread_set *set, struct seen_thread *thread,
                             struct file_id pipe, struct polled_file end)
{
    /* Whatever events are polled for, one end of a pipe hears only from the other. */
    struct holder own = {.tid = thread->tid, .fd = end.fd};
    bool writes = end.reads ? !holder_can(&own, false) : holder_can(&own, true);
    unsigned holders = 0;

    thread->wait.kind = writes ? WAIT_PIPE_READER : WAIT_PIPE_WRITER;
    /* Anybody may yet open a FIFO. */
    if (has_name(thread, end.fd))
        thread->wait.head.flags |= WAIT_HAS_OTHER_ENDS;
    for (const struct holder *holder = NULL; (holder = thread_set_next_holder(set, holder, pipe));)
        if (holder_can(holder, !writes))
            holders |= add_end_holder(thread, holder);
    return holders;
}

static uint64_t find_named_listener(const struct seen_thread *thread)
{
    struct sockaddr_un address;
    size_t size = MIN((uint32_t)thread->call.args[2], sizeof address);

    if (size <= sizeof address.sun_family ||
        !thread_set_copy(thread, thread->call.args[1], &address, size) ||
        address.sun_family != AF_UNIX)
        return 0;
    return socket_unix_listener(thread->tid, address.sun_path, size - sizeof address.sun_family);
}

static unsigned explain_socket(struct thread_set *set, struct seen_thread *thread,
                               struct file_id socket, struct polled_file end)
{
    struct socket_place place = {thread->pid, thread->tid, end.fd, socket.inode};
    bool reads = end.reads;
    bool unaccepted = true;
    unsigned holders = 0;
    int family;

    socket.inode =
        call_of_event(&thread->call)->id == CALL_connect ? find_named_listener(thread) : 0;
    if (!socket.inode)
        socket.inode = socket_peer(&set->tcp, thread->tid, place.inode, &unaccepted);
    thread->wait.kind = unaccepted ? WAIT_ACCEPT : reads ? WAIT_SOCKET_WRITER : WAIT_SOCKET_READER;
    if (socket_timeout(&place, reads ? SO_RCVTIMEO : SO_SNDTIMEO, &family))
        thread->wait.head.flags |= WAIT_TIMED;
    for (const struct holder *holder = NULL;
         socket.inode && (holder = thread_set_next_holder(set, holder, socket));)
        holders |= add_end_holder(thread, holder);
    return holders;
}

/* A range that is not counted from the start is taken for the whole file. */
static void read_range(const struct seen_thread *thread, struct lock_request *request)
{
    struct flock lock;

    request->exclusive = true;
    if (thread->call.abi == ABI_I386) {
        request->exclusive =
            !thread_set_copy(thread, thread->call.args[2], &lock.l_type, sizeof lock.l_type) ||
            lock.l_type == F_WRLCK;
    } else if (thread_set_copy(thread, thread->call.args[2], &lock, sizeof lock)) {
        request->exclusive = lock.l_type == F_WRLCK;
        if (lock.l_whence == SEEK_SET && lock.l_start >= 0 && lock.l_len >= 0) {
            request->first = lock.l_start;
            if (lock.l_len && lock.l_len <= INT64_MAX - lock.l_start)
                request->last = lock.l_start + lock.l_len - 1;
        }
    }
}

static void explain_lock(struct thread_set *set, struct seen_thread *thread, struct file_id file,
                         bool whole_file)
{
    int command = (int)thread->call.args[1];
    struct lock_request request = {.whole_file = whole_file, .last = INT64_MAX};

    if (whole_file)
        request.exclusive = command & LOCK_EX;
    else if (blocking_command_waits((uint32_t)command))
        read_range(thread, &request);
    else
        return;
    request.by_process = !whole_file && command != F_OFD_SETLKW;
    thread->wait.kind = WAIT_FILE_LOCK;
    for (const struct holder *holder = NULL;
         (holder = thread_set_next_holder(set, holder, file));) {
        bool is_asking = holder->pid == thread->pid && holder->fd == (int)thread->call.args[0];

        if (!is_asking && holder_blocks(holder, thread->pid, &request))
            thread_set_add_process(thread, holder->pid);
    }
}

unsigned thread_set_explain_end(struct thread_set *set, struct seen_thread *thread,
                                struct polled_file end)
{
    struct file_facts facts;
    struct file_id file;

    if (!files_identify(thread->tid, end.fd, &facts) ||
        !holders_identify(thread->tid, end.fd, &file))
        return 0;
    thread->wait.object = file.inode;
    if (facts.kind == FILE_PIPE)
        return explain_pipe(set, thread, file, end);
    return facts.kind == FILE_SOCKET ? explain_socket(set, thread, file, end) : 0;
}

void thread_set_explain_file(struct thread_set *set, struct seen_thread *thread,
                             const struct call_row *row)
{
    bool locks = row->id == CALL_flock || row->id == CALL_fcntl || row->id == CALL_fcntl64;
    int fd = (int)thread->call.args[0];
    struct file_id file;

    if (locks && holders_identify(thread->tid, fd, &file)) {
        thread->wait.object = file.inode;
        explain_lock(set, thread, file, row->id == CALL_flock);
    } else if (row->traits & (READS_BYTES | WRITES_BYTES) || row->id == CALL_connect) {
        thread_set_explain_end(set, thread,
                               (struct polled_file){.fd = fd, .reads = row->traits & READS_BYTES});
    }
}
