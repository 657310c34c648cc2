"""From what users pass to plain arrays and masks, and from results to what they get back."""
