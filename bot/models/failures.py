"""How a model call fails. The type says what to do; no message repeats the provider's own words,
which may quote the prompt."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import openai
from langchain_core.exceptions import ContextOverflowError

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum context|too many tokens|prompt is too long"
    r"|input token count|reduce the length",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[ _](quota|balance|credit)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid)", re.IGNORECASE)
_KNOWN_CODES = {
    "content_filter",
    "context_length_exceeded",
    "insufficient_quota",
    "invalid_api_key",
    "model_not_found",
    "rate_limit_exceeded",
    "unsupported_parameter",
    "unsupported_value",
}
_FEATURES = {
    "usage": re.compile(r"stream_options|include_usage"),
    "pictures": re.compile(r"image|vision|multi-?modal|content must be a string", re.IGNORECASE),
    "tools": re.compile(r"tool|function", re.IGNORECASE),
    "streaming": re.compile(r"\bstream(ing)?\b", re.IGNORECASE),
}


class ModelError(Exception):
    notice = "failures.model"
    """The fixed string that tells the person."""


class UnavailableError(ModelError):
    """Worth another try."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class UnusableAnswerError(UnavailableError):
    """Empty, or cut off."""


class AccountError(ModelError):
    """A bad key, spent credit or wrong name: only the owner can mend it."""

    notice = "failures.account"


class RejectedError(ModelError):
    """The endpoint will not take this request."""

    def __init__(self, cause: str, feature: str | None = None) -> None:
        super().__init__(cause)
        self.feature = feature
        """What it seems to object to."""


class PromptTooLongError(ModelError):
    notice = "failures.too_big"


class CannotSeeError(ModelError):
    notice = "files.cannot_see"


class CannotHearError(ModelError):
    notice = "files.cannot_hear"


class OverBudgetError(ModelError):
    def __init__(self, notice: str) -> None:
        super().__init__(notice)
        self.notice = notice


def classify(error: Exception, features: frozenset[str] = frozenset()) -> ModelError:
    """`features` are the optional ones that the request used."""
    status = getattr(error, "status_code", None)
    code = str(getattr(error, "code", None) or "")
    cause = " ".join(filter(None, (type(error).__name__, status and f"HTTP {status}")))
    cause += f" {code}" if code in _KNOWN_CODES else ""
    if not isinstance(error, openai.APIError):
        is_silence = isinstance(error, TimeoutError | OSError)
        return UnavailableError(cause) if is_silence else UnusableAnswerError(cause)
    said = f"{code} {error.message}"
    if status == 402 or _NO_CREDIT.search(said):
        return AccountError(f"the provider's credit is spent ({cause})")
    if status == 401 or _BAD_KEY.search(said):
        return AccountError(f"the endpoint refuses OPENAI_API_KEY ({cause})")
    if status != 429 and (isinstance(error, ContextOverflowError) or _OVERFLOW.search(said)):
        return PromptTooLongError(cause)
    if not isinstance(error, openai.APIStatusError):
        return UnavailableError(cause)
    feature = next((f for f in _FEATURES if f in features and _FEATURES[f].search(said)), None)
    if status == 413:
        return PromptTooLongError(cause)
    if feature and status in (400, 404, 415, 422, 500, 501):
        return RejectedError(cause, feature)
    if status in (404, 405) or code == "model_not_found":
        return AccountError(f"no such model or path at OPENAI_BASE_URL ({cause})")
    if status in (408, 409, 429) or (error.status_code >= 500 and status != 501):
        return UnavailableError(cause, _retry_after(error.response.headers.get("retry-after")))
    return RejectedError(cause)


def _retry_after(header: str | None) -> float | None:
    try:
        if header and header.endswith("GMT"):
            return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        return min(float(header), 86400) if header else None
    except ValueError:
        return None
