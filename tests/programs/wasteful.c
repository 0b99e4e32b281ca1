/* wasteful HABIT COUNT: does one wasteful thing COUNT times, to the file "data" if it needs one.
 * The habits are named after the rules that should catch them, but for three innocent ones. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct files {
    int data;
    int empty_pipe;
    long round;
};

static long tiny_reads(const struct files *files)
{
    char bytes[8];

    return pread(files->data, bytes, sizeof bytes, 0);
}

static long tiny_writes(const struct files *files)
{
    return write(files->data, "line\n", 5);
}

static long missing_path(const struct files *files)
{
    return access("absent", R_OK) + files->round;
}

static long repeated_stat(const struct files *files)
{
    struct stat status;

    return stat("data", &status) + files->round;
}

static long reopen(const struct files *files)
{
    return close(open("data", O_RDONLY)) + files->round;
}

static long timer_polling(const struct files *files)
{
    return usleep(60000) + files->round;
}

static long file_polling(const struct files *files)
{
    return missing_path(files) + timer_polling(files);
}

static long busy_retry(const struct files *files)
{
    char bytes[256];

    return read(files->empty_pipe, bytes, sizeof bytes);
}

static long sync_storm(const struct files *files)
{
    return write(files->data, "x", 1) + fdatasync(files->data);
}

static long grow(const struct files *files)
{
    static const char block[256];

    return write(files->data, block, sizeof block);
}

static long stat_changing(const struct files *files)
{
    return grow(files) + repeated_stat(files);
}

static long reopen_changing(const struct files *files)
{
    return grow(files) + reopen(files);
}

static long many_paths(const struct files *files)
{
    char name[32];

    snprintf(name, sizeof name, "absent/%ld", files->round);
    return access(name, R_OK) + (files->round % 100 ? 0 : missing_path(files));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*act)(const struct files *files);
    } habits[] = {
        {"tiny-reads", tiny_reads},
        {"tiny-writes", tiny_writes},
        {"missing-path", missing_path},
        {"repeated-stat", repeated_stat},
        {"reopen", reopen},
        {"file-polling", file_polling},
        {"timer-polling", timer_polling},
        {"busy-retry", busy_retry},
        {"sync-storm", sync_storm},
        {"stat-changing", stat_changing},
        {"reopen-changing", reopen_changing},
        {"many-paths", many_paths},
    };
    struct files files = {.data = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600)};
    int ends[2];

    if (argc != 3 || pipe2(ends, O_NONBLOCK) != 0 || grow(&files) < 0)
        return 2;
    files.empty_pipe = ends[0];
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(habits[i].name, argv[1]) != 0)
            continue;
        for (; files.round < strtol(argv[2], NULL, 10); files.round++)
            habits[i].act(&files);
        return 0;
    }
    return 2;
}
