/* Listeners, event loops and paced steps that cannot work. */
#include "fixture.h"

#define SERVER "processes.daemon.program="
#define SERVE(steps) "{'serve': 'rpc', 'do': [" steps "]}"

static const Refusal refusals[] = {
    {"serve_on_a_client", {PROGRAM "[" SERVE("{'read': 1}") "]"}, "program.0.serve: "},
    {"serve_within_serve", {SERVER "[" SERVE(SERVE("{'read': 1}")) "]"}, "program.0.do.0"},
    {"serve_within_spawn",
     {SERVER "[{'spawn': 2, 'do': [" SERVE("{'read': 1}") "]}]"},
     "program.0.do.0"},
    {"accept_in_a_task", {SERVER "[" SERVE("{'accept': true}") "]"}, "program.0.do.0"},
    {"many_clients_and_no_accept", {"processes.app.copies=3"}, "\"serve\" or \"accept\""},
    {"endless_spawn_without_a_pace",
     {PROGRAM "[{'spawn': 'forever', 'do': [{'write': 1}]}]", "duration=1s"},
     "every"},
    {"negative_backlog", {"connections.rpc.server.listener.backlog=-1"}, "listener.backlog: "},
    {"pool_without_tasks", {"connections.rpc.client.pool=2"}, "client.pool: "},
};

TEST_CASES(server_refusals)
{
    add_refusals("servers", refusals, G_N_ELEMENTS(refusals));
}
