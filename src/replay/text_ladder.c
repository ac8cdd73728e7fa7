#include "replay/text_ladder.h"

#include "base/text/human_text.h"
#include "replay/wording.h"

enum {
    TIME_COLUMNS = 12,
    LANE_COLUMNS = 33,
    LEAST_TEXT_COLUMNS = 30,
    LOOK_AHEAD = 64, /* a stall is recorded some moments after it began */
};

#define EMPTY_LANES "|     |                   |     |"
static const int program_column[2] = {0, LANE_COLUMNS - 1};
static const int kernel_column[2] = {6, LANE_COLUMNS - 7};

typedef struct TextLadder {
    Observer observer;
    const Scenario *scenario;
    Track track;
    LadderLayout layout;
    OutputFile *file;
    MomentFinder *finder;
    GArray *moments;
} TextLadder;

static bool is_full(const TextLadder *ladder)
{
    return ladder->moments->len >= ladder->layout.rows + LOOK_AHEAD;
}

static void take_moment(void *context, const Moment *moment)
{
    TextLadder *ladder = context;
    if (moment->record.time >= ladder->layout.from && !is_full(ladder))
        g_array_append_vals(ladder->moments, moment, 1);
}

static void observe(Observer *observer, const Record *record)
{
    TextLadder *ladder = (TextLadder *)observer;
    if (!is_full(ladder))
        moment_finder_add(ladder->finder, record);
}

Observer *text_ladder_new(const Scenario *scenario, const Track *track, LadderLayout layout,
                          OutputFile *file)
{
    TextLadder *ladder = g_new(TextLadder, 1);
    *ladder = (TextLadder){.observer = {MOMENT_RECORDS, observe},
                           .scenario = scenario,
                           .track = *track,
                           .layout = layout,
                           .file = file,
                           .finder = moment_finder_new(scenario, track, take_moment, ladder),
                           .moments = g_array_new(FALSE, FALSE, sizeof(Moment))};
    return &ladder->observer;
}

void text_ladder_free(Observer *observer)
{
    TextLadder *ladder = (TextLadder *)observer;
    moment_finder_free(ladder->finder);
    g_array_unref(ladder->moments);
    g_free(ladder);
}

static void draw_arrow(char *lanes, int from, int to)
{
    memset(lanes + MIN(from, to) + 1, '-', abs(to - from) - 1);
    lanes[to > from ? to - 1 : to + 1] = to > from ? '>' : '<';
}

static void draw_in_middle(char *lanes, const char *label, int room)
{
    g_autofree char *padded = g_strdup_printf(" %s ", label);
    int length = (int)strlen(padded);
    for (int i = 0; length <= room && i < length; i++)
        lanes[(LANE_COLUMNS - length) / 2 + i] = padded[i];
}

static void draw(char *lanes, const Wording *words, Side side)
{
    static const char signs[] = {[SHAPE_PROCESS] = 'o', [SHAPE_MARK] = '*', [SHAPE_ARRIVAL] = '+',
                                 [SHAPE_DROP] = 'X',    [SHAPE_HOLD] = '#', [SHAPE_TIMER] = '!'};
    switch (words->shape) {
    case SHAPE_CALL:
        draw_arrow(lanes, program_column[side], kernel_column[side]);
        break;
    case SHAPE_READ:
        draw_arrow(lanes, kernel_column[side], program_column[side]);
        break;
    case SHAPE_DATA:
    case SHAPE_CONTROL:
        draw_arrow(lanes, kernel_column[side], kernel_column[side_other(side)]);
        draw_in_middle(lanes, words->label, kernel_column[1] - kernel_column[0] - 3);
        break;
    case SHAPE_STALL:
        memset(lanes, '=', LANE_COLUMNS);
        draw_in_middle(lanes, words->label, LANE_COLUMNS);
        break;
    case SHAPE_PROCESS:
    case SHAPE_MARK:
        lanes[program_column[side]] = signs[words->shape];
        break;
    default:
        lanes[kernel_column[side]] = signs[words->shape];
    }
}

static void append_row(GString *text, const Narrator *narrator, const Moment *moment, int width)
{
    Wording words = word_moment(narrator, moment);
    char lanes[] = EMPTY_LANES;
    draw(lanes, &words, moment->side);
    int64_t microseconds = (moment->record.time + 500) / 1000;
    g_autofree char *time = g_strdup_printf("%" G_GINT64_FORMAT ".%03d", microseconds / 1000,
                                            (int)(microseconds % 1000));
    g_autoptr(GString) wrapped = g_string_new(NULL);
    human_wrap(wrapped, words.sentence, 0,
               MAX(LEAST_TEXT_COLUMNS, width - TIME_COLUMNS - LANE_COLUMNS - 4));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(wrapped->str), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "%*s  %s  %s\n", TIME_COLUMNS, line == lines ? time : "",
                               line == lines ? lanes : EMPTY_LANES, *line);
}

void text_ladder_finish(Observer *observer)
{
    TextLadder *ladder = (TextLadder *)observer;
    moment_finder_finish(ladder->finder);
    moments_place_stalls(ladder->moments);
    const Scenario *scenario = ladder->scenario;
    Narrator narrator = {scenario, &ladder->track, g_string_chunk_new(4096)};
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(
        text, "%*s  %-16.16s %16.16s\n%*s  |   kernel             kernel   |\n", TIME_COLUMNS, "",
        track_process_name(scenario, &ladder->track, SIDE_CLIENT),
        track_process_name(scenario, &ladder->track, SIDE_SERVER), TIME_COLUMNS, "ms");
    guint shown = MIN(ladder->layout.rows, ladder->moments->len);
    for (guint i = 0; i < shown; i++)
        append_row(text, &narrator, &g_array_index(ladder->moments, Moment, i),
                   ladder->layout.width);
    g_autofree char *name = track_name(scenario, &ladder->track);
    g_autofree char *count = human_count(shown, "event");
    g_string_append_printf(text, "%s of %s; %s.\n\n", count, name,
                           shown < ladder->moments->len ? "later ones are left out"
                                                        : "there are no more");
    g_string_chunk_free(narrator.texts);
    output_print(ladder->file, text->str);
}
