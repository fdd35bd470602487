"""An engine must keep each text as it was sent."""

from unicodedata import normalize

import pytest
from driving import target
from engines.base import Engine
from profile_faults import declaring

from plangate.conformance.driver.session import Session

CHANGES = {
    "trims the start": str.lstrip,
    "trims the end": str.rstrip,
    "folds case": lambda text: text.replace("É", "é"),
    "composes": lambda text: normalize("NFC", text),
    "decomposes": lambda text: normalize("NFD", text),
    "has three bytes a character": lambda text: "".join(c for c in text if c <= "\uffff"),
}
# The keys under which each text travels, the profile that shows it, and the rule that then fires.
TEXTS = {
    "name": ({"initiative"}, None, "wrong-reply"),
    "item": ({"id", "item"}, None, "wrong-reply"),
    "option": ({"options", "option"}, None, "wrong-reply"),
    "criterion": ({"criteria", "criterion"}, None, "report-lost"),
    "evidence": ({"evidence"}, None, "report-lost"),
    "assembly's criterion": ({"criteria", "criterion"}, "assembly-shape", "assembly-brief"),
    "artifact": ({"artifacts"}, "judge-sandbox", "judge-material"),
    "objective": ({"objective"}, "judge-sandbox", "judge-material"),
    "test command": ({"command"}, "judge-sandbox", "judge-material"),
}


def changing(engine, keys, change):
    """An engine that changes those texts on their way in, and is otherwise sound."""

    def changed(value, key=None):
        if isinstance(value, dict):
            return {name: changed(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [changed(each, key) for each in value]
        return change(value) if key in keys else value

    class Changing:
        def __init__(self):
            self.engine = engine()

        def __getattr__(self, op):
            method = getattr(self.engine, op)
            return lambda **fields: method(**changed(fields))

    return Changing


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("text", TEXTS)
def test_the_tour_finds_a_changed_text(text, change):
    keys, profile, rule = TEXTS[text]
    engine = changing(declaring(profile) if profile else Engine, keys, CHANGES[change])
    with Session(target(engine)) as session:
        oracle = session.new_oracle()
        episodes = (
            each for each in session.contract.tour(oracle) if not profile or "profiles" in each[0]
        )
        played = (
            each for episode in episodes for each in session.play(episode, oracle, clamp=True)
        )
        assert rule in next(breaches for _, _, breaches in played if breaches)
