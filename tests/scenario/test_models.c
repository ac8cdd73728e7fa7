#include "fixture.h"
#include "support/merged_model.h"

#define PATCH                                                               \
    "{'kind': 'patch', 'requires': {'send.nagle': ['classic', 'minshall']," \
    " 'options.sack': false}, 'refusal': 'there is no Nagle test to mend'," \
    " 'clock': {'hz': 2}, 'loopback': {'mtu': 2000}, 'ack': {'delay': '2ms', 'max_delay': '2s'}}"
#define OLD                                                            \
    "{'extends': '../kernel.json', 'title': 'Old', 'basis': 'source'," \
    " 'sources': {'ack': 'a book', 'ack.delay': 'a page'},"            \
    " 'send': {'nagle': 'Minshall'}, 'ack': {'delay': '40 ms', 'max_credit': 16}}"

TEST(models, apply_in_order)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "sub/old.json", OLD);
    folder_write(folder, "patch.json", PATCH);
    g_autoptr(Scenario) scenario = build_sample(
        folder,
        STRINGS("hosts.*.kernel=sub/old.json", "hosts.near.patches=patch.json", "hosts.near.hz=3",
                "hosts.near.loopback_mtu=3000",
                "hosts.near.overrides.kernel={'clock': {'hz': 4}, 'ack': {'delay': '4ms'}}"));
    const KernelModel *near = &scenario->hosts[0].kernel;
    g_assert_cmpstrv(scenario->hosts[0].patches, STRINGS("patch.json"));
    g_assert_cmpint(near->send.nagle, ==, NAGLE_MINSHALL);
    g_assert_cmpint(near->ack.max_delay, ==, 2 * TIME_S);
    g_assert_cmpint(near->loopback.mtu, ==, 3000);
    g_assert_cmpint(near->clock.hz, ==, 4);
    g_assert_cmpint(near->ack.delay, ==, 4 * TIME_MS);
    g_assert_cmpint(scenario->hosts[1].kernel.ack.delay, ==, 40 * TIME_MS);
    g_assert_true(g_str_has_suffix(scenario->hosts[1].machine_name, "/machine.json"));
}

TEST(models, machines_and_cards_take_overrides)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "fast.json",
                 "{'extends': 'machine.json', 'costs': {'copy_per_byte': '0.175ns'},"
                 " 'fitted': {'costs.copy_per_byte': 'a bulk flow'}}");
    folder_write(folder, "card.json", "{'offload': {'checksum': true}}");
    g_autoptr(Scenario) scenario =
        build_sample(folder, STRINGS("hosts.near.machine=fast.json", "hosts.near.card=card.json",
                                     "hosts.near.overrides.machine.costs.send_ack=2us",
                                     "hosts.near.overrides.card.interrupts.min_gap=125us"));
    const HostSpec *host = &scenario->hosts[0];
    g_assert_cmpint(host->machine.costs.copy_per_byte, ==, 175);
    g_assert_cmpint(host->machine.costs.send_ack, ==, 2 * TIME_US);
    g_assert_cmpstr(host->card_name, ==, "card.json");
    g_assert_true(host->card.offload.checksum);
    g_assert_false(host->card.offload.segmentation);
    g_assert_cmpint(host->card.interrupts.min_gap, ==, 125 * TIME_US);
}

TEST(models, a_patch_is_refused_where_it_makes_no_sense)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "patch.json", PATCH);
    folder_write(folder, "sub/old.json", OLD);
    assert_refused(folder, STRINGS("hosts.far.patches=['patch.json']"),
                   "the patch patch.json does not apply to the kernel kernel.json: there is no "
                   "Nagle test to mend (it needs send.nagle to be classic or minshall, not off)");
    assert_refused(
        folder,
        STRINGS("hosts.far.kernel=sub/old.json", "hosts.far.patches=['patch.json', 'patch.json']"),
        "given twice");
}

TEST(models, faults_name_the_models_file)
{
    static const char *const rows[][3] = {
        {"kernel", "{'extends': 'b.json'}", "in a circle: a.json -> b.json -> ./a.json"},
        {"kernel", "{'extends': 'gone.json'}", "gone.json: No such file"},
        {"kernel", "{'extends': 'no-such-kernel'}", "unknown kernel 'no-such-kernel'"},
        {"kernel", "{'extends': 'machine.json'}", "a machine model, but a kernel model is needed"},
        {"kernel", "{'format': 2}", "needs a newer version"},
        {"kernel", "{}", "a.json: give clock.hz, "},
        {"kernel", "{\n'ack': {'delay': '11s'}}", "a.json:2:18: ack.delay: 11s is out of range"},
        {"kernel", "{'akc': {}}", "did you mean 'ack'?"},
        {"kernel", "{'ack': {'dealy': 0}}", "did you mean 'delay'?"},
        {"kernel", "{'send': {'nagle': 'minshal'}}", "did you mean 'minshall'?"},
        {"kernel", "{'basis': 'hearsay'}", "expected one of: measured, source, documentation"},
        {"kernel", "{'fitted': {}}", "unknown key 'fitted'"},
        {"kernel", "{'sources': {'ack.dealy': ''}}", "did you mean 'ack.delay'?"},
        {"patches", "{'requires': {'send.nagle': []}}", "at least one allowed value"},
        {"machine", "{'costs': {'copy_per_byte': 3}}", "a time for each byte"},
        {"machine", "{'costs': {'copy_per_byte': '1s'}}", "out of range"},
    };
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "b.json", "{'extends': './a.json'}");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *setting = g_strdup_printf("hosts.far.%s=a.json", rows[i][0]);
        folder_write(folder, "a.json", rows[i][1]);
        assert_refused(folder, STRINGS(setting), rows[i][2]);
    }
}

static cJSON *resolve(const Folder *folder, const char *name)
{
    g_autofree char *path = folder_path(folder, name);
    g_autoptr(GError) error = NULL;
    cJSON *merged = merged_model(BUILTIN_ANY, path, &error);
    g_assert_no_error(error);
    return merged;
}

TEST(models, a_resolved_model_stands_alone)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "sub/old.json", OLD);
    folder_write(folder, "new.json", "{'extends': 'sub/old.json', 'ack': {'delay': '1ms'}}");
    g_autoptr(cJSON) merged = resolve(folder, "new.json");
    g_autofree char *text = cJSON_PrintUnformatted(merged);
    g_assert_null(reader_member(merged, "extends"));
    assert_contains(text, "\"sources\":{\"ack\":\"a book\"}");

    folder_write(folder, "else/where/flat.json", text);
    g_autoptr(Scenario) scenario = build_sample(
        folder, STRINGS("hosts.near.kernel=new.json", "hosts.far.kernel=else/where/flat.json"));
    g_assert_cmpint(scenario->hosts[1].kernel.ack.max_credit, ==, 16);
    g_assert_cmpmem(&scenario->hosts[0].kernel, sizeof(KernelModel), &scenario->hosts[1].kernel,
                    sizeof(KernelModel));
}
