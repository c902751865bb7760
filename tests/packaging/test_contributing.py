"""CONTRIBUTING.md walks through code that is really there."""

import re


def test_each_excerpt_is_in_the_file_that_it_names(root):
    guide = (root / "CONTRIBUTING.md").read_text()
    excerpts = re.findall(r"```\w+\n *// (\S+)\n(.*?)```", guide, re.DOTALL)
    assert excerpts
    for path, excerpt in excerpts:
        assert " ".join(excerpt.split()) in " ".join((root / path).read_text().split()), path


def test_each_file_of_the_walk_has_a_part_of_the_instruction(root):
    walk = (root / "CONTRIBUTING.md").read_text().partition("5. **")[2]
    paths = re.findall(r"`(\w+/\S+\.\w+)`", walk)
    assert paths
    for path in paths:
        assert re.search(r"queue_discard|(Queue|kHeap)Discard", (root / path).read_text()), path
