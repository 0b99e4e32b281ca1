#include "cli/users.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>

#ifdef STATIC_PROGRAM

#define MISSING_USER "there is no user '%s' in /etc/passwd; give UID:GID"

static const struct passwd *find_user(const char *name)
{
    FILE *file = fopen("/etc/passwd", "re");
    const struct passwd *entry = NULL;

    while (file && (entry = fgetpwent(file)) && strcmp(entry->pw_name, name) != 0)
        continue;
    if (file)
        fclose(file);
    return entry;
}

static bool add_groups(const char *name, struct command_setup *setup)
{
    FILE *file = fopen("/etc/group", "re");

    vector_add(&setup->groups, setup->group);
    for (const struct group *entry; file && (entry = fgetgrent(file));)
        for (char *const *member = entry->gr_mem; *member; member++)
            if (strcmp(*member, name) == 0 && entry->gr_gid != setup->group)
                vector_add(&setup->groups, entry->gr_gid);
    if (file)
        fclose(file);
    return setup->groups.count <= NGROUPS_MAX;
}

#else

#define MISSING_USER "there is no user '%s'"

static const struct passwd *find_user(const char *name)
{
    return getpwnam(name);
}

static bool add_groups(const char *name, struct command_setup *setup)
{
    int count = NGROUPS_MAX;

    vector_reserve(&setup->groups, NGROUPS_MAX);
    if (getgrouplist(name, setup->group, setup->groups.items, &count) < 0)
        return false;
    setup->groups.count = (size_t)count;
    return true;
}

#endif

bool users_look_up(const char *name, struct command_setup *setup, struct error *error)
{
    const struct passwd *entry = find_user(name);

    if (!entry)
        return error_set(error, MISSING_USER, name);
    setup->user = entry->pw_uid;
    setup->group = entry->pw_gid;
    return add_groups(name, setup) || error_set(error, "'%s' is in too many groups", name);
}
