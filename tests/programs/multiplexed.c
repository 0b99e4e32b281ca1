/* Makes socket and System V calls through i386's socketcall and ipc, with int 0x80, so that a
 * 64-bit build makes them too. Sends 300 bytes, receives 250, and prints the address of a segment.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum { SOCKETCALL = 102, IPC = 117, WIDE = 0x100, SET_VALUE = 16 };
enum { SOCKETPAIR = 8, SEND, RECV, SENDTO, RECVFROM, SENDMSG = 16, RECVMSG };
enum {
    SEMOP = 1,
    SEMGET,
    SEMCTL,
    MSGSND = 11,
    MSGRCV,
    MSGGET,
    MSGCTL,
    SHMAT = 21,
    SHMDT,
    SHMGET,
    SHMCTL
};

/* Memory that a 32-bit address reaches. */
static uint32_t *unused;

static uint32_t *place(const uint32_t *words, size_t size)
{
    uint32_t *copy = memcpy(unused, words, size);

    unused += 64;
    return copy;
}

#define WORDS(...) place((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))
#define AT(pointer) ((uint32_t)(uintptr_t)(pointer))

static uint32_t call(int32_t number, uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e)
{
    __asm__ volatile("int $0x80"
                     : "+a"(number)
                     : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
                     : "memory");
    if (number < 0) {
        fprintf(stderr, "subcall %u: %s\n", a, strerror(-number));
        exit(1);
    }
    return (uint32_t)number;
}

#define SOCKET(subcall, ...) call(SOCKETCALL, subcall, AT(WORDS(__VA_ARGS__)), 0, 0, 0)

static void use_sockets(void)
{
    uint32_t *ends = WORDS(0, 0);
    uint32_t data = AT(WORDS(0x636261));
    uint32_t message = AT(WORDS(0, 0, AT(WORDS(data, 60, data, 40)), 2, 0, 0, 0));

    SOCKET(SOCKETPAIR, AF_UNIX, SOCK_STREAM, 0, AT(ends));
    SOCKET(SEND, ends[0], data, 3, 0);
    SOCKET(SENDTO, ends[0], data, 197, 0, 0, 0);
    SOCKET(SENDMSG, ends[0], message, 0);
    SOCKET(RECV, ends[1], data, 3, MSG_PEEK);
    SOCKET(RECV, ends[1], data, 3, 0);
    SOCKET(RECVFROM, ends[1], data, 147, 0, 0, 0);
    SOCKET(RECVMSG, ends[1], message, 0);
}

static void use_ipc(void)
{
    uint32_t state = AT(WORDS(0));
    uint32_t *address = WORDS(0);
    uint32_t id = call(IPC, SHMGET, IPC_PRIVATE, 8192, 0600, 0);

    call(IPC, SHMAT, id, 0, AT(address), 0);
    call(IPC, SHMCTL, id, IPC_STAT, 0, state);
    call(IPC, SHMCTL, id, IPC_STAT | WIDE, 0, state);
    call(IPC, SHMCTL, id, IPC_RMID, 0, 0);
    call(IPC, SHMDT, 0, 0, 0, *address);
    printf("%#x\n", *address);

    id = call(IPC, MSGGET, IPC_PRIVATE, 0600, 0, 0);
    call(IPC, MSGSND, id, 3, 0, AT(WORDS(7, 0x636261)));
    call(IPC, MSGCTL, id, IPC_STAT, 0, state);
    call(IPC, MSGRCV, id, 20, 0, AT(WORDS(state, 7)));
    call(IPC, MSGCTL, id, IPC_RMID, 0, 0);

    id = call(IPC, SEMGET, IPC_PRIVATE, 3, 0600, 0);
    call(IPC, SEMCTL, id, 1, SET_VALUE, AT(WORDS(5)));
    call(IPC, SEMOP, id, 1, 0, AT(WORDS(0xfffe0001, IPC_NOWAIT)));
    call(IPC, SEMCTL, id, 0, IPC_STAT, AT(WORDS(state)));
    call(IPC, SEMCTL, id, 0, IPC_RMID, AT(WORDS(0)));
}

int main(void)
{
    unused =
        mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    if (unused == MAP_FAILED)
        return 1;
    use_sockets();
    use_ipc();
    return 0;
}
