#include "cli/destination.h"

#include "cli/file_name.h"
#include "cli/piped.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE_MODE = 0600, SHARED_MODE = 0666 };

struct destination destination_standard(int fd)
{
    return (struct destination){
        .writer = {.fd = fd, .eager = fd == STDERR_FILENO},
        .name = fd == STDERR_FILENO ? "standard error" : "standard output",
    };
}

/* As with `sudo sctrace -o /dev/stdout >file`. */
static bool is_inherited(const struct stat *file)
{
    struct stat standard;

    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &standard) == 0 && standard.st_dev == file->st_dev &&
            standard.st_ino == file->st_ino)
            return true;
    return false;
}

static bool open_file(struct destination *destination, const char *path, unsigned flags,
                      struct error *error)
{
    int how =
        O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (flags & DESTINATION_APPENDS ? O_APPEND : 0);
    mode_t mode = flags & DESTINATION_PRIVATE ? PRIVATE_MODE : SHARED_MODE;
    int fd = open(path, how | O_EXCL, mode);
    bool created = fd >= 0;

    if (!created && errno == EEXIST)
        fd = open(path, how, mode);
    if (fd < 0)
        return error_set(error, "cannot write '%s': %s", path, strerror(errno));
    struct stat file;

    /* Its owner could read it, whatever its mode. A device or a pipe is the user's own choice. */
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && !created && file.st_uid != geteuid() &&
        !is_inherited(&file)) {
        close(fd);
        return error_set(error, "will not write '%s': it belongs to another user (%u)", path,
                         file.st_uid);
    }
    *destination = (struct destination){
        .writer = {.fd = fd, .eager = isatty(fd)},
        .name = path,
        .is_file = true,
        .flags = flags,
        .created = created,
    };
    return true;
}

bool destination_open(struct destination *destination, const char *path, unsigned flags,
                      struct error *error)
{
    struct buffer name = {0};

    if (flags & DESTINATION_LITERAL)
        buffer_add_text(&name, path);
    if ((flags & DESTINATION_LITERAL || file_name_expand(path, &name, error)) &&
        open_file(destination, buffer_text(&name), flags, error)) {
        destination->expanded = name;
        return true;
    }
    buffer_free(&name);
    return false;
}

bool destination_is_command(const char *name)
{
    return name[0] == '|' || name[0] == '!';
}

bool destination_open_command(struct destination *destination, const char *name,
                              struct error *error)
{
    int fd;
    int keeper;

    if (!name[1 + strspn(name + 1, " ")])
        return error_set(error, "-o: a command must follow '%c'", name[0]);
    if (!piped_open(name + 1, &fd, &keeper))
        return error_set(error, "cannot start '%s': %s", name + 1, strerror(errno));
    *destination = (struct destination){
        .writer.fd = fd, .name = name, .is_file = true, .is_command = true, .keeper = keeper};
    return true;
}

bool destination_is_ours_alone(const struct destination *destination)
{
    struct stat file;

    return !(destination->flags & DESTINATION_APPENDS) &&
           fstat(destination->writer.fd, &file) == 0 && S_ISREG(file.st_mode) &&
           !is_inherited(&file);
}

bool destination_is_same_file(const struct destination *destination, const char *path)
{
    struct stat own;
    struct stat other;

    return path && fstat(destination->writer.fd, &own) == 0 && S_ISREG(own.st_mode) &&
           stat(path, &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

void destination_begin(struct destination *destination)
{
    int fd = destination->writer.fd;
    struct stat file;

    destination->begun = true;
    if (destination->is_command)
        piped_start(destination->keeper);
    if (!destination->is_file || fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    if (destination->flags & DESTINATION_PRIVATE && fchmod(fd, PRIVATE_MODE) != 0)
        notice("cannot make '%s' private: %s", destination->name, strerror(errno));
    if (file.st_size && !(destination->flags & DESTINATION_APPENDS) && ftruncate(fd, 0) != 0)
        destination->writer.error = errno;
}

bool destination_check(struct destination *destination)
{
    const char *quote = destination->is_file ? "'" : "";
    int error = destination->writer.error;

    if (error && !destination->failure_reported) {
        notice("cannot write %s%s%s: %s", quote, destination->name, quote, strerror(error));
        destination->failure_reported = true;
    }
    return !error;
}

bool destination_close(struct destination *destination)
{
    struct writer *writer = &destination->writer;

    writer_finish(writer);
    buffer_free(&writer->pending);
    if (destination->is_file && close(writer->fd) != 0 && !writer->error)
        writer->error = errno;
    if (destination->is_command && !piped_finish(destination->keeper) && !writer->error)
        writer->error = EPIPE;
    if (destination->created && !destination->begun)
        unlink(destination->name);
    bool written = destination_check(destination);

    buffer_free(&destination->expanded);
    destination->name = NULL;
    return written;
}
