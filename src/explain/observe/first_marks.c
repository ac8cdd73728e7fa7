#include "explain/observe/first_marks.h"

#include <glib.h>

static void observe(Observer *observer, const Record *record)
{
    FirstMarks *marks = (FirstMarks *)observer;
    SimTime *began = &marks->first_calls[record->place.process];
    if (record->kind == RECORD_CALL) {
        *began = MIN(*began, record->time);
    } else if (record->mark.mark == marks->mark && marks->count == 0) {
        marks->marker = record->place;
        marks->lengths[marks->count++] = record->time - (*began == TIME_NEVER ? 0 : *began);
    } else if (record->mark.mark == marks->mark && marks->count < FIRST_MARKS &&
               record->place.process == marks->marker.process &&
               record->place.copy == marks->marker.copy) {
        marks->lengths[marks->count++] = record->mark.interval;
    }
}

void first_marks_init(FirstMarks *marks, const Scenario *scenario, int mark)
{
    *marks = (FirstMarks){.observer = {RECORD_BIT(RECORD_CALL) | RECORD_BIT(RECORD_MARK), observe},
                          .mark = mark,
                          .first_calls = g_new(SimTime, scenario->process_count)};
    for (int i = 0; i < scenario->process_count; i++)
        marks->first_calls[i] = TIME_NEVER;
}

void first_marks_clear(FirstMarks *marks)
{
    g_clear_pointer(&marks->first_calls, g_free);
}

int first_marks_under(const FirstMarks *marks, SimTime limit)
{
    int count = 0;
    while (count < marks->count && marks->lengths[count] < limit)
        count++;
    return count;
}
