/* Tests of the simulation, written as scripts: a set-up, and the timeline that must follow.
 *
 *     [nagle_holds_the_second_write]
 *     kernel: textbook ack.delay=50ms
 *     link: delay=1ms
 *     client: write 8; write 100
 *     2 C 8 P nothing-in-flight
 *     53 S 0 . delayed-ack-timer ack=9
 *     54 C 100 P nothing-in-flight
 *     ...
 *     expect: stalls.main_cause=nagle-delayed-ack stalls.longest_ms=49..51
 *
 * Work costs next to nothing, so that times come from the rules alone. A run lasts 1 s. The
 * process "client" runs on the host "near", and "server" there too unless a link leads to "far".
 *
 * Set-up lines:
 *     use: NAME             the set-up of an earlier case in the file
 *     kernel: near: far:    a model's name, and overrides, for both hosts or one
 *     host: costs: card: link: client-socket: server-socket:    settings of that part
 *     set:                  settings as --set takes them; the connection is "c"
 *     client: server: process NAME:    a program; the server's default is "read all"
 *     watch:                what the timeline holds: packets (the default), client, server (the
 *                           packets of one), handshake, arrivals, drops, holds, returns,
 *                           runs, blocks, throttles, marks, stalls
 *     inject: 5 S 100 P seq=1 ack=1    at 5 ms the client gets this segment, as if from the server,
 *                           which hears nothing after the handshake; also win=, sack=1-9,20-30
 *                           and echo=, the ms whose timestamp it returns
 *     within:               how many ms a time may be off, where work is given a cost
 *
 * A program is steps with ";" between: "read 100 chunk=10 waitall", "set cork=true", "close",
 * "3( ... )", "forever( ... )", or JSON without spaces. It then sleeps, unless it ends in "exit".
 *
 * A timeline's line is a time in ms and the words of an event. For a packet those are the sender,
 * the length, the flags and the reason. Words with "=" are checked only where given, "x3" stands
 * for three such lines, and "..." for any events before the next line's.
 *
 * "expect:" gives values or ranges for paths of the summary, and for the last recorded state of a
 * socket, such as client.send_charge. A case that expects nothing fails, unless another uses it. */
#pragma once

#include "sim/record/summary.h"
#include "support/test.h"

/* Adds a case /FILE/NAME for each in the files tests/FOLDER/FILE.script. */
void add_script_cases(const char *folder);

/* Runs set-up lines, with newlines between them. */
Summary *script_summary(const char *setup);

/* script_setup.c. Fails the test if the lines make no scenario. Free with scenario_free. */
Scenario *script_scenario(const GPtrArray *setup);

/* The words of `text`. Free with g_strfreev. */
char **script_words(const char *text);
