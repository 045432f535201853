"""Questions about a whole model."""

from linkwork.analysis.findings import Finding, Findings
from linkwork.analysis.review import check

__all__ = ["Finding", "Findings", "check"]
