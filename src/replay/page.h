/* Joins src/replay/page's files and a page's data into one HTML file. */
#pragma once

#include "base/text/output_file.h"
#include "replay/page_data.h"

void page_write(OutputFile *file, const PageData *data);

/* The observer for the page of a single run. `choice` is as for conversations_choose. */
Observer *run_page_new(const Scenario *scenario, const char *choice, OutputFile *file,
                       GError **error);
void run_page_free(Observer *observer);

/* Writes the page. A scenario without a title is named after `path`. `variant` may be NULL. */
void run_page_finish(Observer *observer, const Summary *summary, const char *path,
                     const char *variant);
