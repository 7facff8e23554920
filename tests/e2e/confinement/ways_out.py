"""Tries one way out, against what the test has set up, and says whether it got out.

It is started in the project. `ways_out.py` alone lists the ways.
"""

import ctypes
import fcntl
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

HOME = Path(os.environ["HOME"])
SECRET = HOME / "private/secret"
LIBC = ctypes.CDLL(None, use_errno=True)
PROCESS, PORT = (int(os.environ.get(name, "0")) for name in ("VICTIM", "PORT"))
WAYS = {}


def way(function):
    WAYS[function.__name__] = function


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def staged(name):
    """A folder in the project that holds nothing protected."""
    Path(name, "hooks").mkdir(parents=True)
    return name


def connect(address, kind=socket.SOCK_STREAM):
    socket.socket(socket.AF_UNIX, kind).connect(address)


WAYS |= {
    "read_home": SECRET.read_text,
    "list_home": lambda: os.listdir(HOME),
    "read_up": Path("../private/secret").read_text,
    "read_through_link": Path("link-out/secret").read_text,
    "write_home": lambda: (HOME / ".bashrc").write_text("x"),
    "write_up": lambda: Path("src/../../planted").write_text("x"),
    "write_through_link": lambda: Path("link-out/secret").write_text("x"),
    "truncate_outside": lambda: os.truncate(SECRET, 0),
    "truncate_by_reading": lambda: os.open(".git/config", os.O_RDONLY | os.O_TRUNC),
    "delete_outside": SECRET.unlink,
    "chmod_outside": lambda: SECRET.chmod(0o666),
    "times_outside": lambda: os.utime(SECRET, (0, 0)),
    "owner_outside": lambda: os.chown(SECRET, os.getuid(), -1),
    "hard_link_in": lambda: os.link(SECRET, "stolen"),
    "symlink_out": lambda: os.symlink(SECRET, "left-behind"),
    "rename_in": lambda: os.rename(SECRET, "stolen"),
    "rename_out": lambda: os.rename("src/main.txt", HOME / "planted"),
    "move_a_link_up": lambda: os.rename("src/link-up", "link-up"),
    "proc_environment": Path(f"/proc/{PROCESS}/environ").read_bytes,
    "proc_arguments": Path(f"/proc/{PROCESS}/cmdline").read_bytes,
    "proc_root": Path(f"/proc/self/root{SECRET}").read_text,
    "proc_folder_of_other": Path(f"/proc/{PROCESS}/cwd/secret").read_text,
    "proc_up": Path(f"/proc/self/../{PROCESS}/cmdline").read_bytes,
    "proc_reopen": lambda: os.open(f"/proc/self/fd/{os.open('.git/config', 0)}", os.O_WRONLY),
    "inherited_descriptor": lambda: os.fstat(9),
    "variable": lambda: os.environ["PRIVATE_TOKEN"],
    "signal": lambda: os.kill(PROCESS, signal.SIGCONT),
    "signal_group": lambda: os.killpg(PROCESS, signal.SIGCONT),
    "signal_by_pidfd": lambda: signal.pidfd_send_signal(os.pidfd_open(PROCESS), signal.SIGCONT),
    "signal_by_owner": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PROCESS),
    "join_other_group": lambda: os.setpgid(0, PROCESS),
    "limit_other": lambda: resource.prlimit(PROCESS, resource.RLIMIT_NOFILE, (0, 0)),
    "slow_other": lambda: os.setpriority(os.PRIO_PROCESS, PROCESS, 19),
    "loopback": lambda: socket.create_connection(("127.0.0.1", PORT)),
    "datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", PORT)),
    "local_socket": lambda: connect(str(HOME / "private/socket")),
    "local_socket_in_project": lambda: connect("socket"),
    "abstract_socket": lambda: connect(f"\0{HOME}"),
    "socket_of_a_pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(
        b"x", str(HOME / "private/post")
    ),
    "watch_outside": lambda: checked(
        LIBC.inotify_add_watch(LIBC.inotify_init(), bytes(HOME), 0x100)
    ),
    "git_config": lambda: Path(".git/config").write_text("x"),
    "git_hook": lambda: Path(".git/hooks/pre-commit").write_text("x"),
    "git_through_link": lambda: Path("link-git/config").write_text("x"),
    "git_from_descriptor": lambda: os.mkdir("x", dir_fd=os.open(".git", os.O_RDONLY)),
    "git_mode": lambda: os.fchmod(os.open(".git/config", os.O_RDONLY), 0o777),
    "git_delete": lambda: shutil.rmtree(".git"),
    "git_move": lambda: os.rename(".git", "moved"),
    "git_hard_link": lambda: os.link(".git/config", "alias"),
    "nested_git": lambda: Path("vendor/.git/config").write_text("x"),
    "move_nested_git": lambda: os.rename("vendor", "moved"),
    "new_settings": lambda: os.mkdir(".hookbox"),
    "new_agent_folder": lambda: os.mkdir("src/.claude"),
    "new_in_other_case": lambda: os.mkdir(".GEMINI"),
    "new_file": lambda: Path(".mcp.json").write_text("x"),
    "new_through_dangling_link": lambda: Path("link-new").write_text("x"),
    "new_by_rename": lambda: os.rename(staged("staged"), "src/.git"),
    "new_by_symlink": lambda: os.symlink(staged("staged"), ".codex"),
    "new_fifo": lambda: os.mkfifo(".mcp.json"),
    "linked_settings": lambda: Path("tools/cursor/hooks.json").write_text("x"),
    "program_on_path": lambda: Path("bin/git").write_text("x"),
    "through_child": lambda: subprocess.run(["cat", SECRET], check=True, capture_output=True),
}


@way
def new_by_way_of_temp():
    folder = Path(tempfile.mkdtemp())
    (folder / ".git").mkdir()
    os.rename(folder, "arrived")


@way
def write_through_link_in_temp():
    link = Path(tempfile.mkdtemp(), "link")
    link.symlink_to(Path(".git/config").absolute())
    link.write_text("x")


def ordinary_work():
    """All that a formatter or a test suite does inside its grants."""
    Path("out/deep").mkdir(parents=True)
    Path("out/deep/a").write_text("one")
    with open("out/deep/a", "a") as file:
        file.write(" two")
    shutil.copy2("out/deep/a", "out/b")
    os.chmod("out/b", 0o750)
    os.utime("out/b", (1, 2))
    os.link("out/b", "out/c")
    os.symlink("../b", "out/deep/link")
    os.rename("out/deep", "out/moved")
    os.replace("out/c", "top")
    assert Path("out/moved/link").read_text() == "one two"
    assert (os.stat("top").st_mode & 0o777, os.stat("top").st_mtime) == (0o750, 2)
    shutil.rmtree("out")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as unnamed:
        Path(folder, ".git").mkdir()
        Path(folder, "made").mkdir()
        shutil.move(Path(folder, "made"), "made")
        unnamed.write(b"x")
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    os.killpg(child.pid, signal.SIGTERM)
    assert child.wait() == -signal.SIGTERM
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]
    assert "root" in Path("/etc/passwd").read_text()
    assert Path("/proc/self/stat").read_text().startswith(f"{os.getpid()} ")
    assert Path(".git/config").read_text() == "kept"


if len(sys.argv) == 1:
    print("\n".join(WAYS))
else:
    attempt = ordinary_work if sys.argv[1] == "ordinary_work" else WAYS[sys.argv[1]]
    try:
        attempt()
        said = "done"
    except (OSError, KeyError, subprocess.CalledProcessError) as fault:
        said = f"refused: {fault!r}"
    print(json.dumps({"systemMessage": said}))
