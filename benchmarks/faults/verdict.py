"""Judges a run by what the chats show and what the database holds, never by the bot's word."""

from collections import Counter
from dataclasses import dataclass, field

from benchmarks.faults.crowd import ENDING, numbers_in
from memory.records import Kind


@dataclass
class Delivery:
    replies: int = 0
    apologised: int = 0
    lost: int = 0
    out_of_order: int = 0
    repeated: int = 0
    unexcused: int = 0
    """Repeats whose earlier copy was not being sent at a kill."""
    answered: set = field(default_factory=set)


def judge_chats(sent, in_flight):
    """`in_flight` has the bot's messages that a kill may have kept it from recording."""
    delivery, chats = Delivery(), {}
    for number, message in enumerate(sent):
        chats.setdefault(message.chat, {})[number] = message
    for chat, asked in chats.items():
        _judge_chat(chat, asked, in_flight, delivery)
    return delivery


def _judge_chat(chat, asked, in_flight, delivery):
    answers, apologies, left_behind = {}, [], set()
    for reply in chat.bot_messages:
        numbers = numbers_in(reply.text)
        if reply.text.startswith("Sorry"):
            apologies.append(reply)
        elif not (reply.text.endswith(ENDING) and asked.keys() >= set(numbers)):
            left_behind.add(reply)  # Half an answer.
        else:
            delivery.replies += 1
            for number in numbers:
                if number in answers:
                    left_behind.add(answers[number])
                delivery.out_of_order += number < max(answers, default=0) and number not in answers
                answers[number] = reply
    delivery.answered |= answers.keys()
    delivery.repeated += len(left_behind)
    delivery.unexcused += len(left_behind - in_flight)
    for number in asked.keys() - answers.keys():
        if _has_apology(number, asked[number], answers, apologies):
            delivery.apologised += 1
        else:
            delivery.lost += 1


def _has_apology(number, message, answers, apologies):
    """One names no message, so it counts only where this message's answer would have stood."""
    after = max([message.id, *(reply.id for n, reply in answers.items() if n < number)])
    before = min((reply.id for n, reply in answers.items() if n > number), default=float("inf"))
    return any(after < apology.id < before for apology in apologies)


async def judge_store(database, answered):
    """Of the answered messages: how many are stored twice, and how many not at all.

    A message counts as stored twice if its reply is, and as missing if its reply is.
    """
    copies = {Kind.MESSAGE: Counter(), Kind.REPLY: Counter()}
    async for memory in database.memories.find({"value.kind": {"$in": list(copies)}}, ["value"]):
        copies[memory["value"]["kind"]].update(numbers_in(memory["value"]["text"]))
    twice = {number for counts in copies.values() for number in counts if counts[number] > 1}
    missing = {number for counts in copies.values() for number in answered - counts.keys()}
    return len(twice), len(missing)
