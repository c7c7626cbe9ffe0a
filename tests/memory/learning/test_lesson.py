import json

import pytest

from memory.learning.lesson import MalformedLessonError, parse_lesson

ANSWER = '{"digest": "Ana keeps bees.", "facts": [{"from": [1], "text": "Keeps bees"}]}'


def proposal(**fields):
    return parse_lesson(json.dumps({"facts": [{"text": "Keeps bees"} | fields]})).facts[0]


@pytest.mark.parametrize("wrapping", ["%s", "Sure {as asked}: %s Done!", "```json\n%s\n```"])
def test_json_is_found_amid_other_text(wrapping):
    lesson = parse_lesson(wrapping % ANSWER)
    assert (lesson.digest, [fact.text for fact in lesson.facts]) == (
        "Ana keeps bees.",
        ["Keeps bees"],
    )


def test_an_answer_cut_off_anywhere_is_malformed():
    for length in range(len(ANSWER)):
        with pytest.raises(MalformedLessonError):
            parse_lesson(ANSWER[:length])


@pytest.mark.parametrize("answer", ["No facts.", '{"digest": "Hm"}', '{"facts": ["Keeps bees"]}'])
def test_an_answer_of_another_shape_is_not_taken_for_no_facts(answer):
    with pytest.raises(MalformedLessonError):
        parse_lesson(answer)


@pytest.mark.parametrize("written", [2, "2", [2], "F2", ["F2"]])
def test_a_reference_is_read_however_it_is_written(written):
    fact = proposal(**{"from": written, "same": written, "replaces": written})
    assert fact.sources == fact.same == fact.replaces == [2]


@pytest.mark.parametrize(("written", "read"), [(0, 1), (99, 10), ("7/10", 7), ("high", 5)])
def test_importance_is_kept_in_range(written, read):
    assert proposal(importance=written).importance == read


def test_an_unknown_kind_costs_no_fact():
    assert proposal(kind="hobby").kind == "event"


@pytest.mark.parametrize("trait", ["instructions", "age", ["name"]])
def test_only_the_profiles_traits_can_be_learnt(trait):
    assert proposal(trait=trait, value="x").trait is None


@pytest.mark.parametrize("digest", ["...", "One or two sentences on who said what.", None])
def test_a_copy_of_the_template_is_no_digest(digest):
    assert parse_lesson(json.dumps({"digest": digest, "facts": []})).digest == ""


@pytest.mark.parametrize(
    ("text", "read"), [("Ana replaces F1", ""), ("Ana loves F1", "Ana loves F1")]
)
def test_a_fact_that_parrots_the_instructions_is_left_empty(text, read):
    assert proposal(text=text).text == read
