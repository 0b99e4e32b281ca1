/* The names of errors and signals. Each returns null for a number that has none. */
#ifndef ABI_NAMES_H
#define ABI_NAMES_H

const char *errno_name(int number);
const char *errno_description(int number);
const char *signal_name(int number);

#endif
