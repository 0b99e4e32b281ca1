#include "os/process/spawn.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int why_not_runnable(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return errno;
    if (S_ISDIR(file.st_mode))
        return EISDIR;
    return S_ISREG(file.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static int refuse(const char *name, int cause, struct error *error)
{
    error_set(error, "cannot run '%s': %s", name, strerror(cause));
    return cause == ENOENT || cause == ENOTDIR ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

int spawn_find(const char *name, struct buffer *path, struct error *error)
{
    const char *directories = getenv("PATH");
    bool denied = false;

    if (strchr(name, '/')) {
        int cause = why_not_runnable(name);

        buffer_add_text(path, name);
        return cause ? refuse(name, cause, error) : 0;
    }
    for (const char *next = directories ? directories : "/bin:/usr/bin"; *name; next++) {
        size_t length = strcspn(next, ":");

        path->size = 0;
        buffer_add(path, length ? next : ".", length ? length : 1);
        buffer_add_format(path, "/%s", name);
        int cause = why_not_runnable(buffer_text(path));

        if (cause == 0)
            return 0;
        denied |= cause == EACCES && access(path->data, F_OK) == 0;
        next += length;
        if (!*next)
            break;
    }
    if (denied)
        return refuse(name, EACCES, error);
    error_set(error, "cannot run '%s': command not found", name);
    return STATUS_NOT_FOUND;
}

static bool become_user(const struct command_setup *setup)
{
    return setgroups(setup->groups.count, setup->groups.items) == 0 && setgid(setup->group) == 0 &&
           setuid(setup->user) == 0;
}

static void change_environment(const struct buffer *variables)
{
    for (size_t at = 0; at < variables->size; at += strlen(variables->data + at) + 1) {
        char *item = variables->data + at;

        if (strchr(item, '=') ? putenv(item) : unsetenv(item))
            memory_exhausted();
    }
}

static char *const *rename_command(char *const *argv, const char *name)
{
    size_t count = 1;

    if (!name)
        return argv;
    while (argv[count])
        count++;
    char **copy = memcpy(memory_zeroed(count + 1, sizeof *copy), argv, count * sizeof *copy);

    copy[0] = memory_copy_text(name, strlen(name));
    return copy;
}

static _Noreturn void become_command(const struct spawn_request *plan, struct spawn *spawn,
                                     int gate)
{
    char *const *argv = rename_command(plan->argv, plan->setup->argv0);
    char go;

    change_environment(&plan->setup->variables);
    /* Wait until the tracer is ready: without one, a call that the seccomp filter selects fails
     * with ENOSYS. */
    if (read(gate, &go, 1) != 1)
        _exit(STATUS_FAILED);
    if (plan->filter)
        spawn->filter_error = filter_install(plan->filter);
    if (spawn->filter_error)
        _exit(STATUS_FAILED);
    /* After the filter, which root can install without no_new_privs. */
    if (plan->setup->changes_user && !become_user(plan->setup)) {
        spawn->user_error = errno;
        _exit(STATUS_FAILED);
    }
    signals_restore(&plan->signals);
    /* The path has a slash, so all that this adds to execve is the shell for a bare script. */
    execvp(plan->path, argv);
    spawn->exec_error = errno;
    _exit(spawn_explain(spawn, argv[0], &(struct error){0}));
}

static struct spawn *prepare(int gate[2])
{
    struct spawn *spawn =
        mmap(NULL, sizeof *spawn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (spawn == MAP_FAILED || pipe2(gate, O_CLOEXEC) != 0)
        return NULL;
    spawn->gate = gate[1];
    return spawn;
}

struct spawn *spawn_start(const struct spawn_request *plan)
{
    int gate[2];
    struct spawn *spawn = prepare(gate);
    pid_t pid = spawn ? fork() : -1;

    if (pid < 0)
        return NULL;
    if (pid == 0) {
        close(gate[1]);
        become_command(plan, spawn, gate[0]);
    }
    close(gate[0]);
    spawn->pid = pid;
    return spawn;
}

struct spawn *spawn_start_in_place(const struct spawn_request *plan)
{
    int gate[2];
    int ready[2];
    int status = 0;
    pid_t command = getpid();
    struct spawn *spawn = prepare(gate);
    pid_t middle = spawn && pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;

    if (middle < 0)
        return NULL;
    if (middle == 0) {
        pid_t tracer = fork();

        if (tracer != 0) {
            spawn->tracer = tracer;
            _exit(tracer < 0 ? errno : 0);
        }
        spawn->pid = command;
        close(gate[0]);
        close(ready[1]);
        (void)!read(ready[0], &status, 1);
        close(ready[0]);
        return spawn;
    }
    waitpid(middle, &status, 0);
    errno = WEXITSTATUS(status);
    if (errno)
        return NULL;
    /* Yama lets only an ancestor attach, unless the tracee names its tracer first. */
    prctl(PR_SET_PTRACER, spawn->tracer);
    close(ready[1]);
    close(gate[1]);
    become_command(plan, spawn, gate[0]);
}

bool spawn_adopts_orphans(void)
{
    int is_subreaper = 0;

    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return is_subreaper || getpid() == 1;
}

void spawn_abandon(struct spawn *spawn)
{
    /* It then exits when we do, after the reason has been given. */
    if (spawn->tracer)
        return;
    kill(spawn->pid, SIGKILL);
    waitpid(spawn->pid, NULL, 0);
}

void spawn_release(struct spawn *spawn)
{
    (void)!write(spawn->gate, "", 1);
    close(spawn->gate);
}

bool spawn_release_to_exec(struct spawn *spawn)
{
    /* The child's end of the pipe closes when it execs or exits, which gives POLLERR at ours. */
    struct pollfd gate = {.fd = spawn->gate};

    (void)!write(spawn->gate, "", 1);
    while (poll(&gate, 1, -1) < 0 && errno == EINTR) {
    }
    close(spawn->gate);
    return !spawn->exec_error && !spawn->user_error;
}

int spawn_explain(const struct spawn *spawn, const char *name, struct error *error)
{
    if (spawn->exec_error == ENOENT) {
        /* spawn_find saw the file itself. */
        error_set(error, "cannot run '%s': its interpreter or loader was not found", name);
        return STATUS_NOT_FOUND;
    }
    if (spawn->exec_error)
        return refuse(name, spawn->exec_error, error);
    if (spawn->user_error) {
        error_set(error, "cannot become that user: %s", strerror(spawn->user_error));
        return STATUS_FAILED;
    }
    if (spawn->filter_error) {
        error_set(error, "cannot install a seccomp filter: %s; use --engine=ptrace",
                  strerror(spawn->filter_error));
        return STATUS_FAILED;
    }
    return 0;
}
