/* The stub's machine code, which starts with its struct stub_labels. */
#ifndef STUB_COMMON_IMAGE_H
#define STUB_COMMON_IMAGE_H

#include <stdint.h>

extern const uint8_t stub_image[];
extern const uint32_t stub_image_size;

#endif
