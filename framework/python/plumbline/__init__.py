"""Runs a Plumbline conformance suite inside pytest. A binding is one file of plain functions."""

from ._binding import Binding, bind
from ._calls import Context, Job, Outcome, Rejected, context, skip

__all__ = ["Binding", "Context", "Job", "Outcome", "Rejected", "bind", "context", "skip"]
