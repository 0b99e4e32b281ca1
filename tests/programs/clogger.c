/* Under the fast engine: makes its ring look full. */
#include "cases/check.h"
#include "sctrace/ring.h"

static void write_bytes(int fd)
{
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(write(fd, "x", 1), 1);
}

int main(void)
{
    int fd = open("/dev/null", O_WRONLY);
    const uintptr_t first_slot = WINDOW_START + WINDOW_SHARED + sizeof(struct stub_shared);

    write_bytes(fd);
    ((volatile struct stub_thread *)first_slot)->limit = 0; /* NOLINT(performance-no-int-to-ptr) */
    write_bytes(fd);
    return 0;
}
