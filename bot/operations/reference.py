"""Writes the files that are made from the code: `make docs`."""

import re
from itertools import groupby
from pathlib import Path

from bot.config.settings import Settings, group_of
from bot.turn.graph import build_graph

_ARCHITECTURE = Path("docs/architecture.md")

_EXAMPLE = """\
# Copy this to .env, and remove the # from what you want to set. Every setting is optional.
# Written by `make docs` from bot/config/settings.py.
"""

_PAGE = """\
# Settings

<!-- Written by `make docs` from bot/config/settings.py. -->

Every setting is optional. They come from the environment, and then from `.env` in the folder
where you run `remembot`; [.env.example](../.env.example) is a template. An empty value counts
as unset. A wrong value stops the start with one line that names the setting, and
`remembot doctor` lists all that are wrong.

`.env` may have Windows line ends, a byte-order mark, quotes, spaces around `=`, and `export`.
Values are taken literally, so `$NAME` is not expanded. Other names in it, such as `HTTPS_PROXY`
and `LANGSMITH_TRACING`, are passed on to the libraries.
"""


def generated_files() -> dict[Path, str]:
    example, page = [_EXAMPLE], [_PAGE]
    for group, names in groupby(Settings.model_fields, group_of):
        example.append(f"### {group}\n")
        page.append(f"## {group}\n\n| setting | default | meaning |\n|---|---|---|")
        for name in names:
            field = Settings.model_fields[name]
            default = _as_typed(field.default)
            example.append(f"## {field.description}\n# {name.upper()}={default}\n")
            meaning = str(field.description).replace("*", r"\*")
            page.append(f"| `{name.upper()}` | {default and f'`{default}`'} | {meaning} |")
        page.append("")
    return {
        Path(".env.example"): "\n".join(example),
        Path("docs/settings.md"): "\n".join(page),
        _ARCHITECTURE: _with_graph(_ARCHITECTURE.read_text(encoding="utf-8")),
    }


def _with_graph(page: str) -> str:
    drawing = build_graph(None, None).get_graph().draw_mermaid(with_styles=False)
    return re.sub(r"(?s)(?<=```mermaid\n).*?(?=```)", lambda _: drawing, page)


def _as_typed(default: object) -> str:
    if isinstance(default, bool):
        return str(default).lower()
    text = str(default or "")
    return f'"{text}"' if " " in text else text


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content, encoding="utf-8")
