import numpy as np

import goodfit as gf


def test_a_remedy_keeps_the_offsets_as_they_were_written():
    x, z, noise = np.random.default_rng(0).uniform(1, 3, (3, 80))
    data = {"x": x, "z": z, "y": 50 + x + np.log2(z) + noise}
    remedy = gf.fit("y ~ 0 + x + offset(log(z, 2))", data).check().remedies[0]
    assert remedy.changes["model"] == "y ~ x + offset(log(z, 2))"
