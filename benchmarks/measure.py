"""Time whole processes and calls, and build the peers' own environments."""

import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

from simulated import WORK

PEERS = {
    "sklearn-evaluation": ["sklearn-evaluation==0.12.2", "six", "mistune<2"],
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "rapidstats": ["rapidstats", "pyarrow"],
}
SCRIPTS = Path(sysconfig.get_path("scripts"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1",
    "PLOOMBER_STATS_ENABLED": "false",
    "PLOOMBER_VERSION_CHECK_DISABLED": "true",
    "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
}
# A child's peak memory starts from its parent's, so a small process stands between.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def peer(name):
    """The Python of an environment that holds this peer and not clfreport."""
    home = WORK / "peers" / name
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        output(home / "bin" / "python", "-m", "pip", "install", *PEERS[name])
        (home / "ready").touch()
    return home / "bin" / "python"


def output(*command):
    done = subprocess.run(command, env=ENVIRONMENT, cwd=WORK, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command[-4:]))} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def _once(commands):
    runs = [[float(part) for part in output(sys.executable, "-c", TIMER, *c).split()] for c in commands]
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Cost(sum(seconds for seconds, _ in runs), max(peak for _, peak in runs) / unit)


def race(sides, repeats):
    """Each side is a list of commands. The sides take turns, and each keeps its best run."""
    runs = [[_once(commands) for commands in sides] for _ in range(repeats)]
    return [min(costs) for costs in zip(*runs, strict=True)]


def seconds(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
