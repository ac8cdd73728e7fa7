/* Every limit on input. They lie far above real use, and keep a typo from filling the memory or
 * overflowing the simulation's integers. docs/scenarios.md lists them. */
#pragma once

#include "base/sim_time.h"

#define LIMIT_FILE_BYTES (INT64_C(16) << 20)
#define LIMIT_VALUES 2000000 /* in one document, with its parameters filled in */
#define LIMIT_NESTING 100    /* of JSON, of brackets, of parameters, of models that extend others */
#define LIMIT_NAME_LENGTH 100
#define LIMIT_MEMBERS 10000 /* of each: hosts, links, connections, processes, parameters, ... */

#define LIMIT_INTEGER (INT64_C(1) << 53) /* a JSON number is exact up to here */
#define LIMIT_TIME (TIME_S * 86400 * 1000)
#define LIMIT_TRANSFER (INT64_C(1) << 50)
#define LIMIT_SOCKET_OPTION INT64_C(2147483647) /* setsockopt takes an int */
#define LIMIT_DATAGRAM 65507

#define LIMIT_CPUS 256
#define LIMIT_TUNABLES 1000      /* sysctls that one kernel model maps */
#define LIMIT_COPIES 1000000     /* over all processes, and over all connections */
#define LIMIT_BACKLOG 2147483647 /* listen takes an int */
#define LIMIT_SYSCTL_FILES 100   /* of one host */
#define LIMIT_COUNTER 1000000
#define LIMIT_SEQUENCE_ROWS 10000000
#define LIMIT_COLUMNS 32
#define LIMIT_BURSTS 100
#define LIMIT_FIGURES 1000
#define LIMIT_OVER_VALUES 1000 /* runs behind one reported figure */

#define LIMIT_RATE INT64_C(10000000000000)
#define LIMIT_LINK_DELAY (3600 * TIME_S)
#define LIMIT_QUEUE 10000000
#define LIMIT_SWITCHES 100
#define LIMIT_HOPS 64 /* the usual time to live of an IP packet */
#define LIMIT_LEAST_MTU 128
#define LIMIT_MTU 65535
