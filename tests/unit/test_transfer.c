/* Which short transfers the ptrace sampler goes on with. Stand-ins play the tracee's memory and its
 * descriptor, since most of these devices need root. */
#include "unit.h"

#include "os/proc/files.h"
#include "tracer/core/tracee_reader.h"
#include "tracer/core/transfer.h"

#include <linux/major.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { MEM = 1, PORT = 4, ZERO = 5, FULL = 7, RANDOM = 8, URANDOM = 9, KMSG = 11 };
enum { FD = 3, ADDRESS = 0x10000, SIZE = 0x8000, DONE = 4096, ENTROPY = 512 };

static struct traced_process process;
static const struct tracee tracee = {.process = &process};
static const uint64_t vector[] = {ADDRESS, SIZE};
static uint32_t device;

bool __wrap_files_identify(pid_t tid, int fd, struct file_facts *facts);
bool __wrap_reader_copy(const struct tracee *from, uint64_t address, void *out, size_t size);

bool __wrap_files_identify(pid_t tid, int fd, struct file_facts *facts)
{
    *facts = (struct file_facts){
        .kind = FILE_CHARACTER_DEVICE, .device_major = MEM_MAJOR, .device_minor = device};
    return fd == FD;
}

/* The vector is all of the memory, at address 0. */
bool __wrap_reader_copy(const struct tracee *from, uint64_t address, void *out, size_t size)
{
    assert_true(address + size <= sizeof vector);
    memcpy(out, (const char *)vector + address, size);
    return true;
}

static bool goes_on(struct event_call call)
{
    struct transfer transfer;

    call.abi = ABI_NATIVE;
    return transfer_begin(&tracee, &call, &transfer);
}

static bool read_goes_on(uint32_t minor, int64_t done)
{
    device = minor;
    return goes_on(
        (struct event_call){.number = SYS_read, .args = {FD, ADDRESS, SIZE}, .result = done});
}

static bool getrandom_goes_on(uint64_t flags, int64_t done)
{
    return goes_on((struct event_call){
        .number = SYS_getrandom, .args = {ADDRESS, SIZE, flags}, .result = done});
}

static bool vector_goes_on(int32_t number, int64_t offset, uint64_t flags)
{
    device = ZERO;
    return goes_on((struct event_call){
        .number = number, .args = {FD, 0, 1, (uint64_t)offset, 0, flags}, .result = DONE});
}

static void only_reads_of_endless_devices_go_on(void **state)
{
    assert_true(read_goes_on(ZERO, DONE));
    assert_true(read_goes_on(FULL, DONE));
    assert_true(read_goes_on(URANDOM, DONE));
    assert_false(read_goes_on(MEM, DONE));
    assert_false(read_goes_on(PORT, DONE));
    assert_false(read_goes_on(KMSG, DONE));
}

static void a_source_that_may_wait_for_entropy_is_not_asked_again(void **state)
{
    assert_false(read_goes_on(RANDOM, ENTROPY));
    assert_true(read_goes_on(RANDOM, ENTROPY + 1));
    assert_false(getrandom_goes_on(GRND_RANDOM, ENTROPY));
    assert_true(getrandom_goes_on(GRND_RANDOM, ENTROPY + 1));
    assert_true(getrandom_goes_on(0, ENTROPY));
}

static void a_vector_goes_on_only_where_a_plain_call_does_the_same(void **state)
{
    assert_true(vector_goes_on(SYS_preadv2, -1, 0));
    assert_true(vector_goes_on(SYS_preadv2, 0, 0));
    assert_false(vector_goes_on(SYS_preadv2, -1, RWF_NOWAIT));
    assert_true(vector_goes_on(SYS_pwritev2, -1, 0));
    assert_false(vector_goes_on(SYS_pwritev2, 0, 0));
    assert_false(vector_goes_on(SYS_pwritev2, -1, RWF_NOWAIT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_reads_of_endless_devices_go_on),
        cmocka_unit_test(a_source_that_may_wait_for_entropy_is_not_asked_again),
        cmocka_unit_test(a_vector_goes_on_only_where_a_plain_call_does_the_same),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
