#include "sim/program/sequence.h"

#include <glib.h>

#include "sim/program/amount.h"

static int64_t count_rows(const SequenceSpec *spec)
{
    int64_t rows = 0;
    for (int p = 0; p < spec->part_count; p++) {
        for (int g = 0; g < spec->parts[p].group_count; g++) {
            const RowGroup *group = &spec->parts[p].groups[g];
            for (int c = 0; c < group->class_count; c++)
                rows += group->classes[c].count;
        }
    }
    return rows;
}

static void shuffle_from(Sequence *sequence, int64_t first, RandomStream *random)
{
    for (int64_t row = sequence->rows - 1; row > first; row--) {
        int64_t *a = &sequence->values[row * sequence->columns];
        int64_t *b = &sequence->values[random_between(random, first, row) * sequence->columns];
        for (int column = 0; column < sequence->columns; column++) {
            int64_t value = a[column];
            a[column] = b[column];
            b[column] = value;
        }
    }
}

static void deal_group(Sequence *sequence, const RowGroup *group, int64_t round, int64_t rounds,
                       RandomStream *random)
{
    int64_t first = sequence->rows;
    for (int c = 0; c < group->class_count; c++) {
        const RowClass *class = &group->classes[c];
        int64_t share = class->count * (round + 1) / rounds - class->count * round / rounds;
        for (; share > 0; share--, sequence->rows++) {
            for (int column = 0; column < sequence->columns; column++)
                sequence->values[sequence->rows * sequence->columns + column] =
                    amount_draw(&class->values[column], random);
        }
    }
    shuffle_from(sequence, first, random);
}

static Sequence deal(const SequenceSpec *spec, uint64_t seed)
{
    RandomStream random = random_stream(seed, "sequence", spec->name, 0);
    Sequence sequence = {g_new(int64_t, count_rows(spec) * spec->column_count), 0,
                         spec->column_count};
    for (int p = 0; p < spec->part_count; p++) {
        const SequencePart *part = &spec->parts[p];
        for (int64_t round = 0; round < part->rounds; round++) {
            for (int g = 0; g < part->group_count; g++)
                deal_group(&sequence, &part->groups[g], round, part->rounds, &random);
        }
    }
    random_stream_clear(&random);
    return sequence;
}

Sequence *sequences_deal(const Scenario *scenario)
{
    Sequence *sequences = g_new(Sequence, scenario->sequence_count);
    for (int i = 0; i < scenario->sequence_count; i++)
        sequences[i] = deal(&scenario->sequences[i], scenario->seed);
    return sequences;
}

void sequences_free(Sequence *sequences, int count)
{
    for (int i = 0; i < count; i++)
        g_free(sequences[i].values);
    g_free(sequences);
}
