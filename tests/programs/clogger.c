/* Under the fast engine: makes its ring look full once the tracer has emptied it, and so has no
 * reason to correct that. It writes WARM bytes before, and as many after. */
#include "cases/check.h"
#include "sctrace/ring.h"
#include <sys/prctl.h>

static void write_bytes(int fd)
{
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(write(fd, "x", 1), 1);
}

int main(void)
{
    int fd = open("/dev/null", O_WRONLY);
    volatile struct stub_thread *slot = NULL;

    write_bytes(fd);
    __asm__ volatile("rdgsbase %0" : "=r"(slot));
    CHECK(slot);
    CHECK(prctl(PR_GET_DUMPABLE) >= 0); /* always stops */
    slot->limit = slot->head - 1;
    write_bytes(fd);
    return 0;
}
