"""The commands that people run in hooks on a Mac use nothing that only Linux has."""

import json

import pytest

from support.homes import write_skill

# Attempts are also written down, as the caller may swallow the error.
NOT_LINUX = """
import fcntl, os, select, signal, socket, sys, time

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

def is_linux_only(event, subject):
    if event == "import":
        return subject.startswith(("jeepney", "dbus", "watchdog.observers.inotify"))
    if event in ("open", "os.listdir", "os.scandir"):
        return f"{subject}/".startswith(("/proc/", "/sys/"))
    return False

def refuse(event, arguments):
    if event == "ctypes.dlsym":
        refused = arguments[1] in ("malloc_trim", "prctl", "inotify_init")
    else:
        refused = arguments and is_linux_only(event, arguments[0])
    if refused:
        with open(os.path.join(os.path.dirname(__file__), "refused"), "a") as file:
            print(event, *arguments[:2], file=file)
        raise (ImportError if event == "import" else FileNotFoundError)(arguments[0])

sys.addaudithook(refuse)
open(os.path.join(os.path.dirname(__file__), "loaded"), "w").close()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["check", "--skill", "pdf"],
        ["evaluate"],
        ["simulate", "Merge these PDF files"],
        ["simulate", "--conflicts"],
        ["trigger", "--skill", "pdf", "--heuristic"],
    ],
    ids=" ".join,
)
def test_the_result_is_the_same(world, command):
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
    on_linux = world.run(*command).stdout, world.json(*command)
    site = world.root / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(NOT_LINUX)
    world.env["PYTHONPATH"] = str(site)

    elsewhere = world.run(*command).stdout, world.json(*command)

    assert (site / "loaded").exists()
    assert not (site / "refused").exists(), (site / "refused").read_text()
    assert elsewhere == on_linux
