/* CRC-32C (Castagnoli). The checksum of "123456789" is 0xe3069283. */
#ifndef BASE_CHECKSUM_H
#define BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint32_t checksum(const void *bytes, size_t size);

/* The same figure, as a processor with no instruction for it gets it. */
uint32_t checksum_portable(const void *bytes, size_t size);

#endif
