"""One extractor a language, chosen by file suffix."""

from pathlib import PurePosixPath

from docsync.extractors import go, python, solidity, typescript
from docsync.model import Source

EXTRACTORS = {
    ".ts": typescript.extract,
    ".tsx": typescript.extract,
    ".sol": solidity.extract,
    ".py": python.extract,
    ".go": go.extract,
}


def extract(path: str, code: str) -> Source:
    return EXTRACTORS[PurePosixPath(path).suffix](path, code)
