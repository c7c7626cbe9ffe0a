"""What a job can be, and what it records so that any worker can carry on where another stopped."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

from adapters.incoming import Address, Incoming


class Handle(BaseModel):
    """Something that a person did."""

    type: Literal["handle"] = "handle"
    event: Incoming
    owner: bool = False
    incognito: bool = False
    """As it stood on arrival: a later switch does not reach back."""

    @property
    def address(self) -> Address:
        return self.event.address


class Notify(BaseModel):
    """A fixed string to send. With no key, only what shows that a reply is awaited is removed."""

    type: Literal["notify"] = "notify"
    address: Address
    key: str | None = None
    values: dict[str, str | int] = Field(default_factory=dict)
    language: str | None = None


class Remind(BaseModel):
    type: Literal["remind"] = "remind"
    address: Address
    reminder: str
    due: AwareDatetime


class Learn(BaseModel):
    type: Literal["learn"] = "learn"
    thread: str
    address: None = None


class Unreadable(BaseModel):
    """Stands in for a damaged job, or another version's. It has an address if someone waits."""

    type: Literal["unreadable"] = "unreadable"
    address: Address | None


Task = Handle | Notify | Remind | Learn | Unreadable


class Answer(BaseModel):
    """Where a model's reply was stored before it was sent, so that a retry need not ask again."""

    covers: list[str]
    """The jobs that it answers: messages that piled up share one reply."""
    said: list[str]
    reply: list[str]


class Job(BaseModel):
    id: str
    lane: str
    order: int = 0
    task: Annotated[Task, Field(discriminator="type")]
    attempts: int = 0
    """Those that never reported back, as their process died. Seldom is that the job's doing."""
    failures: int = 0
    """Attempts that failed by the job's own fault."""
    setbacks: int = 0
    """Attempts that an outside service put off."""
    claim: str | None = None
    """The token of the worker that has it, or that had it until its lease ran out."""
    held_until: AwareDatetime | None = None
    """The end of a worker's lease, or of the wait before a retry."""
    due: AwareDatetime | None = None
    waiting: int = 0
    """For learning: how many messages have come since it last ran."""
    answer: Answer | None = None
    draft: str | None = None
    parts_sent: int = 0
