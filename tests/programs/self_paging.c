/* self_paging: writes "paged" from memory that another of its threads supplies, through
 * userfaultfd, when it is first touched. Ends with 77 if that is not allowed. */
#include "release.h"
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

enum { NOT_ALLOWED = 77 };

static int faults;
static size_t page_size;

static char *map_page(void)
{
    return mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *supply(void *page)
{
    struct uffd_msg fault;
    char *contents = map_page();
    struct uffdio_copy copy = {
        .dst = (uintptr_t)page, .src = (uintptr_t)contents, .len = page_size};

    memcpy(contents, "paged\n", sizeof "paged\n");
    CHECK_EQ(read(faults, &fault, sizeof fault), sizeof fault);
    CHECK(ioctl(faults, UFFDIO_COPY, &copy) == 0);
    return NULL;
}

int main(void)
{
    int release = release_open();
    pthread_t thread;

    page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = map_page();
    struct uffdio_register range = {{(uintptr_t)page, page_size}, UFFDIO_REGISTER_MODE_MISSING, 0};

    faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    if (faults < 0)
        return NOT_ALLOWED;
    CHECK(ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) == 0);
    CHECK(ioctl(faults, UFFDIO_REGISTER, &range) == 0);
    CHECK(pthread_create(&thread, NULL, supply, page) == 0);
    say("ready");
    release_await(release);
    CHECK_EQ(write(1, page, strlen("paged\n")), strlen("paged\n"));
    return 0;
}
