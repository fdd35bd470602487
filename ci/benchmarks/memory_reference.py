"""The reference engine over a dict, for runs that exercise its decisions and not its storage."""

from plangate.reference_impl.adapter import Adapter


class MemoryStore:
    def __init__(self):
        self.saved = {}

    def names(self):
        return list(self.saved)

    def load(self, name):
        return self.saved.get(name)

    def save(self, before, after):
        self.saved[after.name] = after


class MemoryAdapter(Adapter):
    def __init__(self):
        self.memory = MemoryStore()
        super().__init__()

    def open_store(self):
        return self.memory

    def reset(self, **fields):
        self.memory = MemoryStore()
        return super().reset(**fields)
