/* Which settings the simulation ignores or clamps on a host. The tests check each finding against
 * the simulation.
 *
 * A condition is a list of terms with spaces between, all of which must hold. A term is either
 * "group.name=value|value", about the host's kernel, or a word such as "no-link", about what the
 * scenario does on the host. conditions.c lists the words. */
#pragma once

#include "base/text/units.h"
#include "model/fields.h"
#include "model/scenario.h"

typedef struct HostUse {
    const HostSpec *spec;
    unsigned features; /* a bit for each feature that the scenario uses on the host */
} HostUse;

/* What happens to a value, and why. It owns no text. All zeros means nothing was found. */
typedef struct Finding {
    const char *effect; /* NULL if the value is clamped to `acts_as` */
    Quantity acts_as;
    const char *reason; /* the cause as a clause; may be NULL */
    const char *terms;  /* the rest of the cause, as a condition whose "=value" may be left out */
    bool is_minor;      /* not worth a warning in a model file, which serves any HZ */
} Finding;

#define NO_EFFECT "has no effect"

static inline bool is_found(Finding finding)
{
    return finding.reason || finding.terms;
}

typedef struct UnreadRule {
    /* With spaces between: a model's "group.name" or whole "group", or "host.KEY", "process.KEY"
     * or "socket.KEY". */
    const char *settings;
    const char *condition;
} UnreadRule;

/* Ends with a row of NULLs. */
extern const UnreadRule unread_rules[];

/* One for each host. The caller frees the array. */
HostUse *host_uses_new(const Scenario *scenario);

const Field *kernel_field(const char *path);
bool condition_holds(const char *condition, const HostUse *host);

/* The cause in words, such as "send.rule is stream-bsd". The caller frees it. */
char *finding_cause(Finding finding, const HostSpec *host);

/* Whether the simulation never reads the setting "group.name". */
Finding unread_find(const char *group, const char *name, const HostUse *host);

/* Whether the tick or another constant limits a kernel's constant, in all its uses or in one. */
Finding clamp_find(const Field *field, const HostUse *host);
