/* A copy of a hot function works, and so do its bytes when they are saved and later written back.
 */
#include "busy.h"

extern char parent_id[], parent_id_end[];

__asm__(".text\n .p2align 12\n"
        ".type parent_id, @function\n"
        "parent_id: mov $110, %eax; syscall; ret\n"
        "parent_id_end:\n"
        ".size parent_id, . - parent_id\n"
        ".fill 16, 1, 0xcc\n");

static long call(const char *code)
{
    return ((long (*)(void))code)();
}

static void warm(void)
{
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(call(parent_id), getppid());
}

int main(void)
{
    static const char return_seven[] = "\xb8\x07\0\0\0\xc3";
    char *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char saved[sizeof return_seven];

    guard();
    warm();
    memcpy(copy, parent_id, (size_t)(parent_id_end - parent_id));
    CHECK(mprotect(copy, PAGE, PROT_READ | PROT_EXEC) == 0);
    warm();
    memcpy(saved, parent_id, sizeof saved);
    CHECK(mprotect(parent_id, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(parent_id, return_seven, sizeof saved);
    CHECK_EQ(call(parent_id), 7);
    memcpy(parent_id, saved, sizeof saved);
    warm();
    CHECK_EQ(call(copy), getppid());
    return 0;
}
