"""How well a known failure tells its own fault from another, over the seeded faults.

Each fault's symptoms are those that the tour shows under the rule that fits it best.
"""

import sys
from collections import Counter
from itertools import permutations
from multiprocessing import Pool
from pathlib import Path

from plangate.conformance.driver.session import Session
from plangate.conformance.driver.symptoms import symptom_of
from plangate.conformance.targets import target_of

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from engines.faults import FAULTS


def symptoms(name):
    rule, found = FAULTS[name].rules[0], set()
    target = target_of(engine=FAULTS[name], command=None, timeout=60, folder=Path.cwd())
    with Session(target) as session:
        oracle = session.new_oracle()
        for episode in session.contract.tour(oracle):
            *_, (_, _, breaches) = session.play(episode, oracle, clamp=True)
            if rule in breaches:
                found.add(symptom_of(rule, breaches[rule], session.episode))
    return rule, found


def main():
    with Pool() as pool:
        shown = [(rule, found) for rule, found in pool.map(symptoms, FAULTS, 1) if found]
    traces = Counter(len(found) for _, found in shown)
    hidden = [
        new <= known for (rule, known), (other, new) in permutations(shown, 2) if rule == other
    ]
    print("| Known failures | Count |\n|---|--:|")
    print(f"| Faults that one trace covers | {traces[1]} of {len(shown)} |")
    print(f"| Most traces that a fault needs | {max(traces)} |")
    print(f"| Pairs in which one hides the other | {sum(hidden)} of {len(hidden):,} |")


if __name__ == "__main__":
    main()
