"""CI edits every program of a test, and a run at the desk only half of them, to stay short."""

import os


def sample(seeds: range) -> range:
    return seeds if os.environ.get("CI") else seeds[: (len(seeds) + 1) // 2]
