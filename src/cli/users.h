/* Users by name. A static program cannot load the name service's modules, so it reads only the
 * files in /etc. */
#ifndef CLI_USERS_H
#define CLI_USERS_H

#include "base/diagnostic.h"
#include "base/setup.h"

/* Sets the user, the group and the other groups. */
bool users_look_up(const char *name, struct command_setup *setup, struct error *error);

#endif
