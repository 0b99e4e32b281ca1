/* Brief names that tell a program's source files apart: "main.py", "users/views.py",
 * "re/__init__.py". Zeroed, it is empty and ready. */
#ifndef TABLE_SCRIPT_NAMES_H
#define TABLE_SCRIPT_NAMES_H

struct script_names {
    struct path_ending *endings;
};

/* The path must outlive the set. It may be added again. */
void script_names_add(struct script_names *names, const char *path);
/* The shortest ending of the path that no other has, so it may grow as others are added. */
const char *script_names_find(const struct script_names *names, const char *path);
void script_names_free(struct script_names *names);

#endif
