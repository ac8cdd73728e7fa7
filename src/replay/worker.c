#include "replay/worker.h"

Worker worker_start(const Scenario *scenario, const Conversation *conversation, Side side)
{
    int connection = conversation->connection;
    Worker worker = {.end = {.process = conversation->processes[side],
                             .connection = connection,
                             .copy = conversation->copy,
                             .side = side},
                     .task = NO_TASK,
                     .running = NO_TASK,
                     .scenario = scenario};
    if (connection == NOWHERE)
        return worker;
    const ConnectionSpec *spec = &scenario->connections[connection];
    const ProcessSpec *process = &scenario->processes[worker.end.process];
    bool is_shared = spec->shared_listener || spec->one_port ||
                     scenario_connection_copies(scenario, connection) > process->copies;
    worker.end.process_copy = scenario_copy_at(scenario, connection, conversation->copy, side);
    worker.has_others = process->program.has_event_loop || (side == SIDE_SERVER && is_shared);
    worker.is_away = worker.has_others;
    return worker;
}

static bool is_accept(const Record *record)
{
    return record->kind == RECORD_CALL && record->call.kind == CALL_ACCEPT;
}

static bool is_at_end(const Worker *worker, const Record *record)
{
    const Place *place = &record->place;
    return place->connection != NOWHERE && place->connection == worker->end.connection &&
           place->copy == worker->end.copy && !is_accept(record);
}

static bool is_for_another_client(const Worker *worker, const Record *record)
{
    const Scenario *scenario = worker->scenario;
    return record->kind == RECORD_CALL && record->place.connection != NOWHERE &&
           scenario_port_owner(scenario, record->place.connection) ==
               scenario_port_owner(scenario, worker->end.connection);
}

static bool take_task_record(Worker *worker, const Record *record)
{
    const TaskRecord *task = &record->task;
    if (is_at_end(worker, record))
        worker->task = task->id;
    if (task->state == PROCESS_RUNNING)
        worker->running = task->id;
    else if (task->id == worker->running)
        worker->running = NO_TASK;
    if (task->id != worker->task)
        return false;
    worker->is_away = task->state == PROCESS_ENDED;
    if (worker->is_away)
        worker->task = NO_TASK;
    return true;
}

bool worker_take(Worker *worker, const Record *record)
{
    if (record->place.process != worker->end.process)
        return false;
    bool uses_end = worker->has_others && is_at_end(worker, record);
    if (uses_end && record->place.process_copy != worker->end.process_copy) {
        worker->end.process_copy = record->place.process_copy;
        worker->task = worker->running = NO_TASK;
    }
    if (record->place.process_copy != worker->end.process_copy)
        return false;
    if (!worker->has_others && record->kind != RECORD_TASK)
        return true;
    if (record->kind == RECORD_TASK)
        return take_task_record(worker, record);
    if (uses_end) {
        worker->task = worker->running;
        worker->is_away = false;
    } else if (worker->task == NO_TASK && is_for_another_client(worker, record)) {
        worker->is_away = true;
    }
    if (record->kind == RECORD_PROCESS)
        return !worker->is_away || record->process == PROCESS_ENDED;
    return !worker->is_away && worker->task == worker->running;
}
