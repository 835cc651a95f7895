"""One module for each area that limits.yaml sets limits for. Each gives a function named measure."""
