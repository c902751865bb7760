"""The manual's pages and blocks of code. docs/testing.md says what is asked of each block.

A test that takes `python_block` or `cpp_block` is run for each block of that language, and one that
takes `shell_blocks` for each page that has any. Those in exemptions.yaml are left out.
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    line: int  # Of its first line of code.
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def matches(self, exemption):
        return self.page == exemption["page"] and any(
            words in self.text for words in exemption["blocks"]
        )


def _blocks(page):
    text = (ROOT / page).read_text()
    return [
        Block(page, text.count("\n", 0, fence.start(2)) + 1, fence[1], textwrap.dedent(fence[2]))
        for fence in FENCE.finditer(text)
    ]


PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
BLOCKS = [block for page in PAGES for block in _blocks(page)]
EXEMPTIONS = yaml.safe_load((HERE / "exemptions.yaml").read_text())
RUN = {"python": ["python"], "cpp": ["cpp"], "shell": ["sh", "console"]}


def _to_run(kind):
    return [b for b in BLOCKS if b.language in RUN[kind] and not any(map(b.matches, EXEMPTIONS))]


def pytest_generate_tests(metafunc):
    for kind in ("python", "cpp"):
        if f"{kind}_block" in metafunc.fixturenames:
            metafunc.parametrize(f"{kind}_block", _to_run(kind), ids=str)
    if "shell_blocks" in metafunc.fixturenames:
        pages = {}
        for block in _to_run("shell"):
            pages.setdefault(block.page, []).append(block)
        metafunc.parametrize("shell_blocks", pages.values(), ids=list(pages))


@pytest.fixture(scope="session")
def prose():
    """The text of each page outside its blocks."""
    return {page: FENCE.sub("", (ROOT / page).read_text()) for page in [*PAGES, "CONTRIBUTING.md"]}


@pytest.fixture(scope="session")
def blocks():
    return BLOCKS


@pytest.fixture(scope="session")
def blocks_to_run():
    """Those of each kind: python, cpp and shell."""
    return {kind: _to_run(kind) for kind in RUN}


@pytest.fixture(scope="session")
def exemptions():
    return EXEMPTIONS


@pytest.fixture
def checkout(root, programs, tmp_path):
    """A folder that has what examples read in a checkout, and takes what they write."""
    (tmp_path / "examples").symlink_to(root / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/bin").symlink_to(programs)
    return tmp_path
