/* Unknown, negative and huge call numbers give ENOSYS, at a cold site and at
 * one that has been making valid calls. */
#include "check.h"

int main(void)
{
    const long numbers[] = {9999,
                            1023,
                            1024,
                            -1,
                            -2,
                            -ENOSYS,
                            INT32_MIN,
                            0x3fffffff,
                            0x40000000 + 9999,
                            0x10000 + SYS_getppid};
    pid_t parent = getppid();

    guard();
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < COUNT(numbers); i++) {
            long result = syscall(numbers[i], -1L, -1L, -1L, -1L, -1L, -1L);

            if (result != -1 || errno != ENOSYS)
                FAIL("call %ld gave %ld (errno %d)", numbers[i], result, errno);
        }
        for (int i = 0; i < WARM; i++)
            CHECK_EQ(syscall(SYS_getppid), parent);
    }
    return 0;
}
