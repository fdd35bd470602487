"""The progress of a long check, shown only on a terminal."""

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(unit: str, total: int | None = None) -> "tqdm[NoReturn]":
    from tqdm import tqdm  # slow to import

    return tqdm(unit=f" {unit}", total=total, delay=1, mininterval=0.2, leave=False, disable=None)
