"""The manual's links lead somewhere, and none of its blocks escapes the tests."""

import os
import re
from collections import Counter

LINK = re.compile(r"\]\(([^)]*)\)")


def anchors(text):
    """As GitHub makes them, which numbers a heading that comes again."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def links(page, text):
    """The path from the root, and the anchor, of each."""
    for target in LINK.findall(re.sub(r"`[^`\n]*`", "", text)):
        path, _, anchor = target.partition("#")
        yield os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading(root, prose):
    broken = [
        f"{page}: {path}#{anchor}"
        for page, text in prose.items()
        for path, anchor in links(page, text)
        if not (root / path).exists() or (anchor and anchor not in anchors(prose.get(path, "")))
    ]
    assert not broken


def test_the_readme_links_to_every_page(prose):
    linked = {path for path, _ in links("README.md", prose["README.md"])}
    assert not {*prose, "LICENSE"} - linked - {"README.md"}


def test_every_block_is_run_or_exempt(prose, blocks, blocks_to_run, exemptions):
    assert not [page for page, text in prose.items() if "```" in text or "~~~" in text]
    run = {block for kind in blocks_to_run.values() for block in kind}
    assert not [str(b) for b in blocks if b not in run and not any(map(b.matches, exemptions))]


def test_every_exemption_is_of_a_block_and_names_a_real_test_or_a_reason(root, blocks, exemptions):
    for exemption in exemptions:
        for words in exemption["blocks"]:
            assert any(block.matches(exemption | {"blocks": [words]}) for block in blocks), words
        if "test" in exemption:
            path, _, name = exemption["test"].partition("::")
            assert name in (root / path).read_text()
        else:
            assert exemption["reason"]
