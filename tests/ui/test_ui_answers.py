from stbtm.ui.answers import Answers


def test_the_least_recently_used_answer_makes_room():
    answers = Answers(most_bytes=2500)
    for key in "abac":
        answers.get(key, lambda: bytes(1000))
    assert [answers.get(key, lambda: None) for key in "acb"] == [bytes(1000), bytes(1000), None]


def test_changing_an_answer_does_not_change_the_next():
    answers = Answers()
    answers.get("a", lambda: [1]).append(2)
    assert answers.get("a", list) == [1]
