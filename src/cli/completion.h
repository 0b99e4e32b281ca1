/* Answers the shells' completion scripts, so that they need to know no option.
 *
 * The first line of the answer is one of:
 *   words       the lines that follow are the candidates; a tab begins a description
 *   files N     complete a file's name, which begins after N bytes of the word
 *   command N   the command to trace is the word with that index, from 0 */
#ifndef CLI_COMPLETION_H
#define CLI_COMPLETION_H

#include "base/buffer.h"

/* The last of the words, which end with a null, is the one that is being typed. */
void completion_answer(char *const *words, struct buffer *out);

#endif
