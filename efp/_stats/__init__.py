"""The statistics: each module has their signatures and their plan."""
