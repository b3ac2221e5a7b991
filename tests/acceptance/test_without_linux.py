"""The commands that need no daemon use nothing that only Linux has. To add one, add a line."""

import json
import os
import re
import shutil

import pytest

from support.homes import CASES, write_skill
from support.transcripts import unpack
from support.trees import tree

COMMANDS = [
    "disable pdf trial --yes; enable pdf trial --yes",
    "status",
    "list",
    "check",
    "check --skill pdf",
    "usage",
    "report",
    "evaluate",
    "simulate --conflicts",
    "trigger --skill pdf --heuristic",
    "promote trial --force; undo --yes",
]

# Attempts are also written down, as the caller may swallow the error.
NOT_LINUX = """
import fcntl, os, select, signal, socket, sys, sysconfig, time

ONLY_ON_LINUX = {
    os: "sched_getaffinity sched_setaffinity sched_getscheduler sched_setscheduler pidfd_open"
    " P_PIDFD eventfd memfd_create pipe2 splice copy_file_range posix_fadvise posix_fallocate"
    " fdatasync getrandom getxattr setxattr listxattr getresuid unshare setns waitid"
    " O_PATH O_TMPFILE O_NOATIME O_DIRECT",
    fcntl: "F_SETPIPE_SZ F_GETPIPE_SZ F_ADD_SEALS F_SETLEASE",
    select: "epoll",
    signal: "pidfd_send_signal sigtimedwait sigwaitinfo SIGRTMIN SIGPWR",
    socket: "AF_NETLINK SO_PEERCRED SOCK_CLOEXEC SOCK_NONBLOCK",
    time: "CLOCK_BOOTTIME",
}
for module, names in ONLY_ON_LINUX.items():
    for name in names.split():
        vars(module).pop(name, None)
# Python's own modules would look for a Mac's libraries.
import ctypes, urllib.request
sysconfig.get_config_vars()
sys.platform = "darwin"

def is_linux_only(event, subject):
    if event == "import":
        return subject.startswith(("jeepney", "dbus", "watchdog.observers.inotify"))
    if event in ("open", "os.listdir", "os.scandir"):
        return f"{subject}/".startswith(("/proc/", "/sys/"))
    return False

def refuse(event, arguments):
    if event == "ctypes.dlsym":
        refused = arguments[1] in ("malloc_trim", "prctl", "inotify_init")
    elif event == "fcntl.ioctl":
        refused = True
    elif event == "subprocess.Popen":
        refused = os.path.basename(arguments[0]).startswith(("bwrap", "system", "dbus", "xdg-"))
    else:
        refused = arguments and is_linux_only(event, arguments[0])
    if refused:
        with open(os.path.join(os.path.dirname(__file__), "refused"), "a") as file:
            print(event, *arguments[:2], file=file)
        raise (ImportError if event == "import" else FileNotFoundError)(arguments[0])

sys.addaudithook(refuse)
open(os.path.join(os.path.dirname(__file__), "loaded"), "w").close()
"""


@pytest.fixture
def library(world):
    # Enough for a check to spread over processes.
    for number in range(60):
        write_skill(
            world.home.skills, f"skill-{number}", f"Does task{number}. Use for job{number}."
        )
    pdf = write_skill(world.home.skills, "pdf", "Merges PDF files. Use when asked to merge PDFs.")
    (pdf / "evals").mkdir()
    (pdf / "evals/trigger-eval.json").write_text(json.dumps({"should_trigger": ["Merge PDFs"]}))
    world.home.register("pdf", "remote")
    world.home.record("pdf")
    write_skill(world.project / ".github/skills", "trial")
    unpack(CASES / "transcripts/opencode-model-use.json", world.root)
    shutil.copytree(world.root / "home", world.user, dirs_exist_ok=True)


def outputs(world, commands):
    """Returns what the commands print, without times and ids, and puts the home back."""
    shutil.copytree(world.user, world.root / "before", symlinks=True)
    runs = [world.run(*each.split(), cwd=world.project) for each in commands.split(";")]
    shutil.rmtree(world.user)
    os.rename(world.root / "before", world.user)
    return [re.sub(r"\b[0-9a-f]{8}\b|\w*\d{2}[\w:]*", "N", each.stdout) for each in runs]


def leave_linux(world):
    site = world.root / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(NOT_LINUX)
    world.env["PYTHONPATH"] = str(site)
    return site


def test_fix_and_undo_work(world):
    pdf = write_skill(world.home.skills, "pdf")
    sound = tree(pdf)
    (pdf / "skill.md").write_bytes(b"\xef\xbb\xbf" + (pdf / "SKILL.md").read_bytes())
    (pdf / "SKILL.md").unlink()
    broken, site = tree(pdf), leave_linux(world)

    world.run("fix", "--yes")
    assert tree(pdf) == sound
    world.run("undo", "--yes")

    assert tree(pdf) == broken
    assert (site / "loaded").exists()
    assert not (site / "refused").exists(), (site / "refused").read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("library")
@pytest.mark.parametrize("commands", COMMANDS)
def test_the_result_is_the_same(world, commands):
    on_linux = outputs(world, commands)
    site = leave_linux(world)

    elsewhere = outputs(world, commands)

    assert (site / "loaded").exists()
    assert not (site / "refused").exists(), (site / "refused").read_text()
    assert elsewhere == on_linux
    assert all(on_linux)


@pytest.mark.slow
def test_the_hook_announces_a_broken_skill(world):
    pdf = write_skill(world.home.skills, "pdf")
    site = world.root / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(NOT_LINUX)
    world.env["PYTHONPATH"] = str(site)
    world.run("integrate", "--yes")
    (pdf / "SKILL.md").write_text("No frontmatter")

    first, second = (world.run("--session-start", "copilot").stdout for _ in range(2))

    assert "pdf is newly broken" in first
    assert second == ""
    assert not (site / "refused").exists(), (site / "refused").read_text()
