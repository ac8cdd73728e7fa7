/* A host with "copies" stands for the hosts NAME-1, NAME-2 and so on. So does each link, process
 * and connection that names it, or names one of those processes. */
#pragma once

#include "scenario/document/reader.h"

bool host_copies_are_used(const Document *document);

/* A new document with the copies written out, which the reader's must outlive. NULL with the
 * reader's error set. What is malformed in another way is left for the builder to refuse. */
Document *host_copies_write_out(const Reader *reader);

/* Whether a member of a section is the second or a later of its copies. */
bool is_further_copy(const cJSON *member);

/* Whether `name` is `written`, a hyphen and a number. */
bool is_name_of_copy(const char *name, const char *written);
