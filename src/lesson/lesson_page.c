#include "lesson/lesson_page.h"

#include <math.h>

#include "base/text/human_text.h"
#include "lesson/switches.h"
#include "run/figures.h"

G_DEFINE_QUARK(stallsim_lesson_error, lesson_error)

enum {
    CONVERSATIONS_PER_SETTING = 2
};

static const ExcerptLimits limits = {.length = 100, .samples = 2};

/* What the run gave, or NULL if that was expected. The caller frees it. */
static char *mismatch(const Expectation *expectation, const Scenario *scenario,
                      const Summary *summary)
{
    StallCause cause = summary->stalls.main_cause;
    if (!expectation->metric)
        return cause == expectation->cause
                   ? NULL
                   : g_strdup_printf("the main cause is %s",
                                     cause == CAUSE_NONE ? "none" : cause_name(cause));
    double value = figures_metric(scenario, summary, expectation->metric);
    if (value >= expectation->low && value <= expectation->high)
        return NULL;
    g_autofree char *number = isfinite(value) ? human_number(value) : g_strdup("undefined");
    return g_strdup_printf("%s is %s", expectation->metric, number);
}

static bool check_expectations(const Lesson *lesson, int setting, const Summary *summary,
                               GError **error)
{
    for (guint i = 0; i < lesson->expectations->len; i++) {
        const Expectation *expectation = &g_array_index(lesson->expectations, Expectation, i);
        if (expectation->setting != setting)
            continue;
        g_autofree char *found = mismatch(expectation, lesson->scenarios->pdata[setting], summary);
        if (!found)
            continue;
        g_autofree char *place = document_place(lesson->document, expectation->node, false);
        g_set_error(error, LESSON_ERROR, LESSON_ERROR_UNTRUE, "%s: in the simulation %s", place,
                    found);
        return false;
    }
    return true;
}

static bool add_setting(PageData *data, const Lesson *lesson, int setting, ScenarioRunner run,
                        void *context, GError **error)
{
    const Scenario *scenario = lesson->scenarios->pdata[setting];
    g_autoptr(GArray) conversations =
        conversations_choose(scenario, NULL, CONVERSATIONS_PER_SETTING, NULL);
    g_auto(Recording) recording = recording_start(scenario, conversations, limits);
    g_autoptr(Summary) summary = run(context, scenario, &recording.observer, error);
    if (!summary || !check_expectations(lesson, setting, summary, error))
        return false;
    recording_finish(&recording, summary);
    page_data_add_run(data, &recording, summary, lesson->headlines);
    return true;
}

static cJSON *switch_json(const cJSON *one)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", one->string);
    cJSON_AddStringToObject(json, "label", switch_label(one));
    cJSON *options = cJSON_AddArrayToObject(json, "options");
    FOR_EACH_CHILD (option, reader_member(one, "options"))
        cJSON_AddItemToArray(options, cJSON_CreateString(switch_label(option)));
    return json;
}

static cJSON *page_json(const Lesson *lesson, const LessonPage *page)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "title", page->title);
    cJSON_AddStringToObject(json, "text", page->text);
    cJSON *settings = cJSON_AddArrayToObject(json, "settings");
    for (int view = 0; view < page->view_count; view++) {
        cJSON *positions = cJSON_CreateArray();
        FOR_EACH_CHILD (one, lesson->switches)
            cJSON_AddItemToArray(positions,
                                 cJSON_CreateNumber(switch_position(one, page->settings[view])));
        cJSON_AddItemToArray(settings, positions);
    }
    if (page->question) {
        cJSON *question = cJSON_AddObjectToObject(json, "question");
        cJSON_AddStringToObject(question, "text", page->question);
        cJSON_AddItemToObject(question, "choices", cJSON_Duplicate(page->choices, true));
        cJSON_AddNumberToObject(question, "answer", page->answer);
        cJSON_AddStringToObject(question, "explanation", page->explanation);
    }
    return json;
}

PageData *lesson_page(const Lesson *lesson, ScenarioRunner run, void *context, GError **error)
{
    g_autoptr(PageData) data = page_data_new(lesson->title);
    for (int setting = 0; setting < (int)lesson->scenarios->len; setting++) {
        g_autoptr(GError) failure = NULL;
        if (add_setting(data, lesson, setting, run, context, &failure))
            continue;
        g_autofree char *words = switches_describe(lesson->switches, setting);
        g_set_error(error, failure->domain, failure->code, *words ? "%s (with %s)" : "%s%s",
                    failure->message, words);
        return NULL;
    }
    cJSON *json = cJSON_AddObjectToObject(page_data_root(data), "lesson");
    cJSON *switches = cJSON_AddArrayToObject(json, "switches");
    FOR_EACH_CHILD (one, lesson->switches)
        cJSON_AddItemToArray(switches, switch_json(one));
    cJSON *pages = cJSON_AddArrayToObject(json, "pages");
    for (guint i = 0; i < lesson->pages->len; i++)
        cJSON_AddItemToArray(pages,
                             page_json(lesson, &g_array_index(lesson->pages, LessonPage, i)));
    return g_steal_pointer(&data);
}
