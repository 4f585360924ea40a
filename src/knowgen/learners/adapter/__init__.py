"""The one way in which any learner is trained, asked and read. It never sees the domain."""

from knowgen.learners.adapter.adapter import Adapter
from knowgen.learners.adapter.columns import ColumnEncoding
from knowgen.learners.adapter.libraries import wrap
from knowgen.learners.adapter.predictor import Predictor

__all__ = ["Adapter", "ColumnEncoding", "Predictor", "wrap"]
