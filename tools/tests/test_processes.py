"""What a program inherits, and that nothing of it is left, however its run ends."""
import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from tools.tests.test_programs import message, shell, suite

# Each notes its number and sleeps: in the program's group, in another, in another session with no parent, and
# deaf to SIGTERM. The program goes on once they all have.
SLEEPERS = """
echo "$1" > {output}; echo $$ >> pids
note='echo $$ >> pids; echo >> "$0"; exec sleep 100'
: > up.$$
sh -c "$note" up.$$ &
timeout 100 sh -c "$note" up.$$ &
(setsid sh -c "$note" up.$$ &)
sh -c "trap '' TERM; $note" up.$$ &
until [ "$(wc -l < up.$$)" = 4 ]; do sleep 0.01; done
touch ready
"""


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(varbench, *programs, **options):
    (varbench.folder / "scratch").mkdir()
    return subprocess.Popen([varbench.path, "run", varbench.write("suite.json", suite(*programs))],
                            cwd=varbench.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                            env={**os.environ, "TMPDIR": str(varbench.folder / "scratch")}, **options)


def leftovers(varbench):
    pids = (varbench.folder / "pids").read_text().split()
    assert len(pids) >= 5
    return [*filter(is_running, pids), *(varbench.folder / "scratch").iterdir()]


@pytest.mark.parametrize("end, timeout, status", [
    ("true", 60, 0), ("exit 3", 60, 1), ("kill -KILL $$", 60, 1), ("trap '' TERM; wait", 3, 1)])
def test_nothing_is_left_after_a_success_a_failure_or_a_timeout(varbench, end, timeout, status):
    assert start(varbench, shell(SLEEPERS + end, timeout=timeout, replicates=2)).wait(60) == status
    assert not leftovers(varbench)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(varbench, ending):
    counted = shell('echo >> runs; echo "$1"', name="counted")
    waits = shell('[ -e go ] && exec echo "$1" > {output}; trap ": > tidied; exit" TERM' + SLEEPERS + "wait")
    run = start(varbench, counted, waits, start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until((varbench.folder / "ready").exists)
    os.killpg(run.pid, ending)
    assert run.wait(60) == -ending
    if ending == signal.SIGKILL:
        wait_until(lambda: not leftovers(varbench))
    assert not leftovers(varbench) and (varbench.folder / "tidied").exists()
    varbench.write("go", "")
    runs = len((varbench.folder / "runs").read_text())
    varbench("run", "suite.json", "--resume")
    assert len((varbench.folder / "runs").read_text()) == runs >= 2 * 32
    assert varbench.read("suite.report.json")["cells"][0]["measurements"][0]["seconds"] is not None


def ignore_and_block_signals():
    for ignored in (signal.SIGPIPE, signal.SIGCHLD, signal.SIGTERM):
        signal.signal(ignored, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])


def test_signals_that_we_ignore_or_block_reach_a_program(varbench):
    scripts = {"while :; do echo 1; done | head -1": "", "echo 1; exit 3": "exit status 3",
               "kill -TERM $$; echo 1": "signal 15", "kill -USR1 $$; echo 1": "signal 10"}
    programs = [shell(script, name=script, replicates=1, timeout=60) for script in scripts]
    assert start(varbench, *programs, preexec_fn=ignore_and_block_signals).wait(120) == 1
    piped, *failed = varbench.read("suite.report.json")["cells"]
    assert piped["measurements"][0]["mean"] == 1
    assert all(words in message(cell) for words, cell in zip(list(scripts.values())[1:], failed, strict=True))


def test_a_program_is_told_its_own_folder_in_pwd(varbench):
    # A shell would mend PWD by itself.
    script = 'BEGIN { getline number < (ENVIRON["PWD"] "/number"); print number }'
    varbench.write("number", "1")
    varbench.write("project/number", "2")
    varbench.write("project/suite.json", suite({"name": "p", "command": ["awk", script], "replicates": 1}))
    varbench("run", "project/suite.json", env={**os.environ, "PWD": str(varbench.folder)})
    assert varbench.read("suite.report.json")["cells"][0]["measurements"][0]["mean"] == 2


def test_an_empty_tmpdir_is_as_good_as_none(varbench):
    varbench.write("suite.json", suite(shell('echo "$1" > {output}', replicates=2)))
    varbench("run", "suite.json", env={**os.environ, "TMPDIR": ""})
    failed = varbench("run", "suite.json", status=1, env={**os.environ, "TMPDIR": "gone"})
    assert "set TMPDIR" in failed.stderr


def test_a_program_that_cannot_start_says_why(varbench):
    [cell] = varbench.report(suite({"name": "p", "command": ["./missing"]}), status=1)["cells"]
    assert "could not be started (No such file or directory)" in message(cell)


def test_a_run_inherits_nothing_from_the_run_before_it(varbench):
    script = ("import os\n"
              "print(os.get_blocking(1) + 2 * len(os.listdir('/dev/fd')) + 100 * len(os.listdir()))\n"
              "os.set_blocking(1, False)")
    varbench.write("project/suite.json",
                   suite({"name": "p", "command": [sys.executable, "-Sc", script], "replicates": 4}))
    varbench("run", "project/suite.json", "--threads", 1, "--no-timing")
    # The fourth descriptor is that of the listing, and the one file is the suite.
    assert {size["mean"] for size in varbench.read("suite.report.json")["cells"][0]["measurements"]} == {109}


def test_a_command_that_is_too_long_says_so(varbench):
    program = {"name": "p", "command": ["true", *["x" * 100_000] * 80]}
    [cell] = varbench.report(suite(program), status=1)["cells"]
    assert "could not be started (Argument list too long)" in message(cell)


def test_a_server_that_holds_one_runs_output_cannot_write_into_the_next(varbench):
    def serve(listener):
        held = []
        for _ in range(4):
            with listener.accept()[0] as client:
                for output in held:
                    with contextlib.suppress(BrokenPipeError):
                        os.write(output, b"999\n")
                held += socket.recv_fds(client, 1, 1)[1]
        for output in held:
            os.close(output)

    script = ("import socket\nprint(1, flush=True)\nserver = socket.socket(socket.AF_UNIX)\n"
              "server.connect('server')\nsocket.send_fds(server, [b'x'], [1])\nserver.recv(1)")
    program = {"name": "p", "command": [sys.executable, "-Sc", script], "replicates": 4, "samples": [1]}
    with socket.socket(socket.AF_UNIX) as listener, contextlib.chdir(varbench.folder):
        listener.bind("server")
        listener.listen()
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        [cell] = varbench.report(suite(program | {"timeout": 10}), "--threads", 1, timing=False)["cells"]
    assert cell["measurements"][0]["mean"] == 1


@pytest.mark.parametrize("litter", ["true", 'mkdir -p "$folder/a/b"', 'chmod 500 "$folder"'])
def test_each_run_has_an_empty_folder_at_a_new_path(varbench, litter):
    script = 'folder=$(dirname {output}); echo {output} >> paths; [ -z "$(ls -A "$folder")" ]'
    script += ' && echo "$1" > {output} && ' + litter
    assert start(varbench, shell(script, replicates=16)).wait(60) == 0
    paths = (varbench.folder / "paths").read_text().split()
    assert len(set(paths)) == len(paths) >= 32


def test_a_link_in_place_of_the_output_folder_is_not_emptied(varbench):
    script = 'folder=$(dirname {output}); rmdir "$folder"; mkdir -p "own/$1"; ln -s "$PWD/own/$1" "$folder"'
    script += '; echo "$1" > {output}; echo >> runs'
    assert start(varbench, shell(script, replicates=16)).wait(60) == 0
    assert len(list(varbench.folder.glob("own/*/output"))) == len((varbench.folder / "runs").read_text())


def test_a_kill_leaves_no_folder_of_an_earlier_program(varbench):
    run = start(varbench, shell('echo "$1" > {output}', name="writes"), shell('echo "$1"', name="prints"),
                shell("touch ready; sleep 100", name="waits"))
    wait_until((varbench.folder / "ready").exists)
    run.kill()
    run.wait(60)
    wait_until(lambda: not any((varbench.folder / "scratch").iterdir()))


def test_a_cell_that_was_interrupted_after_its_own_sizes_is_run_again(varbench):
    # Sizes above the suite's are only timed, and may fail without harm.
    waits = '[ "$2" -le 256 ] || [ -e go ] || { touch ready; sleep 100; }'
    run = start(varbench, shell(waits + '; echo "$2" >> sizes; echo "$1"'))
    wait_until((varbench.folder / "ready").exists)
    run.terminate()
    assert run.wait(60) == -signal.SIGTERM
    varbench.write("go", "")
    varbench("run", "suite.json", "--resume")
    assert max(map(int, (varbench.folder / "sizes").read_text().split())) > 256
