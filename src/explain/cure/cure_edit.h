/* A cure is made by editing a copy of the scenario's document. Its `set` is the difference. */
#pragma once

#include "explain/cure/cure.h"

typedef struct Edit {
    const Baseline *baseline;
    cJSON *root;           /* the sections that were asked for, with parameters filled in */
    GHashTable *steps;     /* from a step in `root` to its compiled Step */
    GPtrArray *made_steps; /* the Steps among those that the edit has changed */
} Edit;

Edit *edit_new(const Baseline *baseline);
void edit_free(Edit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

/* From path to value; empty if nothing was changed. Free with cJSON_Delete. */
cJSON *edit_difference(const Edit *edit);

/* `section` is "hosts", "links", "connections" or "processes". For one of a host's copies, both
 * give what is written, since a change to one is a change to all. */
cJSON *edit_member(const Edit *edit, const char *section, const char *name);
const char *written_name(const Baseline *baseline, const char *section, const char *name);

/* The object of that key, which is made if there is none. */
cJSON *edit_object(cJSON *parent, const char *key);

/* A constant of the kernel's model, with a value that is a number unless it has a `word`. */
typedef struct Constant {
    const char *group;
    const char *name;
    double number;
    const char *word;
} Constant;

/* Takes `value`. An override would win over the sysctl, so one of that constant is changed instead.
 */
void edit_sysctl(const Edit *edit, const HostSpec *host, const char *name, cJSON *value,
                 Constant constant);

/* Takes `value`, which replaces any member of that key. NULL only removes. */
void edit_put(cJSON *object, const char *key, cJSON *value);

/* One end of a connection, with the program that uses it. */
typedef struct EditedEnd {
    Edit *edit;
    EndRef ref;
    const EndSpec *spec;
    const ProcessSpec *process;
    cJSON *socket;
    cJSON *program;
} EditedEnd;

EditedEnd edit_end(Edit *edit, EndRef ref);

/* NULL for a step that is switched off or was added by the edit. */
const Step *edited_step(const EditedEnd *end, const cJSON *node);

/* Whether it is a step of that kind on this end's socket. */
bool edited_step_is(const EditedEnd *end, const cJSON *node, StepKind kind);

/* Calls `change` with the program and the body of each loop, the innermost first. */
void edit_each_list(const EditedEnd *end, void (*change)(const EditedEnd *end, cJSON *list));

/* Takes `value`, and sets it on the socket and wherever the program sets that option. NULL removes
 * the option from all of these and from the listener. */
void edit_option(const EditedEnd *end, const char *key, cJSON *value);

/* The same, but an option that only the program sets is still not set before the handshake. */
void edit_option_in_place(const EditedEnd *end, const char *key, cJSON *value);

/* Whether the scenario ever turns on OPTION_NODELAY, _CORK, _QUICKACK or _RCVLOWAT here. */
bool edited_flag_is_on(const EditedEnd *end, OptionBit flag);

/* Takes `step`, and puts it before `next`, or at the end if that is NULL. */
void edit_insert(cJSON *list, const cJSON *next, cJSON *step);

/* For a step with no steps inside. */
void edit_remove(const EditedEnd *end, cJSON *list, cJSON *step);

/* Inserts a `set` step. */
void edit_insert_flag(const EditedEnd *end, cJSON *list, const cJSON *next, const char *flag,
                      bool value);

/* The changes to programs, in cure_programs.c. Each leaves alone a program that it does not fit. */
void edit_join_writes(const EditedEnd *end);
void edit_cork_writes(const EditedEnd *end);
void edit_remove_cork(const EditedEnd *end);
void edit_quickack_reads(const EditedEnd *end);
void edit_plain_reads(const EditedEnd *end);
void edit_larger_reads(const EditedEnd *end);

enum {
    LARGE_READ = 64 << 10
};
