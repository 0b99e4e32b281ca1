/* inheritance FILE: writes down everything that this process was started with. */
#include "cases/check.h"
#include <dirent.h>
#include <sys/personality.h>
#include <sys/resource.h>

static void describe_descriptors(FILE *out)
{
    DIR *all = opendir("/proc/self/fd");

    CHECK(all);
    for (struct dirent *entry; (entry = readdir(all));) {
        int fd = entry->d_name[0] == '.' ? dirfd(all) : to_int(entry->d_name);
        char target[256] = "";

        if (fd == dirfd(all))
            continue;
        CHECK(readlinkat(dirfd(all), entry->d_name, target, sizeof target - 1) > 0);
        fprintf(out, "descriptor %d: %s %#x\n", fd, target, fcntl(fd, F_GETFL));
    }
    closedir(all);
}

static void copy_lines(FILE *out, const char *path, const char *prefix)
{
    FILE *file = fopen(path, "re");
    char line[512];

    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            fputs(line, out);
    fclose(file);
}

int main(int argc, char **argv)
{
    const char *const keys[] = {"Umask",  "SigPnd", "ShdPnd", "SigBlk", "SigIgn",
                                "SigCgt", "Cpus_",  "NSpgid", "NSsid"};
    char *text, directory[4096];
    size_t size;
    FILE *out = open_memstream(&text, &size);

    CHECK(argc > 1 && out && getcwd(directory, sizeof directory));
    describe_descriptors(out);
    for (int i = 0; i < COUNT(keys); i++)
        copy_lines(out, "/proc/self/status", keys[i]);
    copy_lines(out, "/proc/self/limits", "Max");
    fprintf(out, "directory %s\nnice %d\npolicy %d\npersonality %#x\ntimer slack %d\n", directory,
            getpriority(PRIO_PROCESS, 0), sched_getscheduler(0), personality(0xffffffff),
            prctl(PR_GET_TIMERSLACK));
    for (int i = 0; i < argc; i++)
        fprintf(out, "argument %s\n", argv[i]);
    for (char **variable = environ; *variable; variable++)
        fprintf(out, "variable %s\n", *variable);
    CHECK(fclose(out) == 0);
    CHECK_EQ(write(creat(argv[1], 0600), text, size), size);
    return 0;
}
