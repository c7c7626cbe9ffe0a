"""Line editing, and answers drawn as they are written."""

from collections.abc import Iterable

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from rich.console import Console, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from adapters.terminal.markdown import ModelMarkdown


class CommandCompleter(Completer):
    def __init__(self, help_by_line: dict[str, str]) -> None:
        self._help_by_line = help_by_line

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        typed = document.text_before_cursor
        for line, help_text in self._help_by_line.items():
            if typed and line.startswith(typed) and (" " in line) == (" " in typed):
                yield Completion(line, -len(typed), display_meta=help_text)


class InteractiveScreen:
    def __init__(self, welcome: str, help_by_line: dict[str, str]) -> None:
        self._welcome = welcome
        self._console = Console()
        self._session = PromptSession[str]("› ", completer=CommandCompleter(help_by_line))
        self._draft: Live | None = None

    async def read_line(self) -> str | None:
        if self._welcome:
            self._console.print(Text(self._welcome, style="dim"))
            self._welcome = ""
        try:
            # Signals and stray exceptions stay with the handlers that the program has set.
            return await self._session.prompt_async(
                handle_sigint=False, set_exception_handler=False
            )
        except (EOFError, KeyboardInterrupt):
            return None

    async def show(self, text: str, *, markdown: bool = False) -> None:
        async with in_terminal():  # Lifts a half-typed line out of the way, then puts it back.
            self._console.print(ModelMarkdown(text) if markdown else Text(text))
            self._console.line()

    def show_draft(self, markdown: str) -> None:
        if self._draft is None:
            self._draft = Live(Spinner("dots"), console=self._console, transient=True)
            self._draft.start(refresh=True)
        if markdown:
            self._draft.update(self._last_screenful(markdown), refresh=True)

    def clear_draft(self) -> None:
        if self._draft is not None:
            self._draft.stop()
            self._draft = None

    def _last_screenful(self, markdown: str) -> RenderableType:
        """Lines that have scrolled off the screen could not be redrawn."""
        lines = self._console.render_lines(ModelMarkdown(markdown), pad=False)
        return SegmentLines(lines[-max(self._console.height - 2, 1) :], new_lines=True)
