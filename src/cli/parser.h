/* Reads the command line. Options end at the first word that is not one. A long option cannot be
 * abbreviated, so that a new one never breaks a script. */
#ifndef CLI_PARSER_H
#define CLI_PARSER_H

#include "cli/options.h"

/* The words follow the program's name, end with a null, and must outlive the options. */
bool parse_command_line(char *const *words, struct options *options, struct error *error);

/* Each is null if there is none. A name has its dashes; without one, the letter is sought. */
const struct option *parser_find_option(char letter, const char *name);
const struct option *parser_option_at(size_t index);

#endif
