"""Renders findings as Markdown."""

from docsync.model import Finding


def render_report(findings: dict[str, list[Finding]], problems: list[Finding]) -> str:
    sections = findings | ({"Files not fully checked": problems} if problems else {})
    blocks = ["# Doc-code sync report"]
    for heading, entries in sections.items():
        items = "\n".join(f"- `{entry.location}`: {entry.message}" for entry in entries)
        blocks += [f"## {heading}", items or "None."]
    return "\n\n".join(blocks) + "\n"
