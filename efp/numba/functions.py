"""Cached code that has no ``Stamp`` imports this module as it loads, and nothing else does.

That code could call one statistic in place of another, so the import refuses it.
"""

from .cache import refuse

refuse()
