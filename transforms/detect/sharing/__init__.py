"""The preset `share`: what is ours goes, and the outside world's indicators stay."""
