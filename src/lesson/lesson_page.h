/* Simulates every setting of a lesson, and gathers the page's data. */
#pragma once

#include "lesson/lesson.h"
#include "run/run.h"

#define LESSON_ERROR (lesson_error_quark())
GQuark lesson_error_quark(void);

typedef enum {
    LESSON_ERROR_UNTRUE /* a run does not give what a page expects */
} LessonError;

PageData *lesson_page(const Lesson *lesson, ScenarioRunner run, void *context, GError **error);
