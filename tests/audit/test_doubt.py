"""Where rows leave order and rounds open, no lawful history is accused."""

from random import Random

import pytest
from ledgers import REPORTS, Tables, audited


def lawful_story(random, rounds):
    """Judges answer late and completions lose their race, far more often than in any walk."""
    words, waiting = ["PENDING_REVIEW"], []

    def add(word):
        words.append(word)
        while waiting and random.random() < 0.25:
            late = waiting.pop(random.randrange(len(waiting)))
            words.append(f"{random.choice(['met', 'partial', 'unmet'])}@{late}")

    for number in range(1, rounds + 1):
        add("EXECUTING")
        add("INTEGRATING")
        if random.random() < 0.2:
            continue
        add("EVALUATING")
        while random.random() < 0.3:
            add("met")
        if number == rounds and random.random() < 0.6:
            words.append("met")
            add("COMPLETED")
        elif random.random() < 0.4:
            add("unmet")
        else:
            waiting.append(number)
    return " ".join(words)


@pytest.mark.parametrize("seconds", [1, 3, 10**6])
def test_no_mix_of_late_answers_lost_races_and_equal_times_is_accused(seconds, tmp_path):
    random, tables = Random(seconds), Tables()
    for number in range(60):
        tables.tell(f"p{number}", lawful_story(random, 1 + number % 5))
    tables.tell("long", lawful_story(random, 25 if seconds > 3 else 100))
    tables = tables.retimed(lambda time: int(time.timestamp()) // seconds * seconds)
    for view in (tables.without("seq"), tables.without("seq", "round")):
        report = audited(view.sqlite(tmp_path))
        assert report.findings == []
        assert report.exit_code == (0 if "round" in view.columns[REPORTS] else 2)
