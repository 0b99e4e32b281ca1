#include "symbols/go_table.h"

#include "base/memory.h"
#include "symbols/debug_file.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The words of the header, after its first eight bytes. The last five are offsets. */
enum { COUNT, FILE_COUNT, TEXT, NAMES, UNITS, FILES, VALUES, FUNCTIONS, HEADER_WORDS };

/* Offsets in a function's record. Its flags are four bytes later from Go 1.20 on. */
enum { NAME_AT = 4, SIZES_AT = 16, FILES_AT = 20, LINES_AT = 24, UNIT_AT = 32, FLAGS_AT = 37 };
enum { IS_OUTERMOST = 1 << 0, SWITCHES_STACKS = 1 << 1 };

struct go_table {
    const uint8_t *bytes;
    size_t size;
    uint64_t header[HEADER_WORDS];
    uint8_t instruction_size; /* the least */
    uint8_t flags_at;
};

struct function {
    uint64_t start;
    uint64_t record;
};

/* 0 outside the table. */
static uint64_t number_at(const struct go_table *table, uint64_t offset, size_t size)
{
    uint64_t number = 0;

    if (offset < table->size && size <= table->size - offset)
        memcpy(&number, table->bytes + offset, size);
    return number;
}

static uint64_t field_at(const struct go_table *table, uint64_t offset)
{
    return number_at(table, offset, sizeof(uint32_t));
}

static const char *text_at(const struct go_table *table, uint64_t offset)
{
    return offset < table->size && memchr(table->bytes + offset, '\0', table->size - offset)
               ? (const char *)table->bytes + offset
               : NULL;
}

struct go_table *go_table_read(Elf *elf)
{
    enum { FIRST_WORD = 8, INDEX_ENTRY_SIZE = 8 };
    Elf_Data *data = elf_rawdata(debug_file_section(elf, ".gopclntab")
                                     ?: debug_file_section(elf, ".data.rel.ro.gopclntab"),
                                 NULL);

    if (!data || !data->d_buf)
        return NULL;
    struct go_table table = {.bytes = data->d_buf, .size = data->d_size};
    uint64_t magic = field_at(&table, 0);
    size_t word_size = number_at(&table, 7, 1);
    GElf_Shdr text;

    if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || (word_size != 4 && word_size != 8))
        return NULL;
    table.instruction_size = (uint8_t)number_at(&table, 6, 1);
    table.flags_at = magic == MAGIC_1_18 ? FLAGS_AT : FLAGS_AT + 4;
    for (size_t i = 0; i < HEADER_WORDS; i++)
        table.header[i] = number_at(&table, FIRST_WORD + i * word_size, word_size);
    if (table.header[COUNT] > table.size / INDEX_ENTRY_SIZE)
        return NULL;
    /* Where the start is left out, it is the section's only if Go's code fills that. */
    if (!table.header[TEXT] && gelf_getshdr(debug_file_section(elf, ".text"), &text) &&
        text.sh_size -
                field_at(&table, table.header[FUNCTIONS] + table.header[COUNT] * INDEX_ENTRY_SIZE) <
            16)
        table.header[TEXT] = text.sh_addr;
    return table.header[TEXT] ? memcpy(memory_zeroed(1, sizeof table), &table, sizeof table) : NULL;
}

static struct function function_at(const struct go_table *table, uint64_t index)
{
    uint64_t entry = table->header[FUNCTIONS] + index * 2 * sizeof(uint32_t);

    return (struct function){table->header[TEXT] + field_at(table, entry),
                             table->header[FUNCTIONS] + field_at(table, entry + sizeof(uint32_t))};
}

static bool find_function(const struct go_table *table, uint64_t address, struct function *found)
{
    uint64_t above = 0;

    for (uint64_t end = table->header[COUNT]; above < end;) {
        uint64_t middle = above + (end - above) / 2;

        if (function_at(table, middle).start <= address)
            above = middle + 1;
        else
            end = middle;
    }
    *found = function_at(table, above - 1);
    return above != 0;
}

static uint32_t take_number(const struct go_table *table, uint64_t *offset)
{
    uint32_t number = 0;
    uint32_t byte = 0x80;

    for (unsigned shift = 0; byte & 0x80 && shift < 32; shift += 7) {
        byte = (uint32_t)number_at(table, (*offset)++, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

struct run {
    uint32_t value;
    uint64_t end;
};

/* A function's values are pairs: a change of the value, and the length of code that has it. Gives
 * the run that has the address, or else the last. */
static struct run find_run(const struct go_table *table, struct function function, unsigned field,
                           uint64_t address)
{
    uint64_t offset = table->header[VALUES] + field_at(table, function.record + field);
    struct run run = {UINT32_MAX, function.start};

    for (bool first = true; run.end <= address && offset != table->header[VALUES]; first = false) {
        uint32_t change = take_number(table, &offset);

        if (change == 0 && !first)
            break;
        run.value += change & 1 ? ~(change >> 1) : change >> 1;
        run.end += (uint64_t)take_number(table, &offset) * table->instruction_size;
    }
    return run;
}

void go_table_add_symbols(const struct go_table *table, struct symbols *symbols)
{
    for (uint64_t i = 0; i < table->header[COUNT]; i++) {
        struct function function = function_at(table, i);
        uint64_t limit = function_at(table, i + 1).start;
        struct symbol symbol = {
            .address = function.start,
            .size = find_run(table, function, SIZES_AT, limit - 1).end - function.start,
            .name =
                text_at(table, table->header[NAMES] + field_at(table, function.record + NAME_AT)),
            .is_function = true,
            .binding = STB_GLOBAL,
        };

        if (symbol.name && *symbol.name && symbol.size)
            symbols_add(symbols, &symbol);
    }
}

struct frame_rules *go_table_read_rules(const struct go_table *table, uint64_t address)
{
    struct function function;

    if (!find_function(table, address, &function))
        return NULL;
    struct run size = find_run(table, function, SIZES_AT, address);

    if (size.end <= address)
        return NULL;
    if (number_at(table, function.record + table->flags_at, 1) & (IS_OUTERMOST | SWITCHES_STACKS))
        return rules_of_outermost();
    return rules_of_frame_size(size.value);
}

bool go_table_find_line(const struct go_table *table, uint64_t address, struct source_line *line)
{
    struct function function;

    if (!find_function(table, address, &function))
        return false;
    struct run file = find_run(table, function, FILES_AT, address);
    uint64_t index = field_at(table, function.record + UNIT_AT) + file.value;

    if (file.end <= address)
        return false;
    *line = (struct source_line){
        .file =
            text_at(table, table->header[FILES] +
                               field_at(table, table->header[UNITS] + index * sizeof(uint32_t))),
        .number = find_run(table, function, LINES_AT, address).value,
    };
    return true;
}
