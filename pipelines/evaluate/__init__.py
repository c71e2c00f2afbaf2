"""`scanveil evaluate`: scores detection against span labels."""
