import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import pytest
from support import advance, follow, posix_only, wait_until

import dagym


def server_of(env):
    return env._session.connection.server.process


def episode_cost(env):
    env.reset(seed=1)
    return sum(step[1] for step in follow(env, "fair"))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_package_and_server_are_one_release(make):
    assert make()._session.connection.hello["version"] == dagym.__version__


def test_close_and_collection_stop_the_server():
    closed, dropped = dagym.Env(), dagym.Env()
    servers = [server_of(closed), server_of(dropped)]
    closed.close()
    del dropped
    gc.collect()
    assert None not in [server.poll() for server in servers]
    with pytest.raises(dagym.ServerError, match="closed"):
        closed.reset()


@posix_only
def test_a_dead_server_is_a_clear_exception(make):
    env = make()
    env.reset(seed=0)
    server_of(env).kill()
    server_of(env).wait()
    assert not Path(env._session.connection.server.address.removeprefix("unix:")).parent.exists()
    for _ in range(2):
        with pytest.raises(dagym.ServerError, match="killed by signal 9"):
            env.step(0)


@posix_only
def test_a_killed_program_leaves_no_server_even_if_its_child_lives(tmp_path_factory):
    script = """
import os, sys, dagym
env = dagym.Env()
server = env._session.connection.server
if os.fork():
    print(server.process.pid, flush=True)
sys.stdin.read()
"""
    scratch = tmp_path_factory.mktemp("t")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    variables = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", script], env=variables, **pipes) as program:
        server = int(program.stdout.readline())
        assert is_running(server)
        program.kill()
        wait_until(lambda: not is_running(server))
    assert list(scratch.iterdir()) == []


def use_inherited(env, expected):
    with pytest.raises(dagym.ServerError, match="parent process"):
        env.step(0)
    env.close()
    with dagym.Env(jobs=6) as own:
        assert episode_cost(own) == expected


@posix_only
def test_a_forked_child_cannot_disturb_its_parent(make):
    env = make()
    expected = episode_cost(env)
    child = multiprocessing.get_context("fork").Process(target=use_inherited, args=(env, expected))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert episode_cost(env) == expected


def test_an_environment_goes_to_a_spawned_child(make):
    env = make()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(episode_cost, [env]) == episode_cost(env)


@posix_only
def test_gymnasiums_async_vector(make):
    envs = make(num_envs=2, view="padded", vectorization_mode="async")
    obs, _ = envs.reset(seed=0)
    assert (
        obs["stage_features"] == make(num_envs=2, view="padded").reset(seed=0)[0]["stage_features"]
    ).all()


@posix_only
def test_an_interrupted_request_never_yields_a_stale_reply(make):
    env = make()
    env.reset(seed=0)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    server_of(env).send_signal(signal.SIGSTOP)
    os.waitpid(server_of(env).pid, os.WUNTRACED)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        env.step(0)
    signal.signal(signal.SIGALRM, previous)
    with pytest.raises(dagym.ServerError, match="interrupted"):
        env.state()


def test_a_shared_server_needs_its_token_and_outlives_a_client(make, tmp_path):
    (tmp_path / "token").write_text("a-token-for-this-test")
    flags = ["--listen=tcp:127.0.0.1:0", f"--token-file={tmp_path / 'token'}", "--watch-stdin"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([dagym.command_path("envserver"), *flags], **pipes) as server:
        address = server.stdout.readline().strip()
        with pytest.raises(dagym.ServerError, match="unauthorized"):
            make(address=address)
        make(address=address, token="a-token-for-this-test").close()
        env = make(address=address, token="a-token-for-this-test")
        assert episode_cost(env) == episode_cost(make())
    with pytest.raises(dagym.ServerError, match="lost the dagym server"):
        advance(env, 1)


@posix_only
def test_no_server_at_an_address(make, tmp_path):
    with pytest.raises(dagym.ServerError, match="cannot reach"):
        make(address=f"unix:{tmp_path / 'none'}")


def test_a_missing_command_is_explained(make, tmp_path, monkeypatch):
    monkeypatch.setenv("DAGYM_BIN", str(tmp_path))
    with pytest.raises(dagym.ServerError, match="DAGYM_BIN"):
        make()


def test_a_token_shows_nowhere(make, tmp_path, monkeypatch):
    secret = "-".join(["open", "sesame"])
    (tmp_path / "token").write_text(f"{secret}\n")
    flags = ["--listen=tcp:127.0.0.1:0", f"--token-file={tmp_path / 'token'}", "--watch-stdin"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([dagym.command_path("envserver"), *flags], **pipes) as server:
        access = {"address": server.stdout.readline().strip()}
        access["token"] = (tmp_path / "token").read_text()
        env, envs = make(**access), make(num_envs=2, **access)
        wrapped = make(max_episode_steps=5, **access)
        with pytest.raises(ValueError, match="wrong type") as caught:
            make(load=object(), **access)
        shown = [repr(env.spec), env.spec.to_json(), repr(envs.spec), repr(wrapped.spec)]
        shown += [str(pickle.dumps(env)), *traceback.format_exception(caught.value)]
        for mode in ("sync", "async"):
            theirs = make(num_envs=2, vectorization_mode=mode, view="padded", **access)
            theirs.reset(seed=0)
            theirs.close()
            shown += [repr(theirs.spec), theirs.spec.to_json(), str(pickle.dumps(theirs.spec))]
            gymnasium.make_vec(theirs.spec).close()
        assert secret not in "".join(shown)
        assert env.spec.from_json(env.spec.to_json()) == env.spec

        # A copy still gets in: here by itself, and in another process through the variable.
        gymnasium.make(env.spec).close()
        monkeypatch.setenv("DAGYM_TOKEN", secret)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(episode_cost, [env]) == episode_cost(env)


def test_threads_each_get_their_own_replies(make):
    env = make()
    env.reset(seed=0)
    calls = [env.state, env.snapshot, lambda: env.act("fair")] * 200
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: call(), calls)) == [call() for call in calls]


@posix_only
def test_close_wakes_a_blocked_step(make):
    env = make()
    env.reset(seed=0)
    server_of(env).send_signal(signal.SIGSTOP)
    os.waitpid(server_of(env).pid, os.WUNTRACED)
    with ThreadPoolExecutor() as pool:
        steps = [pool.submit(env.step, 0) for _ in range(2)]
        wait_until(env._session.connection._turn.locked)
        env.close()
        for step in steps:
            with pytest.raises(dagym.ServerError, match="closed"):
                step.result(10)
