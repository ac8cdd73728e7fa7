#include "scenario/build/builder.h"

enum {
    NICE_LEAST = -20,
    NICE_MOST = 19
};

bool build_process(Builder *builder, const cJSON *node, int index)
{
    const Reader *reader = builder->reader;
    ProcessSpec *process = &builder->scenario->processes[index];
    *process = (ProcessSpec){.name = g_strdup(node->string), .copies = 1, .counter = COUNTER_FULL};
    const cJSON *counter = reader_member(node, "counter");
    return shape_check(reader, node, &process_shape) &&
           builder_find_host(builder, reader_member(node, "host"), &process->host) &&
           build_membership(builder, reader_member(node, "group"), process) &&
           reader_flag(reader, reader_member(node, "background"), &process->background) &&
           reader_int(reader, reader_member(node, "copies"), 1, LIMIT_COPIES, &process->copies) &&
           reader_int(reader, reader_member(node, "nice"), NICE_LEAST, NICE_MOST, &process->nice) &&
           (reader_is_word(counter, "full") ||
            reader_integer(reader, counter, (Range){UNIT_NONE, 0, LIMIT_COUNTER},
                           &process->counter)) &&
           reader_integer(reader, reader_member(node, "sleep_avg"), RANGE_TIME,
                          &process->sleep_avg);
}
