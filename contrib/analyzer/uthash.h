/* uthash as clang-tidy sees it. The analyzer does not know the table's invariants, so inside the
 * real macros it reports impossible uses after free, and spends most of its time. */
#ifndef ANALYZER_UTHASH_H
#define ANALYZER_UTHASH_H

#include_next <uthash.h>

void *uthash_add(void *head, void *item, const void *key, size_t size);
void *uthash_delete(void *head, UT_hash_handle *handle);
void *uthash_find(const void *head, const void *key, size_t size);

#undef HASH_ADD_KEYPTR
#define HASH_ADD_KEYPTR(hh, head, key, size, item) ((head) = uthash_add(head, item, key, size))
#undef HASH_DELETE
#define HASH_DELETE(hh, head, item) ((head) = uthash_delete(head, &(item)->hh))
#undef HASH_FIND
#define HASH_FIND(hh, head, key, size, out) ((out) = uthash_find(head, key, size))

#endif
