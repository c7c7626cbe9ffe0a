"""Some models think aloud between tags. That is never shown or stored."""

import re

_NAMES = "think|thinking|thought|reasoning"
_BLOCK = re.compile(rf"\s*<({_NAMES})>.*?(</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_UNOPENED = re.compile(r"\A(?:(?!<think>|`).)*?</think>", re.DOTALL)
_CODE_OR_BLOCK = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]*`)|<think>.*?(?:</think>|\Z)", re.DOTALL)
_HALF_A_TAG = re.compile(r"</?[a-z]{0,9}\Z", re.IGNORECASE)


def without_reasoning(text: str, *, finished: bool = True) -> str:
    """Tags inside code are the answer's own. Mid-stream, what may become a tag is held back."""
    if "<" in text:
        while leading := _BLOCK.match(text):
            text = text[leading.end() :]
        if "</think>" in text:  # Some chat templates open the tag themselves, in the prompt.
            text = _UNOPENED.sub("", text)
        text = _CODE_OR_BLOCK.sub(lambda found: found[1] or "", text)
        if not finished:
            text = _HALF_A_TAG.sub("", text)
    return text.strip()
