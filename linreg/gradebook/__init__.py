"""The gradebook: a term's submissions, the instructor's policy and overrides, and the scores that follow from them."""
