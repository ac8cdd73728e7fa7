"""Each function beside the command that it stands for."""

import datetime
import html
import io
import json
import pathlib

import numpy
import pandas
import pytest

import stallsim

ROOT = pathlib.Path(__file__).parents[2]
SHORT = {"duration": "200ms"}
SHORT_WORDS = ["moskal", "--set=duration=200ms"]


def read(text):
    return pandas.read_csv(io.StringIO(text), float_precision="round_trip")


def test_run(command):
    summary = stallsim.run("moskal", variant="2.2.19", set={"hosts.box.hz": 1000, **SHORT}, seed=3)
    words = ["--variant=2.2.19", "--set=hosts.box.hz=1000", "--seed=3", "--json"]
    assert summary == json.loads(command("run", *SHORT_WORDS, *words))


def test_a_scenario_is_a_name_a_path_or_a_dict(tmp_path):
    scenario = stallsim.show("moskal")
    path = tmp_path / "größe.json"
    path.write_text(json.dumps(scenario))
    for same in scenario, path, str(path):
        assert stallsim.run(same, set=SHORT) == stallsim.run("moskal", set=SHORT)


@pytest.mark.parametrize(
    "duration",
    [
        datetime.timedelta(milliseconds=200),
        pandas.Timedelta("200ms"),
        numpy.timedelta64(200, "ms"),
    ],
)
def test_times_and_numbers_of_other_types(duration):
    summary = stallsim.run("moskal", set={"duration": duration}, seed=numpy.int64(1))
    assert summary == stallsim.run("moskal", set=SHORT)


def test_explain_gives_a_cure_that_can_be_run(command):
    explanation = stallsim.explain("moskal", set=SHORT)
    assert explanation == json.loads(command("explain", *SHORT_WORDS, "--json"))
    assert stallsim.run("moskal", set=explanation["fixes"][0]["set"])["stalls"]["count"] == 0


def test_diagnose(command, tmp_path):
    capture = tmp_path / "slow.pcap"
    command("run", "header-then-body", "--set=duration=1s", "--pcap", capture)
    assert stallsim.diagnose(capture) == json.loads(command("diagnose", capture, "--json"))
    rebuilt = stallsim.diagnose([str(capture)], scenario=True)["scenario"]
    assert stallsim.run(rebuilt)["stalls"]["main_cause"] == "nagle-delayed-ack"


def test_check_builtins_and_version(command):
    assert "2.2.19" in stallsim.check("moskal")["variants"]
    assert stallsim.builtins("kernels") == json.loads(command("list", "kernels", "--json"))
    assert command("--version") == f"stallsim {stallsim.__version__}\n"


@pytest.mark.parametrize("name", ["trace", "state", "queues"])
def test_tables(command, name):
    option = "--interval" if name == "trace" else f"--{name}-interval"
    frame = getattr(stallsim, name)("bulk", set={"duration": "9ms"}, interval="1ms")
    expected = read(command("run", "bulk", "--set=duration=9ms", f"--{name}=-", option, "1ms"))
    assert len(frame) >= 18
    pandas.testing.assert_frame_equal(frame, expected)


@pytest.mark.parametrize("name", ["NA", "007", "-x"])
def test_names_stay_text(name):
    scenario = stallsim.show("bulk")
    scenario["connections"][name] = scenario["connections"].popitem()[1]
    assert set(stallsim.state(scenario, set={"duration": "1ms"})["connection"]) == {name}


def test_events(command, monkeypatch):
    monkeypatch.setattr(stallsim._frames, "_EVENTS_A_BATCH", 7)
    frame = stallsim.events("moskal", set=SHORT)
    lines = [json.loads(line) for line in command("run", *SHORT_WORDS, "--events=-").splitlines()]
    assert list(frame["time_s"]) == [line["time_s"] for line in lines]
    assert frame["deadline_s"].dtype == frame["bytes"].dtype == float
    some = stallsim.events("moskal", set=SHORT, kinds=["stall", "mark"])
    assert set(some["kind"]) == {"stall", "mark"}
    assert stallsim.events("moskal", set=SHORT, kinds="dropped")["time_s"].empty


def test_a_flag_that_some_events_lack_selects_rows():
    lossy = {"duration": "50ms", "links.wire.loss": "2%"}
    events = stallsim.events("bulk", set=lossy, kinds=["sent", "call"])
    resent = events[events["retransmission"]]
    summary = stallsim.run("bulk", set=lossy)
    (connection,) = summary["connections"].values()
    assert len(resent) == connection["client_to_server"]["retransmits"] > 0
    assert len(resent) + len(events[~events["retransmission"]]) == summary["engine"]["segments"]


def test_a_table_without_rows_has_numeric_columns():
    queues = stallsim.queues("moskal", set=SHORT)
    assert queues.empty
    assert list(queues.select_dtypes("number")) == ["time_s", "packets"]


def test_a_dicts_keys_are_values_in_order():
    frame = stallsim.sweep("moskal", {"body": {9: "large", 2: "small"}.keys()}, set=SHORT)
    assert list(frame["body"]) == [9, 2]


def test_a_result_too_large_for_memory_stops_the_run(monkeypatch):
    monkeypatch.setattr(stallsim._frames, "_MOST_BYTES", 2 << 20)
    with pytest.raises(ValueError, match="more than 2 MiB of text; name fewer kinds"):
        stallsim.events("bulk", set={"duration": "10000s"})


def test_replay(command, tmp_path):
    replay = stallsim.replay("moskal", set=SHORT)
    replay.save(tmp_path / "page.html")
    page = command("run", *SHORT_WORDS, "--html=-")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page
    assert html.unescape(replay._repr_html_().split('srcdoc="')[1].split('"')[0]) == page
    assert len(repr(replay)) < 80


def test_a_sweep_has_the_commands_figures(command):
    vary = {"body": "1k..4k*2", "variant": ["2.2.19"]}
    frame = stallsim.sweep("moskal", vary, seeds=2, set=SHORT)
    words = ["--vary=body=1k..4k*2", "--vary=variant=2.2.19", "--seeds=2"]
    expected = read(command("sweep", *SHORT_WORDS, *words))
    texts = ["sweep", "error"]
    pandas.testing.assert_frame_equal(frame.drop(columns=texts), expected.drop(columns=texts))


def test_a_sweep_keeps_every_digit():
    frame = stallsim.sweep("moskal", {"body": "1..40"}, set={"duration": "333ms"})
    for body, row in frame.set_index("body").iterrows():
        summary = stallsim.run("moskal", set={"duration": "333ms", "body": body})
        for path, value in pandas.json_normalize(summary).iloc[0].dropna().items():
            assert row[path] == value


def test_varied_values_are_numbers_in_base_units():
    vary = {
        "links.wire.delay": ["100ms", 0, "10us"],
        "links.wire.rate": ("1Gbit/s",),
        "links.wire.loss": numpy.array([0.01], dtype="float32"),
        "connections.*.*.sndbuf": ["16k"],
        "connections.*.*.nodelay": [True],
        "links.wire.queue": range(5, 6),
    }
    frame = stallsim.sweep("bulk", vary, set={"duration": "1ms"}, metrics="stalls.count")
    assert list(frame) == [*vary, "seed", "stalls.count", "error", "run", "runs", "sweep"]
    assert list(frame["links.wire.delay"]) == [0.1, 0, 1e-5]
    assert list(frame.iloc[0])[1:6] == [1e9, 0.01, 16384, True, 5]


def test_no_variant_is_called_none():
    frame = stallsim.sweep("moskal", {"variant": [None, "alpha"]}, set=SHORT)
    assert list(frame["variant"]) == ["none", "alpha"]
    assert stallsim.run("moskal", variant=frame["variant"][0]) == stallsim.run("moskal")


def test_values_that_are_not_all_times_stay_text():
    scenario = stallsim.show("moskal")
    scenario["params"]["note"] = ""
    frame = stallsim.sweep(scenario, {"note": ["1ms", "=a,b", "NA"]}, set=SHORT)
    assert list(frame["note"]) == ["1ms", "=a,b", "NA"]
    assert frame["varied.note_s"][0] == 0.001


def test_failed_runs_are_rows_and_a_warning():
    with pytest.warns(stallsim.StallsimWarning, match="1 of 2 runs failed.*max_events") as caught:
        frame = stallsim.sweep("moskal", {"duration": ["1ms", "10s"]}, max_events=1000)
    assert list(frame["error"].notna()) == [False, True]
    assert caught[0].filename == __file__


def test_a_clamped_value_is_a_warning():
    with pytest.warns(stallsim.StallsimWarning, match="sndbuf") as caught:
        summary = stallsim.run("moskal", set={"connections.rpc.client.sndbuf": 1, **SHORT})
    assert caught[0].filename == __file__
    assert "warnings" not in summary


CYCLE = {}
CYCLE["hosts"] = CYCLE


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: stallsim.run("moskl"), 'did you mean "moskal"'),
        (lambda: stallsim.run(7), "^scenario: expected a name, a path or a dict, not int"),
        (lambda: stallsim.run({"hosts": {"a": {"kernel": "x"}}, "processes": {"p": {}}}),
         "^hosts.a.kernel: unknown kernel"),
        (lambda: stallsim.run(CYCLE), "^hosts.hosts.*holds itself"),
        (lambda: stallsim.run("moskal", set={"hosts.box.hs": 1}), '^moskal: set "hosts.box.hs=1"'),
        (lambda: stallsim.run("moskal", set={"body": float("nan")}), "^set.body: .*finite"),
        (lambda: stallsim.run("moskal", set={"body": object()}), "^set.body: .*not object"),
        (lambda: stallsim.run("moskal", seed=-1), "^seed: "),
        (lambda: stallsim.sweep("moskal", {"body": 5}), "^vary.body: expected a list"),
        (lambda: stallsim.sweep("moskal", {"body": {1, 2}}), "^vary.body: .*no order"),
        (lambda: stallsim.sweep("moskal", {"bdy": [1]}), 'bdy.*did you mean "body"'),
        (lambda: stallsim.trace("moskal", interval=0.1), "^interval: "),
        (lambda: stallsim.events("moskal", kinds=["snt"]), '^kinds: .*"sent"'),
        (lambda: stallsim.replay("moskal", connection="x"), "^connection: "),
        (lambda: stallsim.diagnose(ROOT / "absent.pcap"), "absent.pcap"),
        (lambda: stallsim.diagnose(None, "a.pcap"), "^files.0: "),
        (lambda: stallsim.show(None), "not None$"),
        (lambda: stallsim.show("moskal\0x"), "^expected a name or a path"),
        (lambda: stallsim.trace("moskal", interval=numpy.timedelta64("NaT")), "^interval: .*NaT"),
        (lambda: stallsim.run("moskal", plugins="my--plugin.so"), "^plugins: my--plugin.so: "),
        (lambda: stallsim.run("moskal", set={"connections.rpc.client.congestion": "vegas"}),
         "needs the argument plugins"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
