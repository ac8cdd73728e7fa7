#include "sim/record/record.h"
#include "support/test.h"

/* Scripts tell reasons apart by name alone. */
TEST(names, reasons_are_distinct)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        g_assert_true(g_hash_table_add(seen, (gpointer)reason_name(reason)));
}

TEST(names, every_cause_and_kind_has_one)
{
    for (StallCause cause = 0; cause < CAUSE_COUNT; cause++) {
        g_assert_nonnull(cause_name(cause));
        g_assert_nonnull(cause_description(cause));
    }
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++)
        g_assert_nonnull(record_kind_name(kind));
}
