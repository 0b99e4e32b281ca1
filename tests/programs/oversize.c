/* oversize KIND SIZE: one call with an argument of that many bytes, elements or levels. */
#include "cases/check.h"

#include <linux/rtnetlink.h>
#include <poll.h>
#include <sys/socket.h>

enum { MARKED_FD = 99 };

static char *filled(size_t size)
{
    char *bytes = calloc(size + 1, 1);

    CHECK(bytes);
    return memset(bytes, 'a', size);
}

static void pass_array(size_t count)
{
    struct pollfd *entries = calloc(count, sizeof *entries);

    CHECK(entries);
    for (size_t i = 0; i < count; i++)
        entries[i].fd = -1;
    syscall(SYS_ppoll, entries, count, &(struct timespec){0}, NULL, 0);
    free(entries);
}

/* Each attribute holds the next. The message asks for nothing, so the kernel ignores it. */
static void pass_nested(size_t levels)
{
    size_t size = NLMSG_SPACE(sizeof(struct ifinfomsg)) + levels * sizeof(struct rtattr);
    struct nlmsghdr *message = calloc(size, 1);

    CHECK(message && dup2(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE), MARKED_FD) == MARKED_FD);
    struct rtattr *attributes = IFLA_RTA(NLMSG_DATA(message));

    *message = (struct nlmsghdr){.nlmsg_len = (uint32_t)size, .nlmsg_type = RTM_GETLINK};
    for (size_t i = 0; i < levels; i++)
        attributes[i] = (struct rtattr){(uint16_t)((levels - i) * sizeof *attributes),
                                        NLA_F_NESTED | IFLA_LINKINFO};
    CHECK_EQ(send(MARKED_FD, message, size, 0), (long)size);
    free(message);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 3);
    size_t size = strtoul(argv[2], NULL, 10);
    char *text = filled(size);

    if (strcmp(argv[1], "buffer") == 0)
        CHECK_EQ(pwrite(open("/dev/null", O_WRONLY), text, size, 0), (long)size);
    else if (strcmp(argv[1], "path") == 0)
        CHECK(chdir(text) != 0);
    else if (strcmp(argv[1], "array") == 0)
        pass_array(size);
    else
        pass_nested(size);
    free(text);
    return 0;
}
