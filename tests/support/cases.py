"""Lays out a case: its commits, files, modes and links. HOME is the folder `home` in it."""

import subprocess

GIT = ["git", "-c", "user.name=case", "-c", "user.email=case@example.com"]


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())


def lay_out(case, root):
    for step in case.get("commits", []):
        write_files(root / step["dir"], step["files"])
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Change"]):
            subprocess.run([*GIT, *words], cwd=root / step["dir"], check=True, capture_output=True)
    for folder in ("home", case["cwd"]):
        (root / folder).mkdir(parents=True, exist_ok=True)
    write_files(root, case["files"])
    for name in case.get("executable", []):
        (root / name).chmod(0o755)
    for name, target in case.get("links", {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
