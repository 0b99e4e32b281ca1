/* --net: traffic and waiting by peer, or by the address that is served. */
#include "base/array.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/io/conversations.h"

struct net {
    const struct report_options *options;
    struct conversations conversations;
};

struct filling {
    const struct net *net;
    struct table *table;
    size_t left_out;
};

enum { WAIT, EXCHANGES, P50, P99, CONNECTIONS, FAILED, CONNECT, SENT, RECEIVED, ROLE, PEER, OWNER };

/* In text, the role is in the heading of a section. */
static const struct column columns[] = {
    [WAIT] = {"wait_ns", "waited", CELL_DURATION, 0},
    [EXCHANGES] = {"exchanges", "turns", CELL_COUNT, 0},
    [P50] = {"p50_ns", "p50", CELL_DURATION, 0},
    [P99] = {"p99_ns", "p99", CELL_DURATION, 0},
    [CONNECTIONS] = {"connections", "conns", CELL_COUNT, 0},
    [FAILED] = {"failed", "fail", CELL_FAILURES, 0},
    [CONNECT] = {"connect_ns", "connect", CELL_DURATION, EXPENDABLE(3)},
    [SENT] = {"transmitted_bytes", "sent", CELL_BYTES, EXPENDABLE(2)},
    [RECEIVED] = {"received_bytes", "got", CELL_BYTES, EXPENDABLE(2)},
    [ROLE] = {"role", NULL, CELL_TEXT, 0},
    [PEER] = {"peer", "peer", CELL_TEXT, 0},
    OWNER_COLUMNS,
};

static uint32_t net_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS | WANT_ENDPOINTS | WANT_PEERS;
}

static void *net_create(const struct report_options *options, struct error *error)
{
    if (options->calls_chosen || options->calls_sifted) {
        error_set(error,
                  "--net cannot go with a filter of calls: it follows every turn of a connection");
        return NULL;
    }
    struct net *net = memory_zeroed(1, sizeof *net);

    net->options = options;
    conversations_init(&net->conversations, options->grouping);
    return net;
}

static void net_destroy(void *state)
{
    conversations_free(&((struct net *)state)->conversations);
    free(state);
}

static void net_observe(void *state, const struct observation *observation)
{
    conversations_observe(&((struct net *)state)->conversations, observation);
}

/* A server's time includes that of the peers which it calls, so those come first. */
static uint64_t weigh(struct keyed_row *row)
{
    const uint64_t most = UINT64_C(1) << 48;

    return MIN(((struct peer *)keyed_row_figures(row))->wait_ns, most - 1) +
           ((row->tag & 1) == ROLE_CLIENT ? most : 0);
}

static void add_peer(const struct filling *filling, struct keyed_row *row)
{
    const struct peer *peer = keyed_row_figures(row);
    struct cell *cells = table_add_row(filling->table, filling->table->section_count - 1, ROW_DATA);

    cell_set_number(&cells[WAIT], peer->wait_ns);
    cell_set_number(&cells[EXCHANGES], peer->exchanges.count);
    if (peer->exchanges.count || filling->net->options->json) {
        cell_set_number(&cells[P50], histogram_percentile(&peer->exchanges, 50));
        cell_set_number(&cells[P99], histogram_percentile(&peer->exchanges, 99));
    }
    cell_set_number(&cells[CONNECTIONS], peer->connections);
    cell_set_number(&cells[FAILED], peer->failed);
    if (peer->connects.count)
        cell_set_number(&cells[CONNECT], histogram_percentile(&peer->connects, 50));
    cell_set_number(&cells[SENT], peer->bytes[true]);
    cell_set_number(&cells[RECEIVED], peer->bytes[false]);
    cell_set_text(&cells[ROLE], (row->tag & 1) == ROLE_CLIENT ? "client" : "server");
    cell_set_bytes(&cells[PEER], row->path, row->path_size);
    owners_name_row(&filling->net->conversations.owners, owners_of_row(row), &cells[OWNER]);
}

static void add_peers(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    size_t shown = ranking_shown(filling->net->options, ranking.count);
    SCOPED_BUFFER room = {0};
    const char *title = owners_title(&filling->net->conversations.owners, ranking.owner, &room);

    for (size_t i = 0; i < shown; i++) {
        uint64_t role = ranking.items[i].row->tag & 1;

        if (i == 0 || role != (ranking.items[i - 1].row->tag & 1))
            table_add_section(filling->table, i ? NULL : title,
                              role == ROLE_CLIENT ? "waited" : "served");
        add_peer(filling, ranking.items[i].row);
    }
    filling->left_out += ranking.count - shown;
}

static void net_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct net *net = state;
    const struct conversations *all = &net->conversations;
    struct filling filling = {.net = net};

    report_add_title(sheet, model, "Peers", true);
    filling.table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    ranking_visit(&all->peers, weigh, add_peers, &filling);
    if (!all->peers.count)
        sheet_add_text(sheet, ITEM_LINE, "No socket was used.");
    report_add_rows_left_out(sheet, filling.left_out);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    if (all->roles.has_guessed)
        sheet_add_text(sheet, ITEM_NOTE,
                       "a socket's start was not seen, so whether it calls or serves is a guess.");
    keyed_table_add_note(&all->peers, sheet);
    owners_add_note(&all->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report net_report = {
    .type = "net",
    .name = "Peers",
    .option = "--net",
    .help = "connections, bytes and time to answer, by peer",
    .takes = TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES | TAKES_PATHS,
    .calls = "%io,poll,select,epoll_wait,io_uring_enter,connect,accept,getsockopt,close",
    .unaffected_by = GAPS_IN_BYTES | GAPS_IN_FUNCTIONS,
    .wants = net_wants,
    .create = net_create,
    .destroy = net_destroy,
    .observe = net_observe,
    .fill = net_fill,
};
