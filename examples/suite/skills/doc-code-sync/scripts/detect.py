"""Compare a project's Markdown with its code and write .docstore/sync-report.md inside it."""

import argparse
import sys
from pathlib import Path

# Bytecode would make an installed skill look modified after every run.
sys.dont_write_bytecode = True

from docsync.project import load_project  # noqa: E402
from docsync.report import render_report  # noqa: E402
from docsync.rules import RULES  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="the project's root folder")
    root = parser.parse_args().project
    if not root.is_dir():
        parser.error(f"{root} is not a folder")

    project = load_project(root)
    for problem in project.problems:
        print(f"warning: {problem.location}: {problem.message}", file=sys.stderr)
    if not project.sources:
        parser.error(f"{root} has no readable TypeScript, Solidity, Python or Go source")

    findings = {category: sorted(set(check(project))) for category, check in RULES}
    report = root / ".docstore" / "sync-report.md"
    try:
        report.parent.mkdir(exist_ok=True)
        report.write_text(render_report(findings, project.problems), encoding="utf-8")
    except OSError as error:
        sys.exit(f"cannot write {report}: {error.strerror}")
    print(f"Wrote {report}. Findings: {sum(map(len, findings.values()))}")


if __name__ == "__main__":
    main()
