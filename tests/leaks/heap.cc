// heap ROUNDS: in each round, each function whose name starts with "leak_" keeps one block of the
// size in its name, while `tidy`, in two threads, gives back all that it takes.
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <initializer_list>
#include <malloc.h>
#include <new>
#include <poll.h>
#include <thread>
#include <unistd.h>

#define APART extern "C" __attribute__((noinline))

namespace
{

void *volatile kept;
void *volatile tidied;
volatile size_t too_much = static_cast<size_t>(1) << 60;

void *opaque(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

} // namespace

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
APART void leak_300000()
{
    kept = malloc(300000);
}

APART void leak_600()
{
    kept = calloc(3, 200);
}

APART void leak_5000()
{
    void *block = realloc(opaque(malloc(10)), 5000);

    kept = realloc(opaque(block), too_much);
}

APART void leak_704()
{
    kept = aligned_alloc(64, 704);
}

APART void leak_800()
{
    void *block = nullptr;

    kept = posix_memalign(&block, 256, 800) == 0 ? block : nullptr;
}

APART void leak_900()
{
    kept = new char[900];
}

APART void leak_1024()
{
    kept = operator new (1024, std::align_val_t{128});
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)

APART void tidy()
{
    void *block = nullptr;

    free(opaque(realloc(opaque(calloc(1, 900)), 400000)));
    free(opaque(memalign(64, 100)));
    if (posix_memalign(&block, 64, 100) == 0)
        free(opaque(block));
    delete[] static_cast<char *>(opaque(new char[77]));
    delete static_cast<long *>(opaque(new long));
    tidied = block;
}

int main(int /*argc*/, char **argv)
{
    const long rounds = strtol(argv[1], nullptr, 10);
    pollfd released = {open("release", O_RDWR), POLLIN, 0};

    dprintf(1, "ready\n");
    if (released.fd >= 0 && poll(&released, 1, -1) != 1)
        return 1;
    std::thread other([rounds] {
        for (long i = 0; i < 10 * rounds; i++)
            tidy();
    });

    for (long i = 0; i < rounds; i++) {
        for (auto *leak :
             {leak_300000, leak_600, leak_5000, leak_704, leak_800, leak_900, leak_1024})
            leak();
        tidy();
    }
    other.join();
}
