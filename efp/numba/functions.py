"""Loading code that efp 0.1.0 cached imports this module, and nothing else does.

That code could call one statistic in place of another, so the import refuses it.
"""

from .cache import refuse

refuse()
