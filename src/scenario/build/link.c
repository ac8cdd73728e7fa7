#include <stdlib.h>

#include "scenario/build/builder.h"

enum {
    DEFAULT_MTU = 1500,
    DEFAULT_QUEUE = 1000
};

int builder_find_link(const Builder *builder, int count, int host, int other_host)
{
    for (int i = 0; i < count; i++) {
        const int *ends = builder->scenario->links[i].hosts;
        if ((ends[0] == host && ends[1] == other_host) ||
            (ends[1] == host && ends[0] == other_host))
            return i;
    }
    return NO_LINK;
}

static bool build_between(const Builder *builder, const cJSON *node, int index)
{
    const Reader *reader = builder->reader;
    int *hosts = builder->scenario->links[index].hosts;
    if (!cJSON_IsArray(node) || cJSON_GetArraySize(node) != 2)
        return reader_fail(reader, node, "expected a list of two hosts");
    if (!reader_reference(reader, node->child, builder->hosts, "host", &hosts[0]) ||
        !reader_reference(reader, node->child->next, builder->hosts, "host", &hosts[1]))
        return false;
    if (hosts[0] == hosts[1])
        return reader_fail(reader, node,
                           "expected two different hosts; a host reaches itself by its loopback");
    int earlier = builder_find_link(builder, index, hosts[0], hosts[1]);
    return earlier == NO_LINK ||
           reader_fail(reader, node, "the link \"%s\" already joins these hosts",
                       builder->scenario->links[earlier].name);
}

static int compare_positions(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static bool build_positions(const Reader *reader, const cJSON *list, LinkSpec *link, int side)
{
    if (!reader_list(reader, list))
        return false;
    int64_t *positions = link->drops[side] = g_new0(int64_t, cJSON_GetArraySize(list));
    int count = 0;
    FOR_EACH_CHILD (item, list) {
        if (!reader_integer(reader, item, (Range){UNIT_NONE, 1, LIMIT_INTEGER},
                            &positions[count++]))
            return false;
    }
    if (count > 1)
        qsort(positions, count, sizeof *positions, compare_positions);
    for (int i = 1; i < count; i++) {
        if (positions[i] == positions[i - 1])
            return reader_fail(reader, list, "position %" G_GINT64_FORMAT " is given twice",
                               positions[i]);
    }
    link->drop_count[side] = count;
    return true;
}

static bool build_drops(const Builder *builder, const cJSON *node, LinkSpec *link)
{
    const HostSpec *hosts = builder->scenario->hosts;
    const char *const senders[] = {hosts[link->hosts[0]].name, hosts[link->hosts[1]].name, NULL};
    return reader_object(builder->reader, node, senders) &&
           build_positions(builder->reader, reader_member(node, senders[0]), link, 0) &&
           build_positions(builder->reader, reader_member(node, senders[1]), link, 1);
}

static bool build_loss(const Reader *reader, const cJSON *node, double *loss)
{
    return reader_real(reader, node, -G_MAXDOUBLE, G_MAXDOUBLE, loss) &&
           ((*loss >= 0 && *loss <= 1) ||
            reader_fail_expected(reader, node, "a share from 0 to 1, such as 0.02 or \"2%\""));
}

bool build_link(Builder *builder, const cJSON *node, int index)
{
    const Reader *reader = builder->reader;
    LinkSpec *link = &builder->scenario->links[index];
    *link = (LinkSpec){.name = g_strdup(node->string), .mtu = DEFAULT_MTU, .queue = DEFAULT_QUEUE};
    if (!shape_check(reader, node, &link_shape) ||
        !build_between(builder, reader_member(node, "between"), index))
        return false;
    const struct {
        const char *key;
        Range range;
        int64_t *value;
    } numbers[] = {
        {"rate", {UNIT_RATE, 1, LIMIT_RATE}, &link->bits_per_s},
        {"delay", {UNIT_TIME, 0, LIMIT_LINK_DELAY}, &link->delay},
        {"jitter", {UNIT_TIME, 0, LIMIT_LINK_DELAY}, &link->jitter},
        {"mtu", {UNIT_SIZE, LIMIT_LEAST_MTU, LIMIT_MTU}, &link->mtu},
        {"queue", {UNIT_NONE, 1, LIMIT_QUEUE}, &link->queue},
        {"switches", {UNIT_NONE, 0, LIMIT_SWITCHES}, &link->switches},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (!reader_integer(reader, reader_member(node, numbers[i].key), numbers[i].range,
                            numbers[i].value))
            return false;
    }
    return build_loss(reader, reader_member(node, "loss"), &link->loss) &&
           build_drops(builder, reader_member(node, "drop"), link);
}
