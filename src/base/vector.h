/* A growing array of one type. A zeroed vector is empty and ready. Adding may move the items.
 * `VECTOR(int) numbers` declares one; `struct numbers VECTOR_OF(int);` names a type to pass around.
 * The macros evaluate their vector more than once. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define VECTOR_OF(type)  \
    {                    \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define VECTOR(type) struct VECTOR_OF(type)

/* For a local variable that frees itself: `SCOPED VECTOR(int) numbers = {0};`. */
#define SCOPED __attribute__((cleanup(vector_cleanup)))

#define vector_reserve(vector, extra)                                                             \
    ((vector)->capacity - (vector)->count < (extra)                                               \
         ? (void)((vector)->items = vector_grow((vector)->items, &(vector)->capacity,             \
                                                (vector)->count, extra, sizeof *(vector)->items)) \
         : (void)0)

/* Gives a pointer to the new item. */
#define vector_add(vector, ...)                                                                  \
    ({                                                                                           \
        __typeof__(*(vector)->items) added_ = __VA_ARGS__;                                       \
        if (!(vector)->items || (vector)->count == (vector)->capacity)                           \
            (vector)->items = vector_grow((vector)->items, &(vector)->capacity, (vector)->count, \
                                          1, sizeof added_);                                     \
        (vector)->items[(vector)->count] = added_;                                               \
        &(vector)->items[(vector)->count++];                                                     \
    })

#define vector_add_all(vector, first, length)                  \
    do {                                                       \
        size_t length_ = (length);                             \
        vector_reserve(vector, length_);                       \
        for (size_t at_ = 0; at_ < length_; at_++)             \
            (vector)->items[(vector)->count++] = (first)[at_]; \
    } while (0)

/* What `to` held is not freed. */
#define vector_copy(to, from)                             \
    do {                                                  \
        *(to) = (__typeof__(*(to))){0};                   \
        vector_add_all(to, (from)->items, (from)->count); \
    } while (0)

/* Adds zeroed items until there are that many. */
#define vector_extend(vector, length)  \
    while ((vector)->count < (length)) \
    vector_add(vector, (__typeof__(*(vector)->items)){0})

/* The last item takes its place. */
#define vector_swap_remove(vector, index) \
    ((vector)->items[index] = (vector)->items[(vector)->count - 1], (void)(vector)->count--)

#define vector_free(vector) \
    (free((void *)(vector)->items), (void)(*(vector) = (__typeof__(*(vector))){0}))

/* qsort and bsearch may not be given a null array, even an empty one. */
#define vector_sort(vector, compare)                                                         \
    ((vector)->count                                                                         \
         ? qsort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, compare) \
         : (void)0)
#define vector_search(vector, key, compare)                                                \
    ((__typeof__(*(vector)->items) *)((vector)->count                                      \
                                          ? bsearch(key, (vector)->items, (vector)->count, \
                                                    sizeof *(vector)->items, compare)      \
                                          : NULL))

/* The body may not add to the vector. */
#define FOR_EACH(each, vector)                                 \
    for (__typeof__(*(vector)->items) *each = (vector)->items; \
         each && each < (vector)->items + (vector)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

struct u32_vector VECTOR_OF(uint32_t);
struct u64_vector VECTOR_OF(uint64_t);
struct pid_vector VECTOR_OF(pid_t);
struct text_vector VECTOR_OF(const char *);

void *vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);
void vector_cleanup(void *vector);

#endif
