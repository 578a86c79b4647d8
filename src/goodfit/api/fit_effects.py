"""What a Fit says of its terms' effects: joint tests and marginal means."""

from __future__ import annotations

from goodfit.api.fit_attributes import FitAttributes


class FitEffects(FitAttributes):
    pass
