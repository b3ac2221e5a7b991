"""Measures how well corrections are told from other follow-up prompts.

uv run benchmarks/corrections.py PROMPTS.jsonl [--errors]

Each line of the file is {"prompt": TEXT, "is_correction": true or false}.
"""

import argparse
from pathlib import Path

import msgspec

from skillwarden.handlers.agents.transcripts.corrections import is_correction


class Case(msgspec.Struct):
    prompt: str
    is_correction: bool


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part} of {whole})" if whole else "unknown (0 of 0)"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the rules that notice corrections.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the prompts judged wrongly")
    options = parser.parse_args()
    try:
        cases = msgspec.json.Decoder(Case).decode_lines(options.file.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(f"{options.file}: {error}")
    judged = [(case, is_correction(case.prompt)) for case in cases]
    right = sum(case.is_correction and found for case, found in judged)
    print(f"Prompts: {len(cases)}")
    print(f"Precision: {share(right, sum(found for _, found in judged))}")
    print(f"Recall: {share(right, sum(case.is_correction for case in cases))}")
    for case, found in judged if options.errors else ():
        if found != case.is_correction:
            print("False alarm:" if found else "Missed:", repr(case.prompt))


if __name__ == "__main__":
    main()
