/* The rules behind a run's stalls, kept so that two runs can be compared. */
#pragma once

#include "sim/record/summary.h"

typedef struct StallRules StallRules;

StallRules *stall_rules_new(const Scenario *scenario);
void stall_rules_free(StallRules *rules);

Observer *stall_rules_observer(StallRules *rules);

/* What differs between a run that stalls and one that does not. */
typedef struct RuleChange {
    Place place;       /* the end that had data to send */
    StallRecord stall; /* the latest of the kind that gained the most time */
    int64_t count;     /* of that kind */
    Reason wait;       /* what kept the data back */
    Reason rule;       /* the one that flips: `wait`, or else the one that delayed the ACK */
    Reason instead;    /* in the other run, why the ACK came that ended the same wait; or none */
} RuleChange;

/* False if `stalled` has no stall of that cause. */
bool stall_rules_compare(const StallRules *stalled, const StallRules *unstalled, StallCause cause,
                         RuleChange *change);
