#include "staged.h"

#include <arpa/inet.h>
#include <inttypes.h>

/* As "<3:10 >4:10": the direction, descriptor and bytes of each end, then any that went by the
 * network or to an unknown place. */
static void assert_moves(const struct event_call *call, const char *wanted)
{
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;
    SCOPED_BUFFER text = {0};

    traffic_measure(call, call_of_event(call), &evidence, &traffic);
    for (const struct transfer *end = traffic.ends; end < traffic.ends + traffic.count; end++) {
        buffer_add_format(&text, "%s%c%d:%" PRIu64, text.size ? " " : "", "<>"[end->outward],
                          end -> fd, end -> bytes);
        if (end->network_bytes)
            buffer_add_format(&text, " network %" PRIu64, end->network_bytes);
        if (end->unplaced_bytes)
            buffer_add_format(&text, " unplaced %" PRIu64, end->unplaced_bytes);
    }
    buffer_add_text(&text, traffic.incomplete ? " incomplete" : "");
    assert_string_equal(buffer_text(&text), wanted);
}

static uint64_t stage_ipv4(struct stage *stage, const char *text)
{
    struct sockaddr_in address = {.sin_family = AF_INET};

    assert_int_equal(inet_pton(AF_INET, text, &address.sin_addr), 1);
    return stage_bytes(stage, &address, sizeof address);
}

static uint64_t stage_ipv6(struct stage *stage, const char *text)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6};

    assert_int_equal(inet_pton(AF_INET6, text, &address.sin6_addr), 1);
    return stage_bytes(stage, &address, sizeof address);
}

static void the_result_counts_and_not_the_request(void **state)
{
    struct stage stage = {0};

    assert_moves(STAGE_CALL(&stage, read, 10, FD_REGULAR, 0, 4096), "<3:10");
    assert_moves(STAGE_CALL(&stage, pwritev2, 7, FD_REGULAR | UINT64_C(0xdead) << 32), ">3:7");
    assert_moves(STAGE_CALL(&stage, write, -EAGAIN, FD_PIPE, 0, 4096), "");
    assert_moves(STAGE_CALL(&stage, read, -ERESTARTSYS, FD_PIPE, 0, 4096), "");
    assert_moves(STAGE_CALL(&stage, getdents64, 4096, FD_REGULAR), "");
    STAGE_CALL(&stage, write, 5, FD_PIPE)->head.flags = CALL_UNFINISHED;
    assert_moves(&stage.call, "");
    assert_int_equal(stage.bytes_read, 0);
}

static void a_copy_has_two_ends_and_tee_has_one(void **state)
{
    struct stage stage = {0};

    assert_moves(STAGE_CALL(&stage, sendfile, 9, FD_UNIX, FD_REGULAR), "<3:9 >5:9");
    assert_moves(STAGE_CALL(&stage, splice, 9, FD_REMOTE, 0, FD_PIPE), "<7:9 network 9 >4:9");
    assert_moves(STAGE_CALL(&stage, copy_file_range, 9, FD_REGULAR, 0, FD_REGULAR), "<3:9 >3:9");
    assert_moves(STAGE_CALL(&stage, tee, 9, FD_UNKNOWABLE, FD_PIPE), ">4:9");
    assert_moves(STAGE_CALL(&stage, vmsplice, 9, FD_PIPE), ">4:9");
}

static void a_peek_moves_nothing(void **state)
{
    struct stage stage = {0};

    assert_moves(STAGE_CALL(&stage, recvfrom, 9, FD_UNIX, 0, 9, MSG_PEEK), "");
    assert_moves(STAGE_CALL(&stage, recvmsg, 9, FD_UNIX, 0, MSG_PEEK | MSG_TRUNC), "");
    assert_moves(STAGE_CALL(&stage, recvmmsg, 1, FD_UNIX, 0, 1, MSG_PEEK), "");
    assert_moves(STAGE_CALL(&stage, sendto, 9, FD_UNIX, 0, 9, MSG_PEEK), ">5:9");
}

static void a_truncated_datagram_counts_what_fitted(void **state)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        struct stage stage = {.abi = abi};
        uint64_t buffers = STAGE_WORDS(&stage, 0, 10, 0, 20);
        uint64_t batch = STAGE_WORDS(&stage, 0, 0, buffers, 2, 0, 0, 0, 500, /* then */
                                     0, 0, buffers, 1, 0, 0, 0, 4);

        assert_moves(STAGE_CALL(&stage, recvmsg, 25, FD_UNIX, batch, 0), "<5:25");
        assert_int_equal(stage.bytes_read, 0);
        assert_moves(STAGE_CALL(&stage, recvfrom, 500, FD_UNIX, 0, 16, MSG_TRUNC), "<5:16");
        assert_moves(STAGE_CALL(&stage, recvmsg, 500, FD_UNIX, batch, MSG_TRUNC), "<5:30");
        assert_moves(STAGE_CALL(&stage, recvmmsg, 2, FD_UNIX, batch, 2, MSG_TRUNC), "<5:34");
    }
}

static void a_batch_counts_the_messages_that_went(void **state)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        struct stage stage = {.abi = abi};
        uint64_t batch = STAGE_WORDS(&stage, 0, 0, 0, 0, 0, 0, 0, 100);

        STAGE_WORDS(&stage, 0, 0, 0, 0, 0, 0, 0, 20 | UINT64_C(0xdead) << 32);
        STAGE_WORDS(&stage, 0, 0, 0, 0, 0, 0, 0, 3);
        assert_moves(STAGE_CALL(&stage, sendmmsg, 2, FD_UNIX, batch, 3), ">5:120");
        assert_moves(STAGE_CALL(&stage, recvmmsg, 3, FD_UNIX, batch, 3), "<5:123");
        assert_moves(STAGE_CALL(&stage, recvmmsg, 3, FD_UNIX, 8, 3), "<5:0 incomplete");
        assert_moves(STAGE_CALL(&stage, recvmmsg, INT64_MAX, FD_UNIX, batch, 3), "<5:0 incomplete");
    }
}

static void a_connected_socket_is_placed_by_its_peer(void **state)
{
    struct stage stage = {.abi = ABI_I386};

    assert_moves(STAGE_CALL(&stage, write, 5, FD_LOOPBACK), ">6:5");
    assert_moves(STAGE_CALL(&stage, write, 5, FD_REMOTE), ">7:5 network 5");
    assert_moves(STAGE_CALL(&stage, recv, 5, FD_REMOTE, 0, 64), "<7:5 network 5");
}

static void an_unconnected_socket_is_placed_by_the_address_in_the_call(void **state)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        struct stage stage = {.abi = abi};
        uint64_t near = stage_ipv4(&stage, "127.0.0.53");
        uint64_t far = stage_ipv4(&stage, "192.0.2.1");
        uint64_t near6 = stage_ipv6(&stage, "::1");
        uint64_t mapped = stage_ipv6(&stage, "::ffff:127.0.0.1");
        uint64_t far6 = stage_ipv6(&stage, "2001:db8::1");
        uint64_t size = STAGE_WORDS(&stage, 16);
        uint64_t batch = STAGE_WORDS(&stage, far6, 28, 0, 0, 0, 0, 0, 100, /* then */
                                     near6, 28, 0, 0, 0, 0, 0, 20);

        assert_moves(STAGE_CALL(&stage, sendto, 5, FD_UNCONNECTED, 0, 5, 0, near, 16), ">8:5");
        assert_moves(STAGE_CALL(&stage, sendto, 5, FD_UNCONNECTED, 0, 5, 0, mapped, 28), ">8:5");
        assert_moves(STAGE_CALL(&stage, recvfrom, 5, FD_UNCONNECTED, 0, 9, 0, far, size),
                     "<8:5 network 5");
        assert_moves(STAGE_CALL(&stage, sendmsg, 5, FD_UNCONNECTED, batch), ">8:5 network 5");
        assert_moves(STAGE_CALL(&stage, sendmmsg, 2, FD_UNCONNECTED, batch, 2),
                     ">8:120 network 100");
        assert_moves(STAGE_CALL(&stage, recvfrom, 5, FD_UNCONNECTED, 0, 9), "<8:5 unplaced 5");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_counts_and_not_the_request),
        cmocka_unit_test(a_copy_has_two_ends_and_tee_has_one),
        cmocka_unit_test(a_peek_moves_nothing),
        cmocka_unit_test(a_truncated_datagram_counts_what_fitted),
        cmocka_unit_test(a_batch_counts_the_messages_that_went),
        cmocka_unit_test(a_connected_socket_is_placed_by_its_peer),
        cmocka_unit_test(an_unconnected_socket_is_placed_by_the_address_in_the_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
