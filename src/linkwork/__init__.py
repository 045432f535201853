"""Linkwork: a rigid-body engine built around joints."""
