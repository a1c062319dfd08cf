"""What every command shares, and the commands that print tables."""

import inspect
import io
import json
import os
import shlex
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from lindley_sym import Undecided
from lindley_sym.analyses import compare as models
from lindley_sym.analyses.catalogue import MODELS, model_function
from lindley_sym.cli.main import COMMANDS, main

COIN = "compare binomial --successes 9 --trials 12"
PROGRAM = [sys.executable, "-c", "from lindley_sym.cli.main import run; run()"]


@pytest.fixture
def lindley(capsys):
    def run(line):
        return (main(shlex.split(line)), *capsys.readouterr())

    return run


def loaded_by(line):
    script = (
        "import sys; from lindley_sym.cli.main import main; main(sys.argv[1:]); "
        "print(*sys.modules, file=sys.stderr)"
    )
    run = subprocess.run([sys.executable, "-c", script, *line.split()], capture_output=True)
    return set(run.stderr.decode().split())


@pytest.mark.slow
def test_help_and_compare_load_only_what_they_need():
    helped, compared = loaded_by("--help") | loaded_by("compare t --help"), loaded_by(COIN)
    assert "typer" in helped
    assert not helped & {"sympy", "numpy", "mpmath"}
    assert "sympy" in compared
    assert not compared & {"numpy", "scipy", "rich", "pydantic", "lindley_sym.kernel"}


@pytest.mark.parametrize("command", [*COMMANDS, *(f"compare {model}" for model in MODELS)])
def test_every_help_has_an_example(lindley, command):
    status, out, _ = lindley(f"{command} --help")
    assert status == 0
    assert f"lindley {command}" in out.partition("Example")[2]


@pytest.mark.parametrize("model", MODELS)
def test_a_models_function_takes_the_options_that_describe_it(model):
    parameters = inspect.signature(model_function(model)).parameters.values()
    named = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD} - {"settings"}
    needed = {each.name for each in parameters if each.default is each.empty} & named
    assert named <= MODELS[model].options.keys()
    assert needed == {name for name, option in MODELS[model].options.items() if option.required}


def test_version(lindley):
    assert lindley("--version") == (0, f"lindley {version('lindley-sym')}\n", "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("comprae", "'compare'"),
        ("--bogus", "--bogus"),
        ("compare", "name a model"),
        ("compare binomal", "'binomial'"),
        ("compare binomial --sucesses 9", "--successes"),
        ("compare binomial --successes", "--successes"),
        ("compare binomial --successes 13 --trials 12", "13 successes in 12 trials"),
        ("compare two-means --means 1", "--means"),
        ("compare random-intercept --data x.csv", "--response"),
        (f"{COIN} --null 1.5", "null"),
        (f"{COIN} --digits many", "--digits"),
        (f"{COIN} --format pdf", "format"),
        (f"{COIN} --format latex --json", "not both"),
        (f"{COIN} -o absent/folder/out.txt", "cannot write"),
        ("verify absent.toml", "absent.toml"),
    ],
)
def test_bad_input_gets_status_2_and_one_line(lindley, line, cause):
    status, out, err = lindley(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_undecided_gets_status_3(lindley, monkeypatch):
    def give_up(*_, **__):
        raise Undecided("no bound")

    monkeypatch.setattr(models, "compare", give_up)
    assert lindley(COIN) == (3, "", "lindley: undecided: no bound\n")


def test_negative_numbers_are_values(lindley):
    _, out, _ = lindley(
        "compare two-means --means -1 -3 --sds 2 2 --sizes 8 8 --method z --null -1e-1 "
        "--interval -1/2 -0.05 --json --digits 3"
    )
    assert json.loads(out)["statistic"] == "2.10"


def test_json_has_every_number_as_a_string(lindley):
    status, out, err = lindley(f"{COIN} --alternative greater --digits 7 --json")
    result = json.loads(out)
    assert (status, err) == (0, "")
    assert (result["p_value"], result["posterior_probability"]) == ("0.07299805", "0.04614258")
    assert {"posterior_probability", "bayes_factor_01", "bayes_factor_10"} < set(
        result["point_null"]
    )


def test_the_output_file_chooses_the_format(lindley, tmp_path):
    assert lindley(f"{COIN} -o {tmp_path / 'coin.md'}") == (0, "", "")
    assert "| " in (tmp_path / "coin.md").read_text(encoding="utf-8")


def test_data_from_standard_input(lindley, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a;b\n1,5;2\n2,5;5\n")))
    _, out, _ = lindley("compare two-means --data - --columns b a --json --digits 2")
    assert json.loads(out)["estimate"] == "1.5"


def test_verify_fails_only_when_strict(lindley, tmp_path):
    path = tmp_path / "claims.toml"
    for printed, statuses in (("0.33", [0, 0]), ("0.34", [0, 1])):
        path.write_text(f'[[claim]]\nformula = "1/3"\nprinted = "{printed}"')
        assert [lindley(f"verify {path} {flag}")[0] for flag in ("", "--strict")] == statuses


def test_difference_and_update(lindley):
    _, out, _ = lindley("difference --estimate 2 --se 1.5 --at -1..2 --digits 3 --json")
    assert json.loads(out)[-1] == {"b": "2", "probability": "0.500"}
    _, out, _ = lindley("update --prior 0.9,0.1 --likelihood 1/6,1/2 --digits 2 --json")
    assert [row["posterior"] for row in json.loads(out)] == ["0.75", "0.25"]


@pytest.mark.slow
def test_shell_completion_reaches_a_models_options():
    words = {"COMP_WORDS": "lindley compare binomial --succ", "COMP_CWORD": "3"}
    environment = os.environ | words | {"_LINDLEY_COMPLETE": "complete_bash"}
    run = subprocess.run(PROGRAM, env=environment, capture_output=True, text=True)
    assert run.stdout.split() == ["--successes"]


@pytest.mark.parametrize("line", [COIN, "--help", "--version"])
@pytest.mark.slow
def test_a_closed_pipe_is_quiet(line):
    reading, writing = os.pipe()
    os.close(reading)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    run = subprocess.run(
        [*PROGRAM, *line.split()], stdout=writing, stderr=subprocess.PIPE, env=environment
    )
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.slow
def test_ctrl_c_is_quiet_and_leaves_no_file(tmp_path):
    pipe = tmp_path / "claims"
    os.mkfifo(pipe)
    process = subprocess.Popen(
        [*PROGRAM, "verify", pipe, "-o", tmp_path / "out.txt"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with pipe.open("w"):  # Returns once the command is at work, reading.
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=20)
    assert (process.returncode, err) == (130, b"")
    assert list(tmp_path.iterdir()) == [pipe]


@pytest.mark.parametrize("command", ["compare normal --data", "difference --data", "verify"])
def test_an_input_is_never_overwritten(lindley, tmp_path, command):
    (data := tmp_path / "data.txt").write_text("1\n2\n4\n")
    status, _, error = lindley(f"{command} {data} -o {tmp_path}/./data.txt")
    assert (status, data.read_text()) == (2, "1\n2\n4\n")
    assert "overwrite" in error


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_arb_at_many_digits():
    script = (
        "import signal, flint; from lindley_sym.cli.options import stoppable\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler); flint.ctx.dps = 300_000\n"
        "with stoppable(300_000): print(flush=True); flint.arb.pi().gamma()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == -signal.SIGINT
        finally:
            process.kill()


@pytest.mark.parametrize(("line", "status"), [("eval pi >&-", 0), ("eval - <&-", 2)])
@pytest.mark.slow
def test_a_closed_stream_gives_no_traceback(line, status):
    run = subprocess.run(f"{shlex.join(PROGRAM)} {line}", shell=True, capture_output=True)
    assert run.returncode == status
    assert b"Traceback" not in run.stderr
