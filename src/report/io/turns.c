#include "report/io/turns.h"

#include "base/array.h"
#include "base/clock.h"

/* In TLS 1.3 the server's first bytes after the handshake are session tickets, and encrypted as an
 * answer is. So that turn goes on while all that has come could be tickets. Sizes are in bytes. */
enum { LARGEST_ALERT = 31, LARGEST_FINISHED = 80, LARGEST_TICKETS = 1200 };

static void add_time(const struct turns *turns, struct histogram *times)
{
    size_t before = histogram_footprint(times);

    histogram_add(times, turns->counted);
    *turns->histogram_bytes += histogram_footprint(times) - before;
}

void turns_count_wait(struct turns *turns, uint64_t until)
{
    uint64_t waited = MAX(until, turns->since) - turns->since;

    turns->peer->wait_ns += MAX(waited, turns->counted) - turns->counted;
    turns->counted = MAX(waited, turns->counted);
}

void turns_fail(struct turns *turns)
{
    turns->peer->failed += !turns->has_failed;
    turns->has_failed = true;
}

void turns_end_connecting(struct turns *turns, uint64_t time, bool has_failed)
{
    turns_count_wait(turns, turns->ready ?: time);
    if (has_failed)
        turns_fail(turns);
    else
        add_time(turns, &turns->peer->connects);
    turns->state = has_failed ? AT_REST : JUST_CONNECTED;
    turns->since = turns->ready ?: time;
    turns->counted = turns->ready = 0;
}

static void end_turn(struct turns *turns)
{
    bool is_farewell =
        turns->security && turns->asked <= LARGEST_ALERT && turns->answered <= LARGEST_ALERT;

    if (turns->security == HANDSHAKING) {
        turns->security = JUST_SECURED;
    } else if (!is_farewell &&
               (turns->security != JUST_SECURED || turns->asked > LARGEST_FINISHED)) {
        add_time(turns, &turns->peer->exchanges);
        turns->security = turns->security ? SECURE : PLAIN;
    }
    turns->state = AT_REST;
}

bool turns_may_shake_hands(const struct turns *turns)
{
    return turns->security != SECURE &&
           (!turns->parts || turns->role == ROLE_SERVER || turns->security);
}

static void ask(struct turns *turns, uint64_t bytes, uint64_t time)
{
    if (turns->state == PERHAPS_ANSWERED)
        end_turn(turns);
    if (turns->state != AWAITING_ANSWER)
        turns->asked = turns->parts = turns->answered = 0;
    turns->state = AWAITING_ANSWER;
    turns->since = time;
    turns->counted = 0;
    turns->has_looked = false;
    turns->asked += bytes;
    turns->parts++;
}

void turns_take_bytes(struct turns *turns, bool outward, uint64_t bytes, uint64_t time)
{
    turns->peer->bytes[outward] += bytes;
    if (outward == (turns->role == ROLE_CLIENT)) {
        /* A notice of closing is no request. */
        if (!turns->security || !outward || bytes > LARGEST_ALERT)
            ask(turns, bytes, time);
    } else if (turns->state == AWAITING_ANSWER ||
               (turns->state == PERHAPS_ANSWERED && bytes > LARGEST_ALERT)) {
        turns_count_wait(turns, time);
        turns->answered += bytes;
        turns->state = PERHAPS_ANSWERED;
        if (turns->security != JUST_SECURED || turns->answered > LARGEST_TICKETS)
            end_turn(turns);
    }
}

void turns_take_greeting(struct turns *turns, const struct event_call *call, uint64_t awaited_until)
{
    uint64_t until = MAX(turns->since + turns->listened + call->duration_ns, awaited_until);

    turns_count_wait(turns, MIN(until, call->head.time_ns));
    turns->state = AT_REST;
}

void turns_listen(struct turns *turns, const struct event_call *call, bool expects_greeting)
{
    turns->listened += call->duration_ns;
    turns->has_looked |= expects_greeting;
}

void turns_take_nothing(struct turns *turns, const struct event_call *call, bool is_at_end)
{
    if (turns->state != AWAITING_ANSWER || turns->role != ROLE_CLIENT)
        return;
    turns_count_wait(turns, call->head.time_ns);
    turns->has_looked = true;
    if (is_at_end)
        turns->state = AT_REST;
}

/* A client that has sent many times over expects no answer, nor does one that leaves at once. */
void turns_end(struct turns *turns, uint64_t awaited_until, bool is_closed)
{
    enum { MOST_PARTS = 4 };
    bool lacks_greeting = turns->state == JUST_CONNECTED && turns->has_looked;
    bool lacks_answer = turns->state == AWAITING_ANSWER && turns->role == ROLE_CLIENT;

    if (turns->state == PERHAPS_ANSWERED)
        end_turn(turns);
    else if (lacks_greeting)
        turns_count_wait(turns, turns->since + turns->listened);
    else if (lacks_answer && turns->parts <= MOST_PARTS)
        turns_count_wait(turns, awaited_until);
    if ((lacks_greeting || lacks_answer) && is_closed && turns->has_looked &&
        turns->counted >= 10 * MILLISECOND)
        turns_fail(turns);
    turns->state = AT_REST;
}
