"""Learners on plain matrices, in scikit-learn's style."""

from diatomgui.core.learn.forest import PCTEnsemble
from diatomgui.core.learn.mtec import MTEC

__all__ = ["MTEC", "PCTEnsemble"]
