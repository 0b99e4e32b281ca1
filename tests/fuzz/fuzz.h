/* What the fuzzers share. Each makes its own seeds, which are the same every time, and touches
 * nothing but files in its own memory. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "../unit/random.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/escape.h"
#include "base/memory.h"

#include <sanitizer/common_interface_defs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* libFuzzer and the functions that are wrapped fix many signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Above the greatest pid_max, so that no process has these ids. */
enum { NO_SUCH_PID = 5000000 };

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

/* Through the sanitizers' channel, since standard error is closed to keep notices out. */
static inline _Noreturn void fuzz_fail(const char *what)
{
    __sanitizer_report_error_summary(what);
    abort();
}

/* Into the folder that FUZZ_SEEDS names, if it is set. */
static inline void fuzz_add_seed(const void *bytes, size_t size)
{
    static unsigned count;
    SCOPED_BUFFER path = {0};

    if (!getenv("FUZZ_SEEDS"))
        return;
    buffer_add_format(&path, "%s/seed-%05u", getenv("FUZZ_SEEDS"), count++);
    FILE *file = fopen(buffer_text(&path), "we");

    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Takes the first bytes of the input, with zeros for those that it lacks. */
static inline void fuzz_take(const uint8_t **data, size_t *size, void *out, size_t wanted)
{
    size_t taken = MIN(*size, wanted);

    memset(out, 0, wanted);
    memcpy(out, *data, taken);
    *data += taken;
    *size -= taken;
}

/* Sets a field of 2, 4 or 8 bytes to a value at which arithmetic tends to go wrong. */
static inline void fuzz_put_edge(uint8_t *data, size_t size, uint64_t *seed)
{
    size_t width = (size_t)2 << random_below(seed, 3);
    uint64_t power = UINT64_C(1) << (8 * width - 1 - random_below(seed, 4));
    uint64_t values[] = {0, 1, random_below(seed, 40), power - 1, power, UINT64_MAX};
    uint64_t value = values[random_below(seed, ARRAY_LENGTH(values))];

    if (size >= width)
        memcpy(data + random_below(seed, size / width) * width, &value, width);
}

/* Spreads libFuzzer's seed for a mutation, and is never 0. */
static inline uint64_t fuzz_histogram(unsigned seed)
{
    return (seed + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
}

struct memory_file {
    int fd;
    char path[sizeof "/proc/self/fd/2147483647"];
};

static inline struct memory_file memory_file_create(void)
{
    struct memory_file file = {.fd = memfd_create("fuzz", MFD_CLOEXEC)};

    REQUIRE(file.fd >= 0);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

static inline void memory_file_write(const struct memory_file *file, const void *bytes, size_t size)
{
    REQUIRE(ftruncate(file->fd, 0) == 0);
    REQUIRE(size == 0 || pwrite(file->fd, bytes, size, 0) == (ssize_t)size);
}

/* Empties the file into the buffer. */
static inline void memory_file_take(const struct memory_file *file, struct buffer *out)
{
    size_t size = (size_t)lseek(file->fd, 0, SEEK_END);

    out->size = 0;
    REQUIRE(pread(file->fd, buffer_reserve(out, size), size, 0) == (ssize_t)size);
    out->size = size;
    REQUIRE(ftruncate(file->fd, 0) == 0 && lseek(file->fd, 0, SEEK_SET) == 0);
}

/* Whether the text is UTF-8 with nothing that could drive a terminal. */
static inline bool fuzz_is_harmless(const struct buffer *text)
{
    for (size_t at = 0, length; at < text->size; at += length) {
        uint32_t point = (uint8_t)text->data[at];

        length = point < 0x80 ? 1 : utf8_decode(text->data + at, text->size - at, &point);
        if (!length || (point < ' ' && point != '\n') || (point >= 0x7f && point < 0xa0))
            return false;
    }
    return true;
}

/* Splits the text in place at each separator. The list ends with null. */
static inline char **fuzz_split(struct buffer *text, char separator, struct buffer *words)
{
    char *word = buffer_text(text);

    for (size_t at = 0; at <= text->size; at++) {
        if (at < text->size && text->data[at] != separator)
            continue;
        text->data[at] = '\0';
        buffer_add(words, &word, sizeof word);
        word = text->data + at + 1;
    }
    buffer_add_repeated(words, 0, sizeof word);
    return (void *)words->data;
}

#endif
