"""Every relative link in the manual leads to a file, and every anchor to a heading."""

import re
from urllib.parse import unquote

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"`[^`]*`")
HEADING = re.compile(r"^#+ +(.*?) *$", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
ADDRESS = re.compile(r"[a-z]+:")


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub derives them: a heading that repeats gets a number."""
    names = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in HEADING.findall(prose(page))]
    return {f"{name}-{seen}" if (seen := names[:at].count(name)) else name for at, name in enumerate(names)}


def broken_links(page):
    def resolves(link):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or (target.suffix == ".md" and anchor in anchors(target)))

    links = LINK.findall(CODE.sub("", prose(page)))
    return [link for link in links if not ADDRESS.match(link) and not resolves(link)]


def test_the_manuals_links_resolve(root):
    pages = [root / name for name in ("README.md", "CHANGELOG.md", "shaders/README.md")]
    pages += sorted(root.glob("docs/**/*.md"))
    broken = [f"{page.relative_to(root)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `lv-fold` pass\n## Use\n## Use\n```sh\n# comment\n```\n")
    good = ["other.md", "other.md#the-lv-fold-pass", "other.md#use-1", "#top", "https://example.org/a.md"]
    bad = ["gone.md", "other.md#comment", "other.md#use-2", "#use"]
    page = tmp_path / "page.md"
    page.write_text("# Top\n`a[0](b)`\n" + "".join(f"[`two`\nlines]({link})\n" for link in good + bad))
    assert broken_links(page) == bad
