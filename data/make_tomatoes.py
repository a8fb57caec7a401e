"""Generate tomatoes.csv. Run this from the repository's root: python -m data.make_tomatoes"""

from pathlib import Path

import numpy as np

from exercises.lesson8 import generate_tomatoes

if __name__ == "__main__":
    plants, harvest = generate_tomatoes(np.random.default_rng(8), 400)
    plants.assign(harvest=harvest).to_csv(Path(__file__).with_name("tomatoes.csv"), index=False, lineterminator="\n")
