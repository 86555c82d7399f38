"""A service that is killed, hangs or loses its device."""

import os
import signal

import pytest
from serving import SERVED, assert_refused, assert_served, has_ended, start, traces, wait_until

from lvtools import corpus
from lvtools.process import run


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_a_lost_service_is_replaced(services, opt_line, expected, how):
    run(*opt_line, env=SERVED)
    first = services.only()["pid"]
    os.kill(first, how)
    assert_served(run(*opt_line, env=SERVED), expected)
    wait_until(lambda: has_ended(first))
    assert services.only()["requests"] == 1


def test_a_lost_device_costs_a_compiler_nothing(services, opt_line, expected):
    # One request makes fewer calls than this, so the device is lost in a later one.
    settings = {**SERVED, "LV_TEST_DEVICE": "lost@1500"}
    assert_served(run(*opt_line, env=settings), expected)
    first = services.only()["pid"]
    for _ in range(100):
        assert_served(run(*opt_line, env=settings), expected)
        if services.only()["pid"] != first:
            break
    wait_until(lambda: has_ended(first))


def test_a_service_lost_between_rounds_is_sent_everything_again(services, llvm, plugin):
    opt = (
        llvm.tool("opt"),
        f"-load-pass-plugin={plugin}",
        "-passes=lv-optimize",
        "-S",
        corpus.module("loops"),
    )
    # Each round makes fewer calls than this, and all of them make more.
    result = run(*opt, env={**SERVED, "LV_TEST_DEVICE": "lost@400"})
    assert result.stdout == run(*opt).stdout
    (trace,) = traces(result.stderr)
    wait_until(lambda: len(services.all()) == 1)
    assert 0 < services.only()["requests"] < trace["vulkan_calls"]


@pytest.mark.parametrize(
    ("fault", "causes"),
    [
        ("lost@30", ["twice", "lost the Vulkan device"]),
        ("hang@30", ["twice", "hung"]),
        ("hang@2", ["ended as it started"]),
    ],
)
def test_the_second_loss_fails_the_compile(services, opt_line, fault, causes):
    assert_refused(run(*opt_line, env={**SERVED, "LV_TEST_DEVICE": fault}, check=False), *causes)
    assert services.all() == []


def test_a_killed_compiler_leaves_the_service_as_it_was(services, opt_line, expected):
    run(*opt_line, env=SERVED)
    process = services.only()["pid"]
    os.kill(process, signal.SIGSTOP)
    compiler = start(*opt_line, env=SERVED)
    files = f"/proc/{compiler.pid}/fd"

    def has_asked():
        # It shares the snapshot, connects, and closes the snapshot once that is sent.
        links = [os.path.realpath(f"{files}/{name}") for name in os.listdir(files) if int(name) > 2]
        return any("socket:" in link for link in links) and not any("memfd:" in link for link in links)

    wait_until(has_asked)
    compiler.kill()
    compiler.communicate()
    os.kill(process, signal.SIGCONT)
    assert_served(run(*opt_line, env=SERVED), expected)
    wait_until(lambda: services.only()["waiting"] == 0)
    assert (services.only()["pid"], services.only()["batches"]) == (process, 2)


def test_a_limit_on_file_size_is_named(opt_line):
    limited = ("sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", *opt_line)
    assert_refused(run(*limited, env=SERVED, check=False), "ulimit -f")
