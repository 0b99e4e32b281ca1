#include "ui/tab.h"

#include "base/units.h"
#include "table/cell_text.h"

#include <stdio.h>

enum { NO_COLUMN = FLAT_SHEET_MAX_COLUMNS };

static size_t find_measure(const struct flat_sheet *flat, enum measure measure)
{
    for (size_t j = 0; j < flat->table->column_count; j++)
        if (flat->columns[j].type == (measure == MEASURE_COUNT ? CELL_COUNT : CELL_BYTES) &&
            !flat->identifies[j])
            return j;
    return NO_COLUMN;
}

static void add_field(struct tab *tab, enum field_kind kind, size_t column, enum measure measure)
{
    struct field *field = &tab->fields[tab->field_count++];

    *field = (struct field){kind, column, measure, tab->flat->columns[column].type, "", 0};
    snprintf(field->heading, sizeof field->heading, "%s%s",
             kind == FIELD_SPARKLINE ? "trend" : tab->flat->headings[column],
             kind == FIELD_RATE ? "/s" : "");
}

/* The rates stand before the totals. */
static void choose_fields(struct tab *tab, const size_t measured[MEASURES])
{
    tab->field_count = 0;
    for (size_t j = 0; j < tab->flat->table->column_count; j++) {
        if (j == measured[MEASURE_COUNT]) {
            add_field(tab, FIELD_SPARKLINE, j, MEASURE_COUNT);
            for (enum measure measure = 0; measure < MEASURES; measure++)
                if (measured[measure] != NO_COLUMN)
                    add_field(tab, FIELD_RATE, measured[measure], measure);
        }
        add_field(tab, FIELD_CELL, j, MEASURE_COUNT);
    }
}

static void make_key(const struct flat_sheet *flat, const struct cell *cells, struct buffer *key)
{
    key->size = 0;
    for (size_t j = 0; j < flat->table->column_count; j++) {
        if (flat->identifies[j])
            cell_text_add(key, flat->columns[j].type, &cells[j], SIZE_MAX);
        buffer_add_text(key, flat->identifies[j] ? "\n" : "");
    }
    buffer_text(key);
}

static struct entry *add_entry(struct tab *tab, size_t place)
{
    const struct cell *cells = tab->flat->table->rows[place]->cells;
    SCOPED_BUFFER key = {0};
    struct entry *twin;

    make_key(tab->flat, cells, &key);
    struct entry *entry = memory_zeroed(1, sizeof *entry + key.size + 1);

    entry->cells = cells;
    entry->place = place;
    memcpy(entry->key, key.data, key.size);
    HASH_FIND_STR(tab->by_key, entry->key, twin);
    if (twin)
        twin->is_ambiguous = entry->is_ambiguous = true;
    else
        HASH_ADD_STR(tab->by_key, key, entry);
    return entry;
}

/* A row that is new started from zero, unless it may have risen into a list that is cut, or be one
 * that has gone, under a new name. */
static bool are_new_rows_fresh(const struct tab *tab, const struct tab *former)
{
    for (const struct entry *before = former->by_key; before; before = before->hh.next) {
        const struct entry *now;

        HASH_FIND_STR(tab->by_key, before->key, now);
        if (!now)
            return false;
    }
    return !former->flat || !former->flat->is_cut;
}

static void measure_entry(struct entry *entry, const struct tab *former, bool is_fresh_if_new,
                          const size_t measured[MEASURES], struct lapse lapse)
{
    const struct entry *before;

    HASH_FIND_STR(former->by_key, entry->key, before);
    bool has_past = !entry->is_ambiguous && (before ? !before->is_ambiguous : is_fresh_if_new);

    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (measured[measure] == NO_COLUMN)
            continue;
        uint64_t total = entry->cells[measured[measure]].number;

        if (before && has_past)
            entry->trends[measure] = before->trends[measure];
        if (has_past || lapse.is_whole_run)
            trend_advance(&entry->trends[measure], total, lapse);
        else
            trend_restart(&entry->trends[measure], total);
    }
}

void tab_free(struct tab *tab)
{
    HASH_CLEAR(hh, tab->by_key);
    for (size_t i = 0; tab->flat && i < tab->flat->table->row_count; i++)
        free(tab->entries[i]);
    free(tab->entries);
    free(tab->shown);
    flat_sheet_free(tab->flat);
}

void tab_update(struct tab *tab, struct flat_sheet *flat, struct lapse lapse)
{
    const size_t measured[] = {find_measure(flat, MEASURE_COUNT),
                               find_measure(flat, MEASURE_BYTES)};
    size_t count = flat->table->row_count;
    struct tab former = *tab;

    tab->flat = flat;
    tab->by_key = NULL;
    tab->entries = memory_zeroed(count + 1, sizeof(struct entry *));
    tab->shown = memory_zeroed(count + 1, sizeof(struct entry *));
    tab->shown_count = 0;
    choose_fields(tab, measured);
    for (size_t i = 0; i < count; i++)
        tab->entries[i] = add_entry(tab, i);
    bool fresh = are_new_rows_fresh(tab, &former);

    for (size_t i = 0; i < count; i++)
        measure_entry(tab->entries[i], &former, fresh, measured, lapse);
    tab_free(&former);
}

void tab_add_text(const struct field *field, const struct entry *entry, size_t width,
                  struct buffer *out)
{
    const struct trend *trend = &entry->trends[field->measure];
    const struct cell *cell = &entry->cells[field->column];

    if (field->kind == FIELD_CELL && (cell->number || !cell_type_is_figure(field->type)))
        cell_text_add(out, field->type, cell, width);
    else if (field->kind == FIELD_RATE && !trend->is_known)
        buffer_add_char(out, '?');
    else if (field->kind == FIELD_CELL || !(trend->rate > 0))
        buffer_add_char(out, '-');
    else if (field->measure == MEASURE_BYTES)
        units_add_bytes(out, (uint64_t)(trend->rate < 0x1p63 ? trend->rate + 0.5 : 0x1p63));
    else
        trend_add_rate(trend->rate, out);
}

const struct field *tab_sorting_field(const struct tab *tab)
{
    const struct field *first_rate = NULL;

    for (const struct field *field = tab->fields; field < tab->fields + tab->field_count; field++) {
        if (strcmp(field->heading, tab->sorted_by) == 0)
            return field;
        if (!first_rate && field->kind == FIELD_RATE)
            first_rate = field;
    }
    return first_rate;
}

void tab_move_sorting(struct tab *tab, int step)
{
    const struct field *sorting = tab_sorting_field(tab);
    size_t count = tab->field_count;
    size_t at = sorting ? (size_t)(sorting - tab->fields) : step > 0 ? count - 1 : 0;

    for (size_t tried = 0; tried < count; tried++) {
        at = (at + (step > 0 ? 1 : count - 1)) % count;
        if (tab->fields[at].width && tab->fields[at].kind != FIELD_SPARKLINE) {
            memcpy(tab->sorted_by, tab->fields[at].heading, sizeof tab->sorted_by);
            tab->reversed = false;
            return;
        }
    }
}

#define DESCENDING(first, second) (((first) < (second)) - ((first) > (second)))

/* Figures fall and names rise. Rows with the same rate go by their totals. */
static int compare_by(const struct field *field, const struct entry *first,
                      const struct entry *second)
{
    const struct cell *left = &first->cells[field->column];
    const struct cell *right = &second->cells[field->column];

    if (field->kind == FIELD_RATE)
        return DESCENDING(first->trends[field->measure].rate, second->trends[field->measure].rate)
                   ?: DESCENDING(left->number, right->number);
    if (cell_type_is_real(field->type))
        return DESCENDING(left->real, right->real);
    if (cell_type_is_figure(field->type) || field->type == CELL_FLAG)
        return DESCENDING(left->number, right->number);
    SCOPED_BUFFER left_text = {0};
    SCOPED_BUFFER right_text = {0};

    tab_add_text(field, first, SIZE_MAX, &left_text);
    tab_add_text(field, second, SIZE_MAX, &right_text);
    return strcmp(buffer_text(&left_text), buffer_text(&right_text));
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const struct tab *tab = context;
    const struct field *field = tab_sorting_field(tab);
    const struct entry *first = *(struct entry *const *)(tab->reversed ? right : left);
    const struct entry *second = *(struct entry *const *)(tab->reversed ? left : right);

    return (field ? compare_by(field, first, second) : 0)
               ?: DESCENDING(second->place, first->place);
}

static bool passes(const struct flat_sheet *flat, const struct entry *entry, const char *filter)
{
    SCOPED_BUFFER text = {0};

    for (size_t j = 0; *filter && j < flat->table->column_count; j++) {
        if (flat->identifies[j] || !cell_type_is_figure(flat->columns[j].type))
            cell_text_add(&text, flat->columns[j].type, &entry->cells[j], SIZE_MAX);
        buffer_add_char(&text, '\n');
    }
    return strcasestr(buffer_text(&text), filter);
}

void tab_arrange(struct tab *tab, const char *filter)
{
    tab->shown_count = 0;
    for (size_t i = 0; i < tab->flat->table->row_count; i++)
        if (passes(tab->flat, tab->entries[i], filter))
            tab->shown[tab->shown_count++] = tab->entries[i];
    qsort_r(tab->shown, tab->shown_count, sizeof(struct entry *), compare_entries, tab);
}
