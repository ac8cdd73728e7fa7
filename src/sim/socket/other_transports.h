/* The types of socket other than TCP. */
#pragma once

#include "sim/socket/socket.h"

extern const TransportCalls unix_calls;
extern const TransportCalls udp_calls;
