/* Where things lie in the memory of a program of a given ABI. */
#ifndef ABI_LAYOUT_H
#define ABI_LAYOUT_H

#include "abi/type.h"

enum { RECORD_MAX_MEMBERS = 72 };
/* The kernel refuses a structure that has grown beyond a page, and does not read it. */
enum { LAYOUT_MOST_GROWN = 4096 };

struct layout {
    uint32_t size;
    uint8_t alignment;
    bool has_pointers; /* that are followed, so that copying its bytes does not capture it */
};

/* The bytes of a structure. There may be fewer than its type has: structures grow over time. */
struct record {
    const struct type *type;
    enum abi abi;
    const uint8_t *bytes;
    size_t size;
    uint16_t offsets[RECORD_MAX_MEMBERS];
    uint16_t sizes[RECORD_MAX_MEMBERS];
};

static inline unsigned abi_word_size(enum abi abi)
{
    return abi == ABI_I386 ? 4 : 8;
}

/* Of an integer or a pointer. */
static inline unsigned layout_scalar_size(const struct type *type, enum abi abi)
{
    unsigned word = abi_word_size(abi);

    if (word == 4 && type->narrow_size)
        return type->narrow_size;
    return type->size ? type->size : word;
}

/* Reads an unsigned little-endian number of at most 8 bytes. */
static inline uint64_t layout_load(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;

    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

struct layout layout_of(const struct type *type, enum abi abi);

void record_open(struct record *record, const struct type *type, enum abi abi, const uint8_t *bytes,
                 size_t size);
/* The position of the member that this ABI has under the name, or -1. */
int record_find(const struct record *record, const char *name);
/* Whether the ABI has the member and the bytes reach to its end. */
bool record_holds(const struct record *record, int position);
/* Where the last member that it holds ends. */
size_t record_end(const struct record *record);
/* A scalar member, zero-extended; 0 if the record does not hold it. */
uint64_t record_number_at(const struct record *record, int position);
uint64_t record_number(const struct record *record, const char *name);

#endif
