#include "os/net/net_table.h"

#include "base/array.h"
#include "os/proc/procfs.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_DIGITS = 8 };

/* Before Linux 4.10 only the first is, and the others would end the text. */
void net_table_read_unix(pid_t tid, struct buffer *table)
{
    procfs_read(tid, "net/unix", table);
    for (size_t i = 0; i < table->size; i++)
        if (!table->data[i])
            table->data[i] = '@';
}

bool net_table_split(char **line, char **columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!*line)
            return false;
        *line += strspn(*line, " ");
        columns[i] = strsep(line, " ");
    }
    return true;
}

/* An address is one or four 32-bit words in host order, a colon and the port. */
static bool parse_end(const char *text, struct net_end *end)
{
    size_t length = strcspn(text, ":");
    size_t count = length / WORD_DIGITS;

    *end = (struct net_end){0};
    if (!text[length] || length % WORD_DIGITS || (count != 1 && count != ARRAY_LENGTH(end->words)))
        return false;
    for (size_t i = ARRAY_LENGTH(end->words) - count; i < ARRAY_LENGTH(end->words); i++) {
        char digits[WORD_DIGITS + 1] = "";

        end->words[i] = (uint32_t)strtoul(memcpy(digits, text, WORD_DIGITS), NULL, 16);
        text += WORD_DIGITS;
    }
    end->port = (uint16_t)strtoul(text + 1, NULL, 16);
    return true;
}

bool net_table_next(char **table, struct net_row *row)
{
    enum { LOCAL = 1, REMOTE = 2, STATE = 3, INODE = 9, COLUMNS };
    char *columns[COLUMNS];

    for (char *line; (line = strsep(table, "\n"));) {
        if (net_table_split(&line, columns, COLUMNS) && parse_end(columns[LOCAL], &row->local) &&
            parse_end(columns[REMOTE], &row->remote)) {
            row->inode = strtoull(columns[INODE], NULL, 10);
            row->state = (unsigned)strtoul(columns[STATE], NULL, 16);
            return true;
        }
    }
    return false;
}
