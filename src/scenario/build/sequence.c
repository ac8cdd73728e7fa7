#include "scenario/build/amount.h"
#include "scenario/build/builder.h"

typedef struct Table {
    const Reader *reader;
    SequenceSpec *sequence;
    ColumnSummary *summary;
    int64_t rows;
} Table;

static bool check_filled_list(const Reader *reader, const cJSON *node, const char *item)
{
    return reader_list(reader, node) &&
           (node->child || reader_fail(reader, node, "expected at least one %s", item));
}

static bool build_columns(const Table *table, const cJSON *list)
{
    const Reader *reader = table->reader;
    SequenceSpec *sequence = table->sequence;
    if (!check_filled_list(reader, list, "column"))
        return false;
    if (cJSON_GetArraySize(list) > LIMIT_COLUMNS)
        return reader_fail(reader, list, "more columns than the limit of %d", LIMIT_COLUMNS);
    sequence->columns = g_new0(char *, cJSON_GetArraySize(list) + 1);
    FOR_EACH_CHILD (item, list) {
        const char *name = NULL;
        if (!reader_text(reader, item, &name) || !reader_check_name(reader, item, name, ""))
            return false;
        if (g_strv_contains((const char *const *)sequence->columns, name))
            return reader_fail(reader, item, "the column \"%s\" is given twice", name);
        table->summary[sequence->column_count].least_fixed = INT64_MAX;
        sequence->columns[sequence->column_count++] = g_strdup(name);
    }
    return true;
}

static bool build_cell(const Table *table, const cJSON *node, int column, Amount *amount)
{
    ColumnSummary *summary = &table->summary[column];
    bool is_time = amount_is_time(table->reader, node);
    const Range range = is_time ? RANGE_TIME : (Range){UNIT_SIZE, 0, LIMIT_TRANSFER};
    if (!amount_read(table->reader, node, range, amount))
        return false;
    int64_t most = amount_most(amount);
    summary->has_times |= is_time;
    summary->has_numbers |= !is_time && most > 0;
    summary->most = MAX(summary->most, most);
    if (amount->kind == AMOUNT_FIXED) {
        summary->least_fixed = MIN(summary->least_fixed, amount->value);
        summary->most_fixed = MAX(summary->most_fixed, amount->value);
    }
    return !(summary->has_times && summary->has_numbers) ||
           reader_fail(table->reader, node, "the column \"%s\" mixes times with plain numbers",
                       table->sequence->columns[column]);
}

/* A class is a row with its count in front. */
static bool build_class(Table *table, const cJSON *list, bool has_count, RowClass *class)
{
    const Reader *reader = table->reader;
    int columns = table->sequence->column_count;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != columns + has_count)
        return reader_fail(reader, list, "expected a list of %d: %sa value for each column",
                           columns + has_count, has_count ? "a count, then " : "");
    class->count = 1;
    if (has_count && !reader_integer(reader, list->child,
                                     (Range){UNIT_NONE, 0, LIMIT_SEQUENCE_ROWS}, &class->count))
        return false;
    table->rows += class->count;
    if (table->rows > LIMIT_SEQUENCE_ROWS)
        return reader_fail(reader, list, "more rows than the limit of %d", LIMIT_SEQUENCE_ROWS);
    class->values = g_new0(Amount, columns);
    const cJSON *cell = has_count ? list->child->next : list->child;
    for (int column = 0; column < columns; column++, cell = cell->next) {
        if (!build_cell(table, cell, column, &class->values[column]))
            return false;
    }
    return true;
}

static bool build_group(Table *table, const cJSON *list, RowGroup *group)
{
    if (!check_filled_list(table->reader, list, "class"))
        return false;
    group->classes = g_new0(RowClass, cJSON_GetArraySize(list));
    FOR_EACH_CHILD (item, list) {
        if (!build_class(table, item, true, &group->classes[group->class_count++]))
            return false;
    }
    return true;
}

static bool build_part(Table *table, const cJSON *node, SequencePart *part)
{
    const Reader *reader = table->reader;
    const cJSON *groups = reader_member(node, "groups");
    part->rounds = 1;
    if (!shape_check(reader, node, &part_shape) ||
        !reader_integer(reader, reader_member(node, "rounds"),
                        (Range){UNIT_NONE, 1, LIMIT_SEQUENCE_ROWS}, &part->rounds) ||
        !check_filled_list(reader, groups, "group"))
        return false;
    part->groups = g_new0(RowGroup, cJSON_GetArraySize(groups));
    FOR_EACH_CHILD (group, groups) {
        if (!build_group(table, group, &part->groups[part->group_count++]))
            return false;
    }
    return true;
}

static bool build_parts(Table *table, const cJSON *list)
{
    SequenceSpec *sequence = table->sequence;
    if (!check_filled_list(table->reader, list, "part"))
        return false;
    sequence->parts = g_new0(SequencePart, cJSON_GetArraySize(list));
    FOR_EACH_CHILD (item, list) {
        if (!build_part(table, item, &sequence->parts[sequence->part_count++]))
            return false;
    }
    return table->rows > 0 || reader_fail(table->reader, list, "expected at least one row");
}

/* Each row is a group of its own, so that nothing is shuffled. */
static bool build_rows(Table *table, const cJSON *list)
{
    if (!check_filled_list(table->reader, list, "row"))
        return false;
    SequencePart *part = table->sequence->parts = g_new0(SequencePart, 1);
    table->sequence->part_count = 1;
    part->rounds = 1;
    part->groups = g_new0(RowGroup, cJSON_GetArraySize(list));
    FOR_EACH_CHILD (row, list) {
        RowGroup *group = &part->groups[part->group_count++];
        *group = (RowGroup){g_new0(RowClass, 1), 1};
        if (!build_class(table, row, false, group->classes))
            return false;
    }
    return true;
}

bool build_sequence(Builder *builder, const cJSON *node, int index)
{
    Table table = {.reader = builder->reader,
                   .sequence = &builder->scenario->sequences[index],
                   .summary = builder->sequence_summaries[index].columns};
    table.sequence->name = g_strdup(node->string);
    if (!shape_check(table.reader, node, &sequence_shape) ||
        !build_columns(&table, reader_member(node, "columns")))
        return false;
    const cJSON *rows = reader_member(node, "rows");
    const cJSON *parts = reader_member(node, "parts");
    if (!rows == !parts)
        return reader_fail(table.reader, node, "expected either \"rows\" or \"parts\"");
    return rows ? build_rows(&table, rows) : build_parts(&table, parts);
}
