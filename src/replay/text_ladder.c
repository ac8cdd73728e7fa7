#include "replay/text_ladder.h"

#include "base/text/human_text.h"
#include "replay/event_text.h"

enum {
    TIME_COLUMNS = 12,
    DIAGRAM_COLUMNS = 33,
    LEAST_TEXT_COLUMNS = 30,
    LOOK_AHEAD = 64, /* a stall is recorded some events after it began */
};

#define EMPTY_DIAGRAM "|     |                   |     |"
static const int program_column[2] = {0, DIAGRAM_COLUMNS - 1};
static const int kernel_column[2] = {6, DIAGRAM_COLUMNS - 7};

typedef struct TextLadder {
    Observer observer;
    const Scenario *scenario;
    Conversation conversation;
    LadderLayout layout;
    OutputFile *file;
    EventFilter *filter;
    GArray *events;
} TextLadder;

static bool is_full(const TextLadder *ladder)
{
    return ladder->events->len >= ladder->layout.rows + LOOK_AHEAD;
}

static void take_event(void *context, const LadderEvent *event)
{
    TextLadder *ladder = context;
    if (event->record.time >= ladder->layout.from && !is_full(ladder))
        g_array_append_vals(ladder->events, event, 1);
}

static void observe(Observer *observer, const Record *record)
{
    TextLadder *ladder = (TextLadder *)observer;
    if (!is_full(ladder))
        event_filter_add(ladder->filter, record);
}

Observer *text_ladder_new(const Scenario *scenario, const Conversation *conversation,
                          LadderLayout layout, OutputFile *file)
{
    TextLadder *ladder = g_new(TextLadder, 1);
    *ladder = (TextLadder){.observer = {LADDER_RECORDS, observe},
                           .scenario = scenario,
                           .conversation = *conversation,
                           .layout = layout,
                           .file = file,
                           .filter = event_filter_new(scenario, conversation, take_event, ladder),
                           .events = g_array_new(FALSE, FALSE, sizeof(LadderEvent))};
    return &ladder->observer;
}

void text_ladder_free(Observer *observer)
{
    TextLadder *ladder = (TextLadder *)observer;
    event_filter_free(ladder->filter);
    g_array_unref(ladder->events);
    g_free(ladder);
}

static void draw_arrow(char *diagram, int from, int to)
{
    memset(diagram + MIN(from, to) + 1, '-', abs(to - from) - 1);
    diagram[to > from ? to - 1 : to + 1] = to > from ? '>' : '<';
}

static void draw_in_middle(char *diagram, const char *label, int room)
{
    g_autofree char *padded = g_strdup_printf(" %s ", label);
    int length = (int)strlen(padded);
    for (int i = 0; length <= room && i < length; i++)
        diagram[(DIAGRAM_COLUMNS - length) / 2 + i] = padded[i];
}

static void draw(char *diagram, const EventText *words, Side side)
{
    static const char signs[] = {[SHAPE_PROCESS] = 'o', [SHAPE_MARK] = '*', [SHAPE_ARRIVAL] = '+',
                                 [SHAPE_DROP] = 'X',    [SHAPE_HOLD] = '#', [SHAPE_TIMER] = '!'};
    switch (words->shape) {
    case SHAPE_CALL:
        draw_arrow(diagram, program_column[side], kernel_column[side]);
        break;
    case SHAPE_READ:
        draw_arrow(diagram, kernel_column[side], program_column[side]);
        break;
    case SHAPE_DATA:
    case SHAPE_CONTROL:
        draw_arrow(diagram, kernel_column[side], kernel_column[side_other(side)]);
        draw_in_middle(diagram, words->label, kernel_column[1] - kernel_column[0] - 3);
        break;
    case SHAPE_STALL:
        memset(diagram, '=', DIAGRAM_COLUMNS);
        draw_in_middle(diagram, words->label, DIAGRAM_COLUMNS);
        break;
    case SHAPE_PROCESS:
    case SHAPE_MARK:
        diagram[program_column[side]] = signs[words->shape];
        break;
    default:
        diagram[kernel_column[side]] = signs[words->shape];
    }
}

static void append_row(GString *text, const TextContext *context, const LadderEvent *event,
                       int width)
{
    EventText words = describe_event(context, event);
    char diagram[] = EMPTY_DIAGRAM;
    draw(diagram, &words, event->side);
    int64_t microseconds = (event->record.time + 500) / 1000;
    g_autofree char *time = g_strdup_printf("%" G_GINT64_FORMAT ".%03d", microseconds / 1000,
                                            (int)(microseconds % 1000));
    g_autoptr(GString) wrapped = g_string_new(NULL);
    human_wrap(wrapped, words.sentence, 0,
               MAX(LEAST_TEXT_COLUMNS, width - TIME_COLUMNS - DIAGRAM_COLUMNS - 4));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(wrapped->str), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "%*s  %s  %s\n", TIME_COLUMNS, line == lines ? time : "",
                               line == lines ? diagram : EMPTY_DIAGRAM, *line);
}

void text_ladder_finish(Observer *observer)
{
    TextLadder *ladder = (TextLadder *)observer;
    event_filter_finish(ladder->filter);
    ladder_place_stalls(ladder->events);
    const Scenario *scenario = ladder->scenario;
    TextContext context = {scenario, &ladder->conversation, g_string_chunk_new(4096)};
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "%*s  %-16.16s %16.16s\n%*s  |   kernel             kernel   |\n",
                           TIME_COLUMNS, "",
                           conversation_process_name(scenario, &ladder->conversation, SIDE_CLIENT),
                           conversation_process_name(scenario, &ladder->conversation, SIDE_SERVER),
                           TIME_COLUMNS, "ms");
    guint shown = MIN(ladder->layout.rows, ladder->events->len);
    for (guint i = 0; i < shown; i++)
        append_row(text, &context, &g_array_index(ladder->events, LadderEvent, i),
                   ladder->layout.width);
    g_autofree char *name = conversation_name(scenario, &ladder->conversation);
    g_autofree char *count = human_count(shown, "event");
    g_string_append_printf(text, "%s of %s; %s.\n\n", count, name,
                           shown < ladder->events->len ? "later ones are left out"
                                                       : "there are no more");
    g_string_chunk_free(context.texts);
    output_print(ladder->file, text->str);
}
