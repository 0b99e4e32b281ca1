/* The shell command of -o '|COMMAND', which reads sctrace's output.
 *
 * A keeper process runs it and waits for it. The keeper is made at once, while sctrace still has
 * the standard descriptors to give it, but starts the command only when told to. */
#ifndef CLI_PIPED_H
#define CLI_PIPED_H

#include <stdbool.h>

/* Gives the descriptor to write to, and one that leads to the keeper. Sets errno on failure. */
bool piped_open(const char *command, int *fd, int *keeper);
void piped_start(int keeper);

/* Once the output is closed: waits for the command, and returns whether the shell could run it. */
bool piped_finish(int keeper);

#endif
