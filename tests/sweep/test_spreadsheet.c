#include "fixture.h"

#define ID ",s00ff00ff00ff00ff\n"
#define HEADER "size,fast,seed,format,ended,bytes,share,error,run,runs,sweep\n"

static const char clean[] = HEADER
    "1000,true,1,1,duration,123000,0.005,,0,4" ID "1000,true,2,1,duration,1000,1234.5,,1,4" ID
    "2000,true,1,1,duration,1234567,-1.234,,2,4" ID "2000,true,2,1,duration,7,,,3,4" ID;

#define GERMAN "tr ,. ';,'"

static TempFolder *folder_with_rows(void)
{
    TempFolder *folder = temp_folder_new();
    temp_write(folder, "clean.csv", clean);
    return folder;
}

TEST(spreadsheet, saved_again_gives_the_same_rows_and_statistics)
{
    static const char *const filters[] = {
        "sed -E 's/(^|,)([12])000,/\\1\"\\2,000\",/g; s/1234567/\"1,234,567\"/'",
        "sed 's/^1000/\"1,000\"/'",
        "sed 's/123000/1.23E+05/; s/0.005/0.50%/; s/,7,/,7.00,/; s/true/TRUE/'",
        GERMAN " | sed 's/123000/1,23E+05/; s/0,005/0,50 %/; s/1234,5/1.234,50/; s/true/WAHR/'",
        GERMAN " | sed 's/^1000/1.000/; s/1234567/1\\xc2\\xa0234\\xc2\\xa0567/'",
        GERMAN " | sed '1s/^/\\xef\\xbb\\xbfsep=;\\r\\n/; s/$/;;\\r/'",
        "sed -E 's/(-?[0-9]+)\\.([0-9]+)/\"\\1,\\2\"/'",
        "tr , '\\t' | iconv -t UTF-16",
        "tr '\\n' '\\r'",
        "sed 's/[^,]*/\"&\"/g'",
        "sed 's/,/, /g'",
        "sed '1s/$/,notes/; 3s/$/,\"gr\\xfcn,\\n\"\"2\"\"\"/'",
        "sed '1s/^/notes,/; 2s/^/odd,/; 3,$s/^/,/'",
        "awk '{ print (NR > 1 ? NR : \"\") \",\" $0 }' | sed 's/,,/,NA,/g; s/,,/,NA,/'",
        "{ read -r header; echo \"$header\"; sort -t, -k6n; }",
        "sed '1s/^/My 5\" sweep, 4 runs\\n\\n/; 3s/$/\\n,,,,,,,,,,\\n/; $s/$/\\nSum,,,,,9,,,,,/'",
        "head -c -1",
        "{ cat; printf ,,,,,,,,,,; }",
        GERMAN " | head -c -1",
    };
    g_autoptr(TempFolder) folder = folder_with_rows();
    assert_prints(folder, "stallsim merge clean.csv --stats stats.csv 2>&1", clean);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autofree char *script = g_strdup_printf(
            "cat clean.csv | %s >saved.csv; if cmp -s saved.csv clean.csv; then exit 9; fi\n"
            "stallsim merge saved.csv --stats again.csv; cmp again.csv stats.csv\n"
            "cat saved.csv | stallsim merge - | cmp - clean.csv",
            filters[i]);
        g_test_message("%s", filters[i]);
        assert_prints(folder, script, clean);
    }
}

TEST(spreadsheet, what_is_ambiguous_or_damaged_is_named)
{
    static const char *const cases[][2] = {
        {"sed 's/0.005/5/; s/1234.5/5/; s/-1.234/\"1,234\"/'",
         ":4: \"1,234\" may be 1234 or 1.234"},
        {"sed 's/0.005/5/; s/1234.5/5/' | tr , ';'", ":4: \"-1.234\" may be -1.234 or -1234"},
        {"sed 's/1234.5/40.123.456/'", ":3: \"40.123.456\" and an earlier \"0.005\""},
        {"sed 's/1234.5/01. Mai/; 1s/^/Title\\n/'", ":4: \"01. Mai\" in the column \"share\""},
        {"sed 's/0.005/Mai 25/'", ":2: \"Mai 25\" in the column \"share\""},
        {"sed 's/,7,/,###,/'", ":5: \"###\" in the column \"bytes\""},
        {"sed 's/,7,/,n\\/a,/'", ":5: \"n/a\" in the column \"bytes\""},
        {"sed 's/fast,seed/seed,fast/'", ":1: format must follow seed"},
        {"sed 3d | " GERMAN, "1 of 4 runs missing; the first is run 1"},
        {"sed '2h; $G'", ":6: run 0 is doubled"},
        {"head -c -2", ":5: the file ends within a line"},
        {"head -c -30", ":5: the file ends within a line"},
        {GERMAN " | head -c -2", ":5: the file ends within a line"},
    };
    g_autoptr(TempFolder) folder = folder_with_rows();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf(
            "cat clean.csv | %s >a.csv.partial; stallsim merge a.csv.partial --stats s.csv",
            cases[i][0]);
        assert_script_refused(folder, script, cases[i][1]);
    }
}

TEST(spreadsheet, the_user_is_told_what_may_be_lost)
{
    g_autoptr(TempFolder) folder = folder_with_rows();
    assert_prints(folder,
                  "sed '1s/$/,notes/' clean.csv >a.csv; stallsim merge a.csv 2>&1 >/dev/null",
                  "stallsim: a.csv was saved by another program, which may have rounded its "
                  "numbers; the column \"notes\" is left out\n");
    assert_prints(folder,
                  "sed 's/0.005/0.02/; s/1234.5/0.5/; s/-1.234/125/' clean.csv >a.csv\n"
                  "stallsim merge a.csv 2>&1 >/dev/null",
                  "stallsim: a.csv: 125 in the column \"share\" may have been 0.125: a spreadsheet "
                  "that expects decimal commas drops such a point\n");
}

TEST(spreadsheet, a_real_sweep_gives_the_same_plot_and_cannot_resume_from_damage)
{
    g_autoptr(TempFolder) folder = sweep_folder_new();
    assert_prints(folder,
                  SMALL_SWEEP
                  " --out a.csv --plot a.svg\n"
                  "{ head -1 a.csv | tr , ';'; sed 1d a.csv | tac | " GERMAN "; } >b.csv\n"
                  "stallsim merge b.csv --plot b.svg | cmp - a.csv; cmp a.svg b.svg\n" SMALL_SWEEP
                  " --out a.jsonl; head -c -1 a.jsonl | stallsim merge - | cmp - a.jsonl",
                  "");
    assert_script_refused(folder,
                          "sed -i '2s/duration,[^,]*/duration,\"1,000\"/' a.csv\n" SMALL_SWEEP
                          " --out a.csv --resume --stats s.csv",
                          "a.csv:2: \"1,000\" in the column");
}

TEST(spreadsheet, a_clean_file_is_not_mistaken_for_one)
{
    g_autoptr(TempFolder) folder = sweep_folder_new();
    assert_prints(
        folder,
        "for note in '[\"NA\", \" a\", \"-b\", \"c;\\\"d\"]' '[null, 0.25, \"=x\"]'; do\n"
        "  stallsim sweep lossy.json --vary \"note=$note\" --set title=t --seeds 2 >a.csv\n"
        "  stallsim merge a.csv 2>&1 | cmp - a.csv; done",
        "");
}
