#include "base/checksum.h"

#include <string.h>

uint32_t checksum_portable(const void *bytes, size_t size)
{
    /* What each four bits leave when divided by the reversed polynomial, 0x82f63b78. */
    static const uint32_t remainders[16] = {
        0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3,
        0x61c69362, 0x7198540d, 0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9,
        0xc38d26c4, 0xd3d3e1ab, 0xe330a81a, 0xf36e6f75,
    };
    const uint8_t *byte = bytes;
    uint32_t sum = UINT32_MAX;

    for (size_t i = 0; i < size; i++) {
        sum ^= byte[i];
        sum = sum >> 4 ^ remainders[sum & 0xf];
        sum = sum >> 4 ^ remainders[sum & 0xf];
    }
    return ~sum;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t checksum_sse(const uint8_t *bytes, size_t size)
{
    uint64_t sum = UINT32_MAX;
    uint64_t word;

    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum = __builtin_ia32_crc32di(sum, word);
    }
    for (size_t i = 0; i < size; i++)
        sum = __builtin_ia32_crc32qi((uint32_t)sum, bytes[i]);
    return ~(uint32_t)sum;
}
#endif

uint32_t checksum(const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("sse4.2"))
        return checksum_sse(bytes, size);
#endif
    return checksum_portable(bytes, size);
}
