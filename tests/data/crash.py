"""In a module of its own, because workers cannot import a test file."""

import os
from dataclasses import dataclass


@dataclass
class Fatal:
    """Ends the worker that makes the partition for the `nth` time, as a crash would."""

    tally: str
    nth: int

    def __call__(self, part):
        if 150 in part.index:
            with open(self.tally, "a") as file:
                file.write("x")
            if os.path.getsize(self.tally) == self.nth:
                os._exit(1)
        return part
