"""How much a step's recovery probes are able to say."""

from collections.abc import Sequence

from ...spec.steps import FileProbe, JobProbe, Probe, ReturnedProbe, Step
from .ports import Ended


def can_tell(step: Step, ended: Ended | None) -> bool:
    """Whether its recovery probes have anything to look at: the world, or how its job ended."""
    has_word = ended is not None and not ended.is_lost
    return any(
        has_word if isinstance(probe, JobProbe) else not isinstance(probe, ReturnedProbe)
        for probe in step.recovery
    )


def fits_half_a_file(step: Step) -> bool:
    """Its probes all ask only whether its output is there, as it is from the first line on."""

    def files(probes: Sequence[Probe]) -> set[str | None]:
        return {
            probe.file if isinstance(probe, FileProbe) and _asks_no_more(probe) else None
            for probe in probes
            if not isinstance(probe, JobProbe | ReturnedProbe)
        }

    return None not in files(step.recovery) and files(step.recovery) == files(step.success)


def _asks_no_more(probe: FileProbe) -> bool:
    return not probe.contains and max(probe.min_bytes or 0, probe.min_lines or 0) <= 1
