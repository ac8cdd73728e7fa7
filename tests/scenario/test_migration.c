/* A key that once selected several rules still does so for a file that does not name the others. */
#include "fixture.h"
#include "model/fields.h"
#include "support/json_path.h"
#include "support/merged_model.h"

typedef struct Implied {
    const char *name;
    const char *on;  /* an older key's setting that implies the newer keys */
    const char *off; /* and one that does not */
    const char *newer[5];
} Implied;

static const Implied implied[] = {
    {"backlog",
     "'input': {'merge_backlog': true}",
     "'input': {'merge_backlog': false}",
     {"input.defer_backlog_ack"}},
    {"accounting",
     "'memory': {'accounting': 'bytes'}",
     "'memory': {'accounting': 'true-size'}",
     {"read.own_wait_queue"}},
    {"bursts",
     "'send': {'rule': 'paced-bursts'}",
     "'send': {'rule': 'cut-buffers'}",
     {"send.push_large_packets"}},
    {"overflow",
     "'window': {'overflow': 'withdraw-window'}",
     "'window': {'overflow': 'trim'}",
     {"window.refuse_overrun"}},
    {"window",
     "'window': {'rule': 'measured-ratio'}",
     "'window': {'rule': 'half-free'}",
     {"window.grow_by_length", "window.judge_pages_alone", "window.close_when_nearly_full",
      "window.open_by_halves"}},
    {"growth",
     "'congestion': {'growth': 'half-per-ack'}",
     "'congestion': {'growth': 'per-ack'}",
     {"congestion.threshold_from_cwnd"}},
    {"rtt",
     "'retransmit': {'microsecond_rtt': true}",
     "'retransmit': {'microsecond_rtt': false}",
     {"options.millisecond_timestamps", "buffers.receiver_clock", "retransmit.time_syn_ack"}},
    {"oldest",
     "'retransmit': {'from_oldest_segment': true}",
     "'retransmit': {'from_oldest_segment': false}",
     {"retransmit.probe_only_after_send"}},
    {"probe",
     "'retransmit': {'tail_loss_probe': true}",
     "'retransmit': {'tail_loss_probe': false}",
     {"retransmit.rack"}},
};

static void assert_newer_keys(const Folder *folder, const char *file, const Implied *row, int value)
{
    g_autoptr(Model) model = model_load(BUILTIN_KERNEL, file, folder->path, NULL);
    g_assert_nonnull(model);
    KernelModel kernel = {0};
    model_values_apply(model->values, &kernel);
    for (const char *const *key = row->newer; *key; key++) {
        g_auto(GStrv) parts = g_strsplit(*key, ".", 2);
        g_assert_cmpint(field_get(field_find(&kernel_fields, parts[0], parts[1]), &kernel), ==,
                        value);
    }
}

static void check_model_files(const void *data)
{
    const Implied *row = data;
    g_autoptr(Folder) folder = folder_new();
    g_autofree char *on = g_strdup_printf("{'extends': 'kernel.json', %s}", row->on);
    g_autofree char *off = g_strdup_printf("{'extends': 'on.json', %s}", row->off);
    folder_write(folder, "on.json", on);
    folder_write(folder, "off.json", off);
    assert_newer_keys(folder, "on.json", row, 1);
    assert_newer_keys(folder, "off.json", row, 0);
}

TEST_CASES(migration)
{
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++) {
        g_autofree char *path = g_strconcat("/migration/", implied[i].name, NULL);
        g_test_add_data_func(path, &implied[i], check_model_files);
    }
}

TEST(migration, covers_patches_and_overrides)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "patch.json", "{'retransmit': {'tail_loss_probe': false}}");
    g_autoptr(Scenario) scenario =
        build_sample(folder, STRINGS("hosts.*.kernel=linux-7.3", "hosts.near.patches=patch.json",
                                     "hosts.far.overrides.kernel.input.merge_backlog=false"));
    g_assert_false(scenario->hosts[0].kernel.retransmit.rack);
    g_assert_true(scenario->hosts[0].kernel.input.defer_backlog_ack);
    g_assert_true(scenario->hosts[1].kernel.retransmit.rack);
    g_assert_false(scenario->hosts[1].kernel.input.defer_backlog_ack);
}

TEST(migration, leaves_a_key_that_is_named)
{
    g_autoptr(Scenario) scenario =
        BUILD("hosts.*.kernel=linux-7.3",
              "hosts.near.overrides.kernel.retransmit={'rack': true, 'tail_loss_probe': false}");
    g_assert_true(scenario->hosts[0].kernel.retransmit.rack);
    g_assert_false(scenario->hosts[0].kernel.retransmit.tail_loss_probe);
}

TEST(migration, shows_in_a_merged_model)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "old.json",
                 "{'extends': 'linux-7.3', 'retransmit': {'microsecond_rtt': false}}");
    g_autofree char *path = folder_path(folder, "old.json");
    cJSON *merged = merged_model(BUILTIN_KERNEL, path, NULL);
    g_assert_true(cJSON_IsFalse(json_at(merged, "retransmit.time_syn_ack")));
    g_assert_cmpstr(json_string_at(merged, "buffers.receiver_clock"), ==, "ticks");
    cJSON_Delete(merged);
}
