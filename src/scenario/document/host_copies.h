/* A host with "copies" stands for the hosts NAME-1, NAME-2 and so on. So does each link, process
 * and connection that names it, or names one of those processes. */
#pragma once

#include "scenario/document/reader.h"

bool host_copies_are_used(const Document *document);

/* A new document with the copies written out, which the reader's must outlive. NULL with the
 * reader's error set. What is malformed in another way is left for the builder to refuse. */
Document *host_copies_write_out(const Reader *reader);

/* Of a section's member, from 1; 0 if it is no copy. */
int copy_number(const cJSON *member);

/* A copy's name without its number; any other as it is. The caller frees it. */
char *name_as_written(const char *name, int number);

/* Whether `name` is `written`, a hyphen and a number. */
bool is_name_of_copy(const char *name, const char *written);
