"""Benchmarks record figures and assert no time. `make bench` ends with a table of them."""

import subprocess
import sys
import time

import pytest

FIGURES = []


@pytest.fixture
def note(benchmark, request):
    def record(**figures):
        benchmark.extra_info.update(figures)
        FIGURES.append(
            f"{request.node.name}: " + ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
        )

    return record


@pytest.fixture
def race(benchmark, note):
    """Time ours against a peer in the same run, each by its best round."""

    def run(ours, peer, rounds=3):
        times = []
        while len(times) < rounds and sum(times) < 3:
            started = time.perf_counter()
            peer()
            times.append(time.perf_counter() - started)
        benchmark.pedantic(ours, rounds=rounds)
        note(seconds=benchmark.stats["min"], peer=min(times), ratio=min(times) / benchmark.stats["min"])

    return run


@pytest.fixture
def process(benchmark, note, tmp_path):
    """Time Python with the given arguments, and note its peak memory."""
    # A small process in between keeps this one's memory out of the child's peak.
    measure = (
        "import resource, subprocess, sys; "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def run(*words, rounds=1):
        command = [sys.executable, "-c", measure, sys.executable, *map(str, words)]
        peak = benchmark.pedantic(subprocess.check_output, (command,), {"cwd": tmp_path}, rounds=rounds)
        note(seconds=benchmark.stats["min"], peak_gb=int(peak) * 1024 / 1e9)

    return run


@pytest.fixture
def all_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def pytest_terminal_summary(terminalreporter):
    for line in FIGURES:
        terminalreporter.write_line(line)
