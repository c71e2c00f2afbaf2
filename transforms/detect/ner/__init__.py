"""Named-entity recognition: which text goes to the model, the model, and what to believe of it."""
