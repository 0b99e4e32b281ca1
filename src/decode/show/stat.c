#include "abi/calls/stat.h"

#include "decode/date.h"

enum { KIND_MASK = 0xf000, KIND_CHARACTER = 0x2000, KIND_BLOCK = 0x6000 };

static void walk_time(struct walk *walk, const struct record *stat, const char *seconds_name,
                      const char *fraction_name)
{
    uint64_t seconds = walk_number(walk, stat, seconds_name);

    walk_member(walk, stat, seconds_name);
    date_comment(walk, abi_word_size(walk->abi) == 4 ? (int32_t)seconds : (int64_t)seconds,
                 walk_number(walk, stat, fraction_name), 9);
    walk_member(walk, stat, fraction_name);
}

/* One order for all the layouts that struct stat has had. */
void show_stat(struct walk *walk, const struct value *value)
{
    static const char *const identity[] = {"st_dev",     "st_ino",    "st_mode",
                                           "st_nlink",   "st_uid",    "st_gid",
                                           "st_blksize", "st_blocks", NULL};
    bool verbose = walk->depth->verbose;
    struct record stat;

    record_open(&stat, value->type, walk->abi, value->bytes, value->size);
    uint64_t kind = walk_number(walk, &stat, "st_mode") & KIND_MASK;

    emit_open(walk->out, GROUP_STRUCT);
    for (size_t i = 0; verbose && identity[i]; i++)
        walk_member(walk, &stat, identity[i]);
    if (!verbose)
        walk_member(walk, &stat, "st_mode");
    walk_member(walk, &stat, kind == KIND_CHARACTER || kind == KIND_BLOCK ? "st_rdev" : "st_size");
    if (verbose) {
        walk_time(walk, &stat, "st_atime", "st_atime_nsec");
        walk_time(walk, &stat, "st_mtime", "st_mtime_nsec");
        walk_time(walk, &stat, "st_ctime", "st_ctime_nsec");
    } else {
        emit_more(walk->out);
    }
    emit_close(walk->out);
}
