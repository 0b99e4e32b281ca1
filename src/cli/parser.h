/* Reads the command line. Options end at the first word that is not one. A long option cannot be
 * abbreviated, so that a new one never breaks a script. */
#ifndef CLI_PARSER_H
#define CLI_PARSER_H

#include "cli/options.h"

/* The words follow the program's name, end with a null, and must outlive the options. */
bool parse_command_line(char *const *words, struct options *options, struct error *error);
/* Whether -t would take the word. */
bool parse_is_set(const char *word);

#endif
