"""A starting adapter. Run `plangate conform --engine adapter:Adapter`: it says what to add next.

Each command is a method that returns whether your engine accepted it. Any may be `async`.
"""

from typing import Any


class Adapter:
    def hello(self) -> dict[str, Any]:
        # Declare more capabilities once the lifecycle passes.
        return {"protocol": 1, "name": "my-engine", "capabilities": ["lifecycle"]}

    def reset(self, settings: dict[str, Any], wired: list[str]) -> bool:
        # Start your engine afresh, on empty storage, with fake workers and a fake judge.
        return True

    def state(self) -> dict[str, Any]:
        # Let your engine settle, then describe each initiative by its name.
        return {}
