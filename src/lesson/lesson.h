/* A lesson file: a scenario, switches that change it, and pages of text and questions. */
#pragma once

#include "replay/page_data.h"
#include "scenario/document/reader.h"
#include "scenario/scenario_file.h"

/* A setting is a choice of one option for every switch. Settings are numbered from 0, with the
 * last switch changing fastest. */
enum {
    LESSON_MAX_SETTINGS = 64
};

/* An item of a page's "expect": what one setting's run must give. */
typedef struct Expectation {
    const cJSON *node;
    int setting;
    const char *metric; /* NULL for an expectation about the main cause */
    double low;
    double high;
    StallCause cause;
} Expectation;

typedef struct LessonPage {
    const char *title;
    const char *text;
    int settings[2]; /* by view */
    int view_count;
    const char *question; /* NULL if the page asks none */
    const cJSON *choices;
    int answer;
    const char *explanation;
} LessonPage;

/* Its texts and nodes belong to `document`. */
typedef struct Lesson {
    Document *document;
    const char *title;
    ScenarioFile *source;
    const cJSON *switches; /* checked; may be NULL */
    GPtrArray *scenarios;  /* one for each setting */
    GArray *headlines;     /* of Headline */
    GArray *pages;         /* of LessonPage */
    GArray *expectations;  /* of Expectation */
} Lesson;

/* `reference` is a path, "-" for standard input, or the name of a built-in lesson. */
Lesson *lesson_open(const char *reference, GError **error);

/* Takes the document. Paths in it are relative to `folder`, or to the current one if NULL. */
Lesson *lesson_read(Document *document, const char *folder, GError **error);

void lesson_free(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_free)

/* Whether a document was meant as a lesson rather than as a scenario. */
bool document_is_lesson(const Document *document);
