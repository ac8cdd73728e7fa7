#include "explain/trial/suspects.h"

#include <math.h>

#include "model/fields.h"

enum {
    ENDLESS_QUEUE = 10000000
};

static const struct {
    const char *name;
    const char *change;
} suspects[SUSPECT_COUNT] = {
    [SUSPECT_STALLS] = {"stalls", "no stalls"},
    [SUSPECT_LOSS] = {"loss", "no packet lost or dropped"},
    [SUSPECT_REORDERING] = {"reordering", "no packet out of order"},
    [SUSPECT_QUOTA] = {"quota", "no CPU quota"},
    [SUSPECT_COMPETITORS] = {"competitors", "no other processes or flows"},
    [SUSPECT_ROUND_TRIP] = {"round-trip", "half the round trip"},
    [SUSPECT_LINK_RATE] = {"link-rate", "links twice as fast"},
    [SUSPECT_CPU] = {"cpu", "half the kernel's CPU cost"},
    [SUSPECT_WORK] = {"work", "half the application's work"},
    [SUSPECT_PAUSES] = {"pauses", "half the pauses between work"},
};

const char *suspect_name(Suspect suspect)
{
    return suspects[suspect].name;
}

const char *suspect_change(Suspect suspect)
{
    return suspects[suspect].change;
}

double suspect_share(Suspect suspect, double gain)
{
    double share = (suspect >= SUSPECT_ROUND_TRIP ? 2 : 1) * (1 - 1 / gain);
    return isnan(share) ? 0 : CLAMP(share, 0, 1);
}

static void *own_copy(const Variation *variation, const void *shared, size_t size)
{
    void *copy = g_memdup2(shared, size);
    g_ptr_array_add(variation->copies, copy);
    return copy;
}

#define OWN(variation, list, count) ((list) = own_copy(variation, list, sizeof(*(list)) * (count)))

/* Returns whether there was anything to halve. */
static bool halve(int64_t *value)
{
    bool was_there = *value > 1;
    *value -= *value / 2;
    return was_there;
}

static bool remove_loss(Scenario *scenario, const Summary *summary)
{
    bool found = false;
    for (int i = 0; i < scenario->link_count; i++) {
        LinkSpec *link = &scenario->links[i];
        const WireSummary *from = summary->links[i].from;
        bool overflows = from[0].queue_drops + from[1].queue_drops > 0;
        found |= overflows || link->loss > 0 || link->drop_count[0] + link->drop_count[1] > 0;
        link->loss = 0;
        link->drop_count[0] = link->drop_count[1] = 0;
        if (overflows) {
            link->queue = ENDLESS_QUEUE;
            link->discipline = DISCIPLINE_FIFO;
        }
    }
    return found;
}

static bool remove_reordering(Scenario *scenario)
{
    bool found = false;
    for (int i = 0; i < scenario->link_count; i++) {
        found |= scenario->links[i].reorder > 0;
        scenario->links[i].reorder = 0;
    }
    return found;
}

static bool remove_quotas(Variation *variation)
{
    bool found = false;
    for (int i = 0; i < variation->scenario.host_count; i++) {
        HostSpec *host = &variation->scenario.hosts[i];
        OWN(variation, host->groups, host->group_count);
        for (int j = 0; j < host->group_count; j++) {
            GroupSpec *group = &host->groups[j];
            found |= group->quota > 0;
            group->quota = 0;
        }
    }
    return found;
}

/* Each sleeps for as long as it ran, so that the run lasts as long as it did. */
static bool silence_competitors(Variation *variation, const Summary *summary, const Goal *goal)
{
    bool found = false;
    for (int i = 0; i < variation->scenario.process_count; i++) {
        if (goal->has_process[i])
            continue;
        const Step sleep = {.kind = STEP_SLEEP,
                            .amount.value = MIN(summary->processes[i].finished, summary->end)};
        variation->scenario.processes[i].program =
            (Program){.steps = own_copy(variation, &sleep, sizeof(sleep)), .step_count = 1};
        found = true;
    }
    return found;
}

/* A card's own delays are part of the round trip. */
static bool halve_round_trips(Scenario *scenario)
{
    bool found = false;
    for (int index = 0; index < scenario->link_count; index++) {
        LinkSpec *link = &scenario->links[index];
        found |= halve(&link->delay);
        found |= halve(&link->jitter);
    }
    for (int i = 0; scenario->link_count > 0 && i < scenario->host_count; i++) {
        CardModel *card = &scenario->hosts[i].card;
        SimTime *delays[] = {&card->interrupts.min_gap, &card->interrupts.latency,
                             &card->interrupts.jitter, &card->interrupts.completion_delay,
                             &card->frames.send_latency};
        for (size_t j = 0; j < G_N_ELEMENTS(delays); j++)
            found |= halve(delays[j]);
    }
    return found;
}

static bool double_link_rates(Scenario *scenario)
{
    for (int i = 0; i < scenario->link_count; i++)
        scenario->links[i].bits_per_s *= 2;
    return scenario->link_count > 0;
}

static bool halve_costs(Scenario *scenario)
{
    for (int i = 0; i < scenario->host_count; i++) {
        MachineModel *machine = &scenario->hosts[i].machine;
        for (size_t j = 0; j < machine_fields.count; j++) {
            const Field *cost = &machine_fields.fields[j];
            field_set(cost, machine, (field_get(cost, machine) + 1) / 2);
        }
    }
    return true;
}

static bool halve_amount(const Variation *variation, Amount *amount)
{
    bool found = amount->kind != AMOUNT_FIXED || amount->value > 1;
    halve(&amount->value);
    halve(&amount->min);
    halve(&amount->max);
    if (amount->kind == AMOUNT_NORMAL)
        amount->shape /= 2;
    OWN(variation, amount->choices, amount->choice_count);
    for (int i = 0; i < amount->choice_count; i++)
        halve(&amount->choices[i].value);
    return found;
}

static void halve_column(const Variation *variation, SequenceSpec *sequence, int column)
{
    OWN(variation, sequence->parts, sequence->part_count);
    for (SequencePart *part = sequence->parts; part < sequence->parts + sequence->part_count;
         part++) {
        OWN(variation, part->groups, part->group_count);
        for (RowGroup *group = part->groups; group < part->groups + part->group_count; group++) {
            OWN(variation, group->classes, group->class_count);
            for (int i = 0; i < group->class_count; i++) {
                OWN(variation, group->classes[i].values, sequence->column_count);
                halve_amount(variation, &group->classes[i].values[column]);
            }
        }
    }
}

typedef struct Halving {
    Variation *variation;
    uint32_t *columns_done; /* by sequence, a bit for each column */
    const Step **loops;     /* that enclose the step at hand, the outermost first */
} Halving;

static bool halve_time(const Halving *halving, Amount *time)
{
    if (time->kind == AMOUNT_COLUMN) {
        int sequence = halving->loops[time->loop]->sequence;
        if (!(halving->columns_done[sequence] >> time->column & 1))
            halve_column(halving->variation, &halving->variation->scenario.sequences[sequence],
                         time->column);
        halving->columns_done[sequence] |= 1U << time->column;
    }
    return halve_amount(halving->variation, time);
}

static bool halve_steps(Halving *halving, Program *program, bool computing, bool sleeping)
{
    OWN(halving->variation, program->steps, program->step_count);
    g_autofree const Step **loops = g_new0(const Step *, program->loop_depth + 1);
    halving->loops = loops;
    bool found = false;
    int depth = 0;
    for (int i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        if (step->kind == STEP_REPEAT || step->kind == STEP_FOREVER || step->kind == STEP_EACH)
            loops[depth++] = step;
        else if (step->kind == STEP_LOOP_END)
            depth--;
        if ((step->kind == STEP_COMPUTE && computing) || (step->kind == STEP_SLEEP && sleeping))
            found |= halve_time(halving, &step->amount);
        else if (step->paced && step->kind != STEP_LOOP_END && sleeping)
            found |= halve_time(halving, &step->every);
    }
    halving->loops = NULL;
    return found;
}

/* A pacer's sleeps are pauses. Any other process's are work, such as a wait for a disk. */
static bool halve_programs(Variation *variation, const Goal *goal, bool pauses)
{
    Scenario *scenario = &variation->scenario;
    g_autofree uint32_t *columns_done = g_new0(uint32_t, scenario->sequence_count);
    Halving halving = {variation, columns_done, NULL};
    OWN(variation, scenario->sequences, scenario->sequence_count);
    bool found = false;
    for (int i = 0; i < scenario->process_count; i++) {
        if (goal->has_process[i])
            found |= halve_steps(&halving, &scenario->processes[i].program, !pauses,
                                 pauses == goal->paces[i]);
    }
    return found;
}

static bool vary(Variation *variation, const Summary *summary, const Goal *goal, Suspect suspect)
{
    switch (suspect) {
    case SUSPECT_LOSS:
        return remove_loss(&variation->scenario, summary);
    case SUSPECT_REORDERING:
        return remove_reordering(&variation->scenario);
    case SUSPECT_QUOTA:
        return remove_quotas(variation);
    case SUSPECT_COMPETITORS:
        return silence_competitors(variation, summary, goal);
    case SUSPECT_ROUND_TRIP:
        return halve_round_trips(&variation->scenario);
    case SUSPECT_LINK_RATE:
        return double_link_rates(&variation->scenario);
    case SUSPECT_CPU:
        return halve_costs(&variation->scenario);
    case SUSPECT_WORK:
    case SUSPECT_PAUSES:
        return halve_programs(variation, goal, suspect == SUSPECT_PAUSES);
    default:
        return false;
    }
}

Variation *variation_without(const Scenario *scenario, const Summary *summary, const Goal *goal,
                             Suspect suspect)
{
    g_autoptr(Variation) variation = g_new(Variation, 1);
    *variation = (Variation){*scenario, g_ptr_array_new_with_free_func(g_free)};
    OWN(variation, variation->scenario.hosts, scenario->host_count);
    OWN(variation, variation->scenario.links, scenario->link_count);
    OWN(variation, variation->scenario.processes, scenario->process_count);
    return vary(variation, summary, goal, suspect) ? g_steal_pointer(&variation) : NULL;
}

void variation_free(Variation *variation)
{
    g_ptr_array_unref(variation->copies);
    g_free(variation);
}
