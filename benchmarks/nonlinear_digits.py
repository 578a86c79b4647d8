"""Correct digits on NIST's 27 nonlinear problems, from each start and from none.

python benchmarks/nonlinear_digits.py FOLDER_OF_DAT_FILES
"""

import sys
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from reference.nist_nonlinear import MODELS, problem

    cases = {name: problem(Path(sys.argv[1]), name) for name in MODELS}
    print("| Start | Estimates: worst | mean | Standard errors: worst | but for Lanczos1 |")
    print("|---|---|---|---|---|")
    for start in (1, 2):
        estimates, errors = np.array([case.digits(case.fit(start)) for case in cases.values()]).T
        others = np.delete(errors, list(cases).index("Lanczos1"))
        figures = (estimates.min(), estimates.mean(), errors.min(), others.min())
        print(f"| {start} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")
    reached = sum(case.reached(case.fit()) for case in cases.values())
    print(f"\nWith no start, {reached} of {len(cases)} reach the certified sum of squares.")
