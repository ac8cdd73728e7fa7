/* Joins src/replay/page's files and a page's data into one HTML file. */
#pragma once

#include "base/text/output_file.h"
#include "replay/page_data.h"

void page_write(OutputFile *file, const PageData *data);
