"""The people, and a model whose every answer names the messages that it answers."""

import re
import time

from tests.fakes.model import Fail, Respond, learn_everything
from tests.fakes.telegram import FakeTelegram

PEOPLE_PER_GROUP = 20
SHARE_IN_GROUPS = 0.15
ENDING = "That is all."
TOPICS = ("kites", "bees", "tram tickets", "the oboe", "ferns", "pottery", "swimming", "maps")


def numbers_in(text):
    return [int(number) for number in re.findall(r"\bnote(\d+)\b", text)]


class TimedTelegram(FakeTelegram):
    def __init__(self):
        super().__init__()
        self.written_at = {}
        """When each of the bot's messages was last posted or edited, by chat and message id."""

    async def _run(self, call, token):
        result = await super()._run(call, token)
        if call.method in ("sendMessage", "editMessageText"):
            self.written_at[result["chat"]["id"], result["message_id"]] = time.monotonic()
        return result


class Crowd:
    def __init__(self, telegram, size, chance):
        self._chance = chance
        self._people = [telegram.person(f"Person {n}") for n in range(size)]
        self._groups = [telegram.group(f"Group {n}") for n in range(0, size, PEOPLE_PER_GROUP)]
        self.sent = []
        """A message's number is its place here."""

    def speak(self):
        chance = self._chance
        who = chance.randrange(len(self._people))
        group = self._groups[who // PEOPLE_PER_GROUP] if chance.random() < SHARE_IN_GROUPS else None
        text = f"I wrote note{len(self.sent)} about {chance.choice(TOPICS)}"
        self.sent.append(self._people[who].say(text, group, mention=bool(group)))


def script(model, error_rate, chance):
    def answer(request):
        notes = " ".join(f"note{number}" for number in numbers_in(request.new_message))
        return Respond([chance.uniform(0, 0.3), f"On {notes}. ", chance.uniform(0, 0.2), ENDING])

    def unreliable(respond):
        failures = (Fail(500), Fail(503), Fail(429), Respond(["Cut"], finished=False), "")
        return lambda request: (
            chance.choice(failures) if chance.random() < error_rate else respond(request)
        )

    model.scripts |= {"answer": unreliable(answer), "learning": unreliable(learn_everything)}
