import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.formatting import from_markdown, from_plain
from adapters.discord.splitting import split

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = [
    *"*_~|`\\<>[]()#-+:! \n",
    *("**", "```", "\n\n", "\n```py\n", "\n- ", "\n1. ", "\n> ", "\n|-|-|\n", "&amp;", "<@1>"),
    *("word", "Đà", "7", "🧑‍🚀", "漢", " https://a.example/x_y "),
]
texts = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


def shown(message):
    """What Discord makes of escapes and bracketed links."""
    return re.sub(r"\\([^\w\s]|_)|<(https?://[^\s>]+)>", lambda sign: sign[1] or sign[2], message)


def units(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("set max_speed when a<b & 2*3 [draft", r"set max\_speed when a<b & 2\*3 [draft"),
        ("2*3*4, List<String>, __init__", r"2\*3\*4, List<String>, \_\_init\_\_"),
        ("<div>\nx &lt; y\n</div>", "<div>\nx &lt; y\n\\</div>"),
        ("**bold** _em_ ~~gone~~ `a*b` ``a`b``", "**bold** *em* ~~gone~~ `a*b` `` a`b ``"),
        ("#### Deep\n> one\n> two", "### Deep\n\n> one\n> two"),
        ("3. a\n   * b\n4. c", "3. a\n   - b\n4. c"),
        ("- run\n  ```sh\n  ls *\n  ```\n- done", "- run\n```sh\nls *\n```\n- done"),
        ("[docs](https://a.example/x_y)", "[docs](<https://a.example/x_y>)"),
        ("see https://a.example/x_y.", "see <https://a.example/x_y>."),
        ("[a_b](https://a.example) [c](d.md)", r"a\_b (<https://a.example>) c (d.md)"),
        ("|a|漢字|\n|-|-|\n|**long**|1|", "```\na    | 漢字\n---- | ----\nlong | 1\n```"),
        (f"|k|v|\n|-|-|\n|a|{'x' * 70}|", f"**k**: a\n**v**: {'x' * 70}"),
        ("````\n```\n````", "```\n`\u200b`\u200b`\n```"),
        ("a || b || c", r"a \|\| b \|\| c"),
    ],
)
def test_markdown_in_discords_dialect(markdown, expected):
    assert split(from_markdown(markdown)) == [expected]


@pytest.mark.parametrize("markdown", ["|a|\n|-|\n|b|extra|", f"{'*' * 900}a{'*' * 900}"])
def test_what_markdown_cannot_hold_is_shown_as_written(markdown):
    assert "".join(map(shown, split(from_markdown(markdown)))) == markdown


def test_plain_text_has_no_markup_left():
    (message,) = split(from_plain("# a\n- b\n5. c\n> <@1> [d](e) -# f"))
    assert message == "\\# a\n\\- b\n5\\. c\n\\> \\<@1> [d]\\(e) -# f"


def test_a_long_code_block_is_reopened_at_each_cut():
    code = [f"    value_{number} = {number} * 2" for number in range(220)]
    prose = "A sentence with **two words** in bold. " * 58
    messages = split(from_markdown("\n".join([prose, "```python", *code, "```", prose])))
    assert max(map(len, messages)) <= 2000
    blocks = [re.findall(r"```python\n(.*?)\n```", message, re.DOTALL) for message in messages]
    assert "\n".join(block for found in blocks for block in found).splitlines() == code
    assert all(message.endswith(("bold.", "```")) for message in messages)


def test_a_cut_avoids_links_and_emphasis():
    text = "word " * 8 + "[a link](https://a.example/?q=1) and **some bold words here** end"
    messages = split(from_markdown(text), 60)
    assert any("[a link](<https://a.example/?q=1>)" in message for message in messages)
    assert any("**some bold words here**" in message for message in messages)


@quick
@given(texts)
def test_plain_text_shows_character_for_character(text):
    messages = split(from_plain(text), 100)
    assert all(0 < units(message) <= 100 for message in messages)
    assert "".join("".join(map(shown, messages)).split()) == "".join(text.split())


@quick
@given(texts)
def test_markdown_keeps_its_words_and_closes_its_code(text):
    messages = split(from_markdown(text), 100)
    for message in messages:
        assert 0 < units(message) <= 100
        assert len(re.findall("^```", message, re.MULTILINE)) % 2 == 0
    assert all("".join(messages).count(sign) >= text.count(sign) for sign in "wĐ7🚀漢")
